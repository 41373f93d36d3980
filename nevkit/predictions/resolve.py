"""Scoring's second step: finding the rows that a run answers."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from nevkit.core import registry
from nevkit.core.errors import BenchError, quoted, some
from nevkit.core.prediction import Run
from nevkit.core.row import Reference, Row
from nevkit.predictions.read import Loaded
from nevkit.predictions.selection import Selection, check_sample


@dataclass(frozen=True)
class Resolved:
    """The rows to score."""

    references: Sequence[Reference]
    rows: Callable[[], Iterable[Row]]
    """With their requests, which only a report reads."""
    others: Collection[str] = ()
    """The ids of further rows that the run may answer without being at fault."""


def resolve_rows(loaded: Loaded, asked: Selection, is_own: bool) -> Resolved:
    """`is_own` tells that a table of rows came with the predictions, and not beside them."""
    run, table = loaded.run, loaded.table
    if table is not None:
        return Resolved(table.references, table.rows, run.predictions.keys() if is_own else ())
    selection = locate(run, asked)
    info = selection.task.info
    is_wider = info.tuning_split and set(selection.splits) > {"test"}
    if is_wider and not asked.split and asked.ids is None and not info.entry_splits:
        # As for a dataset of several, another split counts only where it is part of an entry.
        asked = replace(asked, split=("test",))
        selection = locate(run, asked)
    references, known = selection.references(), set(selection.all_ids())
    if asked.split and run.predictions.keys() - known:
        # One split was asked for, of a file that may answer the others too.
        known |= set(replace(selection, split=selection.filled_splits()).all_ids())
    return Resolved(references, selection.rows, known)


def locate(run: Run, asked: Selection) -> Selection:
    """Fill in what was not asked for: from the meta line, else from the ids."""
    named = run.meta.get("benchmark")
    if isinstance(named, str) and registry.full_name(named) != asked.benchmark.name:
        raise BenchError(
            f"{run.location} holds predictions for {named}, not for {asked.benchmark.name}. "
            "Name that benchmark instead."
        )
    config = asked.config or _stated(run, "config", str)
    found = replace(asked, config=config, split=asked.split or stated_splits(run))
    _check_data_is_named(run, found)
    for option in found.chosen.info.data_options:
        stated = _stated(run, option.name, option.value_type) if option.recorded else None
        if value := stated or option.from_meta(run.meta):
            found = replace(found, given={option.name: option.check(value), **found.given})
    if found.config is None or not found.split:
        found = _by_ids(run, found)
    return _narrowed(run, found) if asked.sample is None and asked.ids is None else found


def _check_data_is_named(run: Run, found: Selection) -> None:
    info = found.chosen.info
    own = [option.name for option in info.data_options if option.is_own_data]
    if found.given.keys() & {"data_dir", *own}:
        return
    if run.meta.get("data") == "demo":
        raise BenchError(f"{run.location} answers the demo data. Add --demo (data_dir=DEMO).")
    if run.meta.get("data") == "custom":
        ways = [f"--{name} ({name}=)" for name in own] + ["--data (data_dir=)"] * (
            not info.is_local
        )
        raise BenchError(
            f"{run.location} answers your own data. Name that with {' or '.join(ways)}."
        )


def stated_splits(run: Run) -> tuple[str, ...]:
    split = run.meta.get("split")
    return (split,) if isinstance(split, str) else tuple(_stated(run, "split", list) or ())


def _stated(run: Run, key: str, kind: type) -> Any:
    value = run.meta.get(key)
    if value is not None and not isinstance(value, kind):
        raise BenchError(f"{run.location}: the meta line's `{key}` is {quoted(value)}. Fix it.")
    return value


def _narrowed(run: Run, found: Selection) -> Selection:
    """To the rows that the run was asked, where it says so."""
    sample, ids = _stated(run, "sample", int), _stated(run, "ids", list)
    if sample is None and ids is None:
        return found
    if ids is None:
        whole = replace(found, config=run.meta.get("config", found.config))
        whole = replace(whole, split=stated_splits(run) or found.split, sample=check_sample(sample))
        ids = whole.chosen_ids()
    asked = set(map(str, ids))
    return replace(found, ids=[id for id in found.all_ids() if id in asked] or None)


def _by_ids(run: Run, asked: Selection) -> Selection:
    """The one combination that the ids fit; failing that, the nearest, for its error."""
    fitting: list[Selection] = []
    nearest, most = asked, 0
    for candidate in _candidates(asked):
        if fitting and not _may_share_ids(fitting[0], candidate):
            break
        hits = sum(id in run.predictions for id in candidate.all_ids())
        if hits == len(run.predictions):
            fitting.append(candidate)
        elif hits > most:
            nearest, most = candidate, hits
    if len(fitting) > 1:
        names = [f"{found.config} {found.splits[0]}" for found in fitting]
        raise BenchError(
            f"{run.location}: its ids fit {some(names)}. Choose one with --config and --split."
        )
    return fitting[0] if fitting else nearest


def _may_share_ids(first: Selection, other: Selection) -> bool:
    """Two splits may, and two configs of one list of ids. A union of them is no rival."""
    of_one_list = first.task.info.follows_id_list and other.task.info.follows_id_list
    return len(other.splits) == 1 and (first.config == other.config or of_one_list)


def _candidates(asked: Selection) -> Iterator[Selection]:
    for task in [asked.task] if asked.config else asked.benchmark.tasks:
        selection = replace(asked, config=task.config)
        if not asked.config and not _may_try(selection):
            continue
        if asked.split:
            yield selection
            continue
        offered = selection.filled_splits()
        yield from (replace(selection, split=(split,)) for split in offered)
        if task.info.tuning_split in offered and "test" in offered:
            yield replace(selection, split=(str(task.info.tuning_split), "test"))
        if task.info.tuning_split and {"train", "test"} <= set(offered):
            yield replace(selection, split=offered)


def _may_try(selection: Selection) -> bool:
    """Whether its config takes the options, has the splits, and is cheap to load."""
    try:
        return bool(selection.splits) and not selection.task.is_costly(selection.data_options)
    except BenchError:
        return False
