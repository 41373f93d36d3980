"""Scoring's third step: a prediction for each row, and what did not pair up."""

from collections.abc import Iterator, Sequence

from nevkit.core import registry
from nevkit.core.errors import BenchError, quoted, some
from nevkit.core.prediction import Prediction, Run
from nevkit.core.row import Reference
from nevkit.predictions.read import Loaded
from nevkit.predictions.resolve import Resolved, stated_splits


def join(
    loaded: Loaded, resolved: Resolved, absent_is_wrong: bool = True
) -> tuple[Sequence[Prediction], list[str]]:
    """The predictions in the order of the rows, and warnings."""
    run, references = loaded.run, resolved.references
    if loaded.in_order is not None:
        return loaded.in_order, list(run.warnings)
    ids = [reference["id"] for reference in references]
    predictions = [run.predictions.get(id, Prediction()) for id in ids]
    warnings = [*run.warnings, *_check_ids(run, resolved), *_of_details(ids, predictions)]
    if absent_is_wrong and (absent := [id for id in ids if id not in run.predictions]):
        warnings.append(
            f"{run.location} has no prediction for {len(absent):,} of {len(ids):,} rows, which "
            f"count as wrong: {some(absent)}. To score a part, choose it with sample= or ids= "
            "(--sample, --ids)."
        )
    if answers_other_data(run, references):
        warnings.append(f"{run.location} answers another version of the data than this one.")
    for name in registry.task_of(references[0]).info.recorded:
        if run.meta.get(name) not in (None, references[0].get(name)):
            warnings.append(
                f"{run.location} answers the prompts of {name} {quoted(run.meta[name])}, but is "
                f"scored as {quoted(references[0].get(name))}. To judge it by another rule, use a "
                "scoring option."
            )
    return predictions, warnings


def answers_other_data(run: Run, references: Sequence[Reference]) -> bool:
    stated = run.meta.get("source")
    return isinstance(stated, list) and not any(ref["source"] in stated for ref in references)


def rows_name(references: Sequence[Reference]) -> str:
    return "{benchmark} ({config}, {split})".format_map(references[0])


def _check_ids(run: Run, resolved: Resolved) -> list[str]:
    """Refuse the ids of no row, unless the run is plainly of more rows than these."""
    references = resolved.references
    if not any(reference["id"] in run.predictions for reference in references):
        raise BenchError(
            f"{run.location}: none of its ids, such as {some(list(run.predictions)[:1])}, is that "
            f"of a row of {rows_name(references)}, such as {quoted(references[0]['id'], 120)}. "
            "Check the benchmark, the config, the split and the data."
            f"{_if_changed(run, references)}"
        )
    known = {*resolved.others, *(reference["id"] for reference in references)}
    unknown = [id for id in run.predictions if id not in known]
    if not unknown or _is_wider(run, references):
        return []
    if len(known) < references[0]["n_rows"]:
        return [f"{len(unknown):,} predictions are for other rows than these, and are left out."]
    more = f" (nor {len(unknown) - 1:,} more)" if len(unknown) > 1 else ""
    raise BenchError(
        f"{run.locations.get(unknown[0], run.location)}: no row of {rows_name(references)} has "
        f"the id {quoted(unknown[0], 120)}{more}. Check the config, the split and the data, or "
        f"remove it.{_if_changed(run, references)}"
    )


def _is_wider(run: Run, references: Sequence[Reference]) -> bool:
    configs, splits = ({reference[key] for reference in references} for key in ("config", "split"))
    other_config = run.meta.get("config") not in (None, *configs)
    return other_config or any(split not in splits for split in stated_splits(run))


def _of_details(ids: Sequence[str], predictions: Sequence[Prediction]) -> Iterator[str]:
    details = [(id, its) for id, p in zip(ids, predictions, strict=True) for its in p.details]
    if failed := [id for id, its in details if its.error is not None]:
        yield (
            f"{len(failed):,} requests failed or were refused, and count as unanswered: "
            f"{some(failed)}."
        )
    if cut := [id for id, its in details if its.finish_reason == "length"]:
        yield f"{len(cut):,} replies were cut off by the token limit: {some(cut)}."


def _if_changed(run: Run, references: Sequence[Reference]) -> str:
    if not answers_other_data(run, references):
        return ""
    return (
        " The file answers another version of the data. An id that is a hash changes with its "
        "request, key order included."
    )
