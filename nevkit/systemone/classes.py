"""A classifier's probabilities and integer labels, as System One answers and references."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import mode
from typing import Any

from nevkit.core import jsontext
from nevkit.core.errors import BenchError, quoted
from nevkit.core.prediction import Prediction, is_absent
from nevkit.core.row import Origin, Reference

_NAME = "class"
_HARD = (
    "The predictions are integers, so they are taken for classes, whose calibration cannot be "
    "measured. Pass each row's probabilities."
)


def is_class(label: object) -> bool:
    return isinstance(label, int) or (isinstance(label, float) and label.is_integer())


def as_questions(
    rows: Sequence[Any], labels: Sequence[Any], benchmark: str, config: str
) -> tuple[list[Reference], list[Prediction], list[str]]:
    """A row has a number for each class. A single number is the probability of class 1."""
    source = jsontext.digest(jsontext.dumps([int(label) for label in labels if is_class(label)]))
    origin = Origin(benchmark, config, "test", source[:16], "custom", len(labels))
    given = [row for row in rows if not is_absent(row)]
    is_hard = bool(given) and all(isinstance(row, int) for row in given)
    sizes = [len(row) if isinstance(row, list) and len(row) > 1 else 2 for row in rows]
    if is_hard:
        sizes = [max(2, 1 + int(max(filter(is_class, labels))))] * len(rows)
    # A broken row is a bad answer, and says nothing of the number of classes.
    usual = mode([n for n, row in zip(sizes, rows, strict=True) if not is_absent(row)] or [0])
    options: defaultdict[int, list[str]] = defaultdict(list)
    references, predictions = [], []
    for at, (row, label, size) in enumerate(zip(rows, labels, sizes, strict=True)):
        if not is_class(label) or label < 0 or (usual and label >= max(size, usual)):
            raise BenchError(
                f"references[{at}] is {quoted(label)}, which is not one of the {max(size, usual)} "
                "classes. Count them from 0, and leave out rows that have no label."
            )
        size = size if label < size else usual or 2
        options[size] = options[size] or list(map(str, range(size)))
        question = {"type": "choice", "kind": _NAME, "options": options[size]}
        asked = {_NAME: question | {"accept": [str(int(label))]}}
        references.append(origin.row(str(at), {}, {}, questions=asked).reference)
        answer = {_NAME: int(row) if is_hard and not is_absent(row) else _answer(row)}
        predictions.append(Prediction(None if is_absent(row) else answer))
    return references, predictions, [_HARD] if is_hard else []


def _answer(row: Any) -> Any:
    p = row[0] if isinstance(row, list) and len(row) == 1 else row
    if isinstance(p, int | float):
        return {"probabilities": [1 - p, p]}
    return {"probabilities": row}
