"""Scoring's third step: a prediction for each row, and what did not pair up."""

from collections.abc import Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass, field

from nevkit.core import registry
from nevkit.core.errors import BenchError, quoted, some
from nevkit.core.faults import EDITED, NO_LINE, OTHER_ROWS, Fault
from nevkit.core.prediction import Prediction, Run
from nevkit.core.row import Reference
from nevkit.predictions.edits import edited_requests
from nevkit.predictions.read import Loaded
from nevkit.predictions.resolve import Resolved, stated_splits


@dataclass(frozen=True)
class Joined:
    """What pairing predictions with rows brought to light."""

    warnings: Sequence[str] = ()
    faults: Sequence[tuple[str, Fault]] = ()
    """Each with its row's id."""
    edited: Mapping[str, str] = field(default_factory=dict)
    """By id, the digests of requests that are not the benchmark's."""


def join(
    loaded: Loaded, resolved: Resolved, absent_is_wrong: bool = True
) -> tuple[Sequence[Prediction], Joined]:
    """The predictions in the order of the rows."""
    run, references, table = loaded.run, resolved.references, loaded.table
    predictions, warnings = loaded.in_order, list(run.warnings)
    faults = list(loaded.faults)
    if predictions is None:
        ids = [reference["id"] for reference in references]
        predictions = [run.predictions.get(id, Prediction()) for id in ids]
        faults += [(id, Fault(OTHER_ROWS)) for id in _left_out(run, resolved)]
        faults += [
            (id, Fault(NO_LINE)) for id in ids if absent_is_wrong and id not in run.predictions
        ]
        warnings += _of_the_meta(run, references)
    check_lengths(predictions, references)
    cells = table.cells("request") if table and "request" in table.names else None
    edited = edited_requests(references, predictions, cells)
    return predictions, Joined(warnings, [*((id, Fault(EDITED)) for id in edited), *faults], edited)


def _of_the_meta(run: Run, references: Sequence[Reference]) -> Iterator[str]:
    if answers_other_data(run, references):
        yield f"{run.location} answers another version of the data than this one."
    for name in (info := registry.task_of(references[0]).info).recorded:
        if name != info.sample_option and run.meta.get(name) not in (None, references[0].get(name)):
            yield (
                f"{run.location} answers the prompts of {name} {quoted(run.meta[name])}, but is "
                f"scored as {quoted(references[0].get(name))}. To judge it by another rule, use a "
                "scoring option."
            )


def check_lengths(predictions: Sized, references: Sized) -> None:
    if len(predictions) != len(references):
        raise BenchError(
            f"There are {len(predictions):,} predictions for {len(references):,} references. "
            "Give one for each row, in order, with None for an unanswered row."
        )


def answers_other_data(run: Run, references: Sequence[Reference]) -> bool:
    stated = run.meta.get("source")
    return isinstance(stated, list) and not any(ref["source"] in stated for ref in references)


def rows_name(references: Sequence[Reference]) -> str:
    return "{benchmark} ({config}, {split})".format_map(references[0])


def _left_out(run: Run, resolved: Resolved) -> list[str]:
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
        return unknown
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


def _if_changed(run: Run, references: Sequence[Reference]) -> str:
    if not answers_other_data(run, references):
        return ""
    return (
        " The file answers another version of the data. An id that is a hash changes with its "
        "request, key order included."
    )
