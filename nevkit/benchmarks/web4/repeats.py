"""From predictions in any form to each repeat's answers, as plain JSON values."""

from collections.abc import Container, Mapping, Sequence
from typing import Any

from nevkit.core.faults import Fault
from nevkit.core.prediction import is_absent
from nevkit.core.row import Reference
from nevkit.systemone.answers import MalformedError, repeats_of
from nevkit.systemone.grading import truncated

Repeat = dict[str, Any] | MalformedError
# Answers, an answer, its probabilities, one of them: nothing deeper is read.
_DEPTH = 3
_PLAIN = (float, int, str, bool, type(None))


class Verbatim(dict[str, Any]):
    """Answers parsed from JSON: a null in them was written, and is not padding."""


class Repeats(list[Repeat]):
    faults: Sequence[Fault] = ()
    """What the responses around the answers say."""


def read_repeats(references: Sequence[Reference], predictions: Sequence[Any]) -> list[Repeats]:
    """Each row's repeats, as many as its prediction holds.

    Upstream calls `"type": null` invalid, while Arrow writes that very null for a `type` left
    out. So nulls are dropped only from dicts that show the marks of padding.
    """
    rows = [
        _repeats(prediction, reference["questions"])
        for reference, prediction in zip(references, predictions, strict=True)
    ]
    loose = [repeat for row in rows for repeat in row if type(repeat) is dict]
    all_padded = _share_their_keys(loose)
    for reference, row in zip(references, rows, strict=True):
        for index, repeat in enumerate(row):
            if type(repeat) is dict and (all_padded or _pads(repeat, reference["questions"])):
                row[index] = {name: _unpadded(answer) for name, answer in repeat.items()}
    return rows


def _repeats(prediction: Any, asked: Mapping[str, Any]) -> Repeats:
    repeats = Repeats()
    for given, answers in repeats_of(prediction, asked):
        is_json = _is_json(prediction) or _is_json(given)
        repeats.append(given if isinstance(given, Verbatim) else _answers(answers, is_json))
        repeats.faults = (*repeats.faults, *truncated(given, asked))
    return repeats


def _is_json(prediction: Any) -> bool:
    # The other kind of text is a dict as pandas prints it into a CSV file.
    return isinstance(prediction, str) and not prediction.lstrip("[").startswith("{'")


def _answers(answers: Mapping[str, Any] | MalformedError | None, is_json: bool) -> Repeat:
    if isinstance(answers, MalformedError):
        return answers
    if is_json or not answers:
        return Verbatim(answers or {})
    plain: dict[str, Any] = _plain(answers, _DEPTH)
    return plain


def _plain(value: Any, depth: int) -> Any:
    """As if it had been through JSON: NumPy values plain, tuples as lists, keys as text."""
    if type(value) in _PLAIN:
        return None if value != value and depth == _DEPTH - 1 else value
    if hasattr(value, "tolist"):
        value = value.tolist()
    if depth and isinstance(value, Mapping):
        return {str(key): _plain(item, depth - 1) for key, item in value.items()}
    if depth and isinstance(value, list | tuple):
        return [_plain(item, depth - 1) for item in value]
    return None if is_absent(value) else value


def _share_their_keys(repeats: Sequence[dict[str, Any]]) -> bool:
    """Whether they could be one Arrow column: the same questions, each with the same fields."""
    fields: dict[str, Any] = {}
    for repeat in repeats:
        if repeat.keys() != repeats[0].keys():
            return False
        for name, answer in repeat.items():
            if type(answer) is dict and fields.setdefault(name, answer.keys()) != answer.keys():
                return False
    return True


def _pads(repeat: Mapping[str, Any], asked: Container[str]) -> bool:
    """A null for another row's question."""
    return any(answer is None and name not in asked for name, answer in repeat.items())


def _unpadded(answer: Any) -> Any:
    if type(answer) is not dict or not answer:
        return answer
    return {key: value for key, value in answer.items() if value is not None} or None
