"""Finding the rows that a run answers, and refusing the ids that are none of them."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from nevkit import catalog
from nevkit.errors import BenchError, quoted, some
from nevkit.rows import Reference
from nevkit.runs import Run
from nevkit.selection import Selection

_NAMING = {"data_dir", "records"}
_SOURCES = {
    "demo": "the demo data. Add --demo (data_dir=DEMO)",
    "custom": "your own data. Name that with --records (records=) or --data (data_dir=)",
}


def locate(run: Run, asked: Selection) -> Selection:
    """Fill in what was not asked for: from the meta line, else from the ids."""
    meta = run.meta
    named = meta.get("benchmark")
    if isinstance(named, str) and catalog.full_name(named) != asked.benchmark.name:
        raise BenchError(
            f"{run.place} holds predictions for {named}, not for {asked.benchmark.name}. "
            "Name that benchmark instead."
        )
    if (mend := _SOURCES.get(str(meta.get("data")))) and not asked.keywords.keys() & _NAMING:
        raise BenchError(f"{run.place} answers {mend}.")
    found = replace(
        asked, config=asked.config or _stated(run, "config", str), split=asked.split or _splits(run)
    )
    if "protocol" in found.task.keywords and (protocol := _stated(run, "protocol", str)):
        found = replace(found, keywords={"protocol": protocol, **found.keywords})
    if found.config is None or found.split is None:
        found = _by_ids(run, found)
    if asked.sample is None and asked.ids is None:
        found = _narrowed(run, found)
    return found


def check_ids(run: Run, references: Sequence[Reference], known: Collection[str]) -> list[str]:
    """Refuse ids beyond `known`, unless the run is plainly of more rows than these.

    Returns warnings.
    """
    if not any(reference["id"] in run.predictions for reference in references):
        raise _matches_nothing(run, references)
    unknown = [id for id in run.predictions if id not in known]
    if not unknown or _is_wider(run, references):
        return []
    if len(known) < references[0]["n_rows"]:
        return [f"{len(unknown):,} predictions are for other rows than these, and are left out."]
    first = references[0]
    more = f" (nor {len(unknown) - 1:,} more)" if len(unknown) > 1 else ""
    raise BenchError(
        f"{run.places.get(unknown[0], run.place)}: no row of {first['benchmark']} "
        f"({first['config']}, {first['split']}) has the id {quoted(unknown[0], 120)}{more}. "
        f"Check the config, the split and the data, or remove it.{_if_changed(run, references)}"
    )


def answers_other_data(run: Run, references: Sequence[Reference]) -> bool:
    stated = run.meta.get("source")
    return isinstance(stated, list) and not any(ref["source"] in stated for ref in references)


def _stated(run: Run, key: str, kind: type) -> Any:
    value = run.meta.get(key)
    if value is not None and not isinstance(value, kind):
        raise BenchError(f"{run.place}: the meta line's `{key}` is {quoted(value)}. Mend it.")
    return value


def _splits(run: Run) -> list[str] | None:
    split = run.meta.get("split")
    return [split] if isinstance(split, str) else _stated(run, "split", list) or None


def _is_wider(run: Run, references: Sequence[Reference]) -> bool:
    configs = {reference["config"] for reference in references}
    splits = {reference["split"] for reference in references}
    other_config = run.meta.get("config") not in (None, *configs)
    return other_config or any(split not in splits for split in _splits(run) or ())


def _narrowed(run: Run, found: Selection) -> Selection:
    """To the rows that the run was asked, where it says so."""
    sample, ids = _stated(run, "sample", int), _stated(run, "ids", list)
    if sample is None and ids is None:
        return found
    if ids is None:
        whole = replace(found, config=run.meta.get("config", found.config), sample=sample)
        ids = [row.id for row in replace(whole, split=_splits(run) or found.split).rows()]
    asked = set(map(str, ids))
    return replace(found, ids=[row.id for row in found.all_rows() if row.id in asked] or None)


def _by_ids(run: Run, asked: Selection) -> Selection:
    """The one combination that the ids fit; failing that, the nearest, for its error."""
    fitting: list[Selection] = []
    nearest, most = asked, 0
    for candidate in _candidates(asked):
        # Configs built from one ID list share their ids; others fit only their own and `all`.
        if fitting and candidate.config != fitting[0].config and not candidate.task.listed:
            break
        if fitting and (
            len(candidate.splits) > 1 or fitting[0].task.listed != candidate.task.listed
        ):
            break
        hits = sum(row.id in run.predictions for row in candidate.all_rows())
        if hits == len(run.predictions):
            fitting.append(candidate)
        elif hits > most:
            nearest, most = candidate, hits
    if len(fitting) > 1:
        names = [f"{found.config} {found.splits[0]}" for found in fitting]
        raise BenchError(
            f"{run.place}: its ids fit {some(names)}. Choose one with --config and --split."
        )
    return fitting[0] if fitting else nearest


def _candidates(asked: Selection) -> Iterator[Selection]:
    for task in [asked.task] if asked.config else asked.benchmark.tasks.values():
        if not asked.config and not _may_try(task.config, asked):
            continue
        selection = replace(asked, config=task.config)
        if asked.split is not None:
            if asked.config or _offers(selection):
                yield selection
            continue
        offered = selection.filled_splits()
        yield from (replace(selection, split=split) for split in offered)
        if task.tuning_split in offered and "test" in offered:
            yield replace(selection, split=(str(task.tuning_split), "test"))


def _may_try(config: str, asked: Selection) -> bool:
    task = asked.benchmark.task(config)
    if task is asked.task and "mind2web" not in asked.keywords:
        return True
    if task.wire is None or not asked.keywords.keys() <= {*task.keywords, "token"}:
        return False
    # Trying a rebuilt config could download gigabytes.
    return not task.listed or _is_local(asked.keywords, replace(asked, config=config))


def _is_local(keywords: Mapping[str, Any], selection: Selection) -> bool:
    return "mind2web" in keywords or catalog.where(selection.task, keywords).demo


def _offers(selection: Selection) -> bool:
    try:
        return bool(selection.splits)
    except BenchError:
        return False


def _matches_nothing(run: Run, references: Sequence[Reference]) -> BenchError:
    first = references[0]
    return BenchError(
        f"{run.place}: none of its ids, such as {some(list(run.predictions)[:1])}, is that of a "
        f"row of {first['benchmark']} ({first['config']}, {first['split']}), such as "
        f"{quoted(first['id'], 120)}. Check the benchmark, the config, the split and the data."
        f"{_if_changed(run, references)}"
    )


def _if_changed(run: Run, references: Sequence[Reference]) -> str:
    if not answers_other_data(run, references):
        return ""
    return (
        " The file answers another version of the data. An id that is a hash changes with its "
        "request, key order included."
    )
