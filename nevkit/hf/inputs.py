"""A metric's inputs as the JSON text that `evaluate` stores, and back.

Its own features coerce instead of checking: `"false"` becomes True, and 1e-12 becomes 0.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from nevkit.core import jsontext, registry
from nevkit.core.benchmark import Benchmark
from nevkit.core.errors import BenchError, quoted
from nevkit.core.faults import NO_LINE, OTHER_ROWS, Fault
from nevkit.core.options import RECORDS
from nevkit.core.prediction import Prediction, is_absent
from nevkit.core.row import Reference, Slimmer, is_reference, read_reference
from nevkit.predictions.datatable import is_table, listed
from nevkit.predictions.join import Joined, check_lengths
from nevkit.predictions.lines import line_id, prediction_in
from nevkit.predictions.listed import Listed
from nevkit.systemone.classes import as_questions, is_class
from nevkit.systemone.general import references_of_records
from nevkit.systemone.layouts import has_labels

_UNREADABLE = "(a prediction that is not JSON)"


def encode(predictions: Any, references: Any, takes_classes: bool) -> tuple[list[str], list[str]]:
    if predictions is None or references is None:
        raise BenchError(
            "A metric needs both `predictions` and `references`: one prediction for each row, and "
            "the dataset's `reference` column."
        )
    references = listed(references, "references")
    is_plain = (
        takes_classes and references and is_class(_parsed(_reference_text(references[0]), ""))
    )
    if is_plain and is_table(predictions) and hasattr(predictions, "to_numpy"):
        predictions = predictions.to_numpy()
    predictions = listed(predictions, "predictions")
    if references and not is_plain and not _is_labelled(references[0]):
        if predictions and _is_labelled(predictions[0]):
            raise BenchError("`predictions` and `references` are swapped. Exchange them.")
        raise _not_a_reference(references[0], 0, takes_classes)
    check_lengths(predictions, references)
    return list(map(_prediction_text, predictions)), list(map(_reference_text, references))


def decode(
    predictions: Sequence[str], references: Sequence[str], takes_classes: bool
) -> tuple[list[Reference], Sequence[Prediction], Joined]:
    values = [_parsed(text, _UNREADABLE) for text in predictions]
    if takes_classes and is_class(_parsed(references[0], "")):
        task, labels = benchmark_of_records().task(), [_parsed(text, text) for text in references]
        read, answers, warnings = as_questions(values, labels, task.benchmark, task.config)
        return read, answers, Joined(warnings)
    read, warnings = _references(references)
    given, ids = Listed.of(values), dict.fromkeys(reference["id"] for reference in read)
    if not (lines := {line_id(line): line for line in reversed(given.lines_for(read))}):
        return read, given.in_order, Joined(warnings, given.misplaced(read))
    faults = [(id, Fault(NO_LINE)) for id in ids if id not in lines]
    faults += [(str(id), Fault(OTHER_ROWS)) for id in lines if id not in ids]
    found = [lines.get(reference["id"], {}) for reference in read]
    return read, list(map(prediction_in, found)), Joined(warnings, faults)


def benchmark_of_records() -> Benchmark:
    """The first whose default config reads labelled records."""
    benchmarks = map(registry.benchmark, registry.BENCHMARKS)
    return next(its for its in benchmarks if RECORDS in its.task().info.data_options)


def _references(texts: Sequence[str]) -> tuple[list[Reference], list[str]]:
    if _is_record(_parsed(texts[0], None)):
        values = [_parsed(text, text) for text in texts]
        if all(map(_is_record, values)):
            task = benchmark_of_records().task()
            return references_of_records(values, task.benchmark, task.config)
    references, slim = [], Slimmer()
    for position, text in enumerate(texts):
        if not is_reference(value := _parsed(text, text)):
            raise _not_a_reference(value, position)
        references.append(slim(read_reference(value)))
    return references, []


def _parsed(text: str, otherwise: Any) -> Any:
    try:
        return jsontext.loads(text)
    except ValueError:
        return otherwise


def _is_record(value: object) -> bool:
    return isinstance(value, dict) and not is_reference(value) and has_labels(value)


def _is_labelled(value: Any) -> bool:
    value = _parsed(value, None) if isinstance(value, str) else value
    return is_reference(value) or _is_record(value)


def _not_a_reference(value: object, position: int, takes_classes: bool = False) -> BenchError:
    what = f"a {type(value).__name__}" if isinstance(value, dict) else quoted(value, 24)
    return BenchError(
        f"references[{position}] is {what}, which is not a reference. Pass the dataset's "
        "`reference` column, or a list of labelled records."
        + " A class is one integer, not a one-hot row or a list of one."
        * takes_classes
    )


def _reference_text(reference: Any) -> str:
    if isinstance(reference, str):
        # In JSON text, a lone surrogate and its escape mean the same.
        return reference.encode(errors="backslashreplace").decode()
    return _prediction_text(reference)


def _prediction_text(prediction: Any) -> str:
    try:
        return jsontext.dumps(prediction)
    except (TypeError, ValueError, RecursionError):
        pass
    try:
        return jsontext.dumps(_plain(prediction))
    except (TypeError, ValueError, RecursionError):
        return jsontext.dumps(_UNREADABLE)


def _plain(value: Any) -> Any:
    """With NumPy keys, pandas' NA and other mappings made into what JSON can hold."""
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return None if not isinstance(value, float) and is_absent(value) else value
