"""Reading a System One prediction: finding its answers, and checking each against its question."""

import math
from collections.abc import Container, Iterator, Mapping
from numbers import Real
from typing import Any, NamedTuple

from nevkit.core import jsontext
from nevkit.core.arithmetic import add_up, round_half_up
from nevkit.core.errors import quoted
from nevkit.core.prediction import is_absent

MAX_PYTHON_LITERAL = 2**20
_WORDS = {"true": True, "false": False}
_NUMBERS = frozenset({float, int})


class MalformedError(ValueError):
    """An answer that cannot be graded. It is counted, and never stops the scoring."""


Repeat = Mapping[str, Any] | MalformedError | None


class Answer(NamedTuple):
    position: int
    """Of the chosen option. A noul's options are false, true."""
    weights: list[float] | None = None
    """The probabilities as given, in the question's order. None for a bare value."""
    total: float = 1.0


def decoded(prediction: Any) -> Any:
    """A prediction's text or array as the value that it holds; None if there is none."""
    if isinstance(prediction, str):
        prediction = _parsed(prediction) if prediction.strip() else None
    elif not isinstance(prediction, dict) and hasattr(prediction, "tolist"):
        prediction = prediction.tolist()
    return None if is_absent(prediction) else prediction


def answers_of(prediction: Any, asked: Container[str] = ()) -> Mapping[str, Any] | None:
    """The answers by question name, from a whole response or the answers alone."""
    prediction = decoded(prediction)
    if isinstance(prediction, Mapping) and "answers" in prediction and "answers" not in asked:
        inner = decoded(prediction["answers"])
        if inner is not None or not any(name in asked for name in prediction):
            prediction = inner
    if prediction is not None and not isinstance(prediction, Mapping):
        raise MalformedError(f"the prediction is a {type(prediction).__name__}, not an object")
    return prediction


def repeats_of(prediction: Any, asked: Container[str]) -> Iterator[tuple[Any, Repeat]]:
    """Each repeat as it was given, and its answers. A prediction that is no list is one repeat."""
    try:
        value = decoded(prediction)
    except MalformedError:
        value = prediction
    for repeat in value if isinstance(value, list | tuple) else [value]:
        try:
            yield repeat, answers_of(repeat, asked)
        except MalformedError as error:
            yield repeat, error


def unpadded(value: Any) -> Any:
    """Without the nulls with which Arrow and pandas pad dicts, and with NumPy values plain."""
    if isinstance(value, Mapping):
        return {key: unpadded(item) for key, item in value.items() if item is not None}
    if hasattr(value, "tolist"):
        value = value.tolist()
    return [unpadded(item) for item in value] if isinstance(value, list) else value


def read_answer(question: Mapping[str, Any], given: Any, half_is_true: bool) -> Answer | None:
    """Check one answer against a reference's question. None if it is missing."""
    type_ = question["type"]
    if type(given) is not dict and not isinstance(given, Mapping):
        return _bare(question, given, half_is_true)
    if given.get("type") not in (None, type_):
        raise MalformedError(f"its type is {quoted(given['type'])}, not {type_!r}")
    value = given.get(type_)
    if type_ == "noul" and value is not None:
        p = _probability(value)
        return Answer(p > 0.5 or (half_is_true and p == 0.5), [1 - p, p], 1 - p + p)
    if type_ != "noul" and given.get("probabilities") is not None:
        return _weighted(question, value, given["probabilities"])
    if value is not None:
        return Answer(_position(question, value))
    if given and all(item is None for item in given.values()):
        return None
    raise MalformedError(f"it has no `{type_}`")


def _parsed(text: str) -> Any:
    try:
        return jsontext.loads(text)
    except ValueError:
        pass
    # pandas writes a column of dicts to CSV as Python prints them.
    if text.lstrip("[").startswith("{'") and len(text) <= MAX_PYTHON_LITERAL:
        import ast

        try:
            value = ast.literal_eval(text)
            jsontext.check_nesting(value)
            return value
        except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            pass
    raise MalformedError("the prediction is not JSON")


def _bare(question: Mapping[str, Any], given: Any, half_is_true: bool) -> Answer | None:
    given = given.tolist() if hasattr(given, "tolist") else given
    if is_absent(given):
        return None
    if question["type"] != "noul":
        return Answer(_position(question, given))
    given = _WORDS.get(given.lower(), given) if isinstance(given, str) else given
    p = float(given) if isinstance(given, bool) else _probability(given)
    return Answer(p > 0.5 or (half_is_true and p == 0.5))


def _weighted(question: Mapping[str, Any], value: Any, probabilities: Any) -> Answer:
    weights = _weights(question["options"], probabilities)
    try:
        total = add_up(weights)
    except OverflowError:
        total = math.inf
    if not math.isfinite(total) or min(weights) < 0:
        raise MalformedError("a probability is negative, infinite or NaN")
    if not total:
        # Rounding can leave every one of many options at zero.
        if value is None:
            raise MalformedError("every probability is zero")
        return Answer(_position(question, value))
    if value is not None and question["type"] == "choice":
        return Answer(_position(question, value), weights, total)
    return Answer(weights.index(max(weights)), weights, total)


def _weights(options: list[str], probabilities: Any) -> list[float]:
    if type(probabilities) is dict and list(probabilities) == options:
        weights = list(probabilities.values())
    elif isinstance(probabilities, Mapping):
        named = {str(key): p for key, p in probabilities.items() if p is not None}
        weights = [named.pop(option, 0.0) for option in options]
        if named:
            raise MalformedError("it gives a probability to an unknown option")
    else:
        weights = unpadded(probabilities)
        if not isinstance(weights, list | tuple) or len(weights) != len(options):
            raise MalformedError("`probabilities` does not have one entry for each option")
        weights = list(weights)
    if _NUMBERS.issuperset(map(type, weights)):
        return weights
    return [0.0 if weight is None else _number(weight) for weight in weights]


def _position(question: Mapping[str, Any], value: Any) -> int:
    options: list[str] = question["options"]
    if not isinstance(value, str):
        number = _number(value)
        if question["type"] == "score" and 0 <= number <= len(options) - 1:
            return round_half_up(number)
        # pandas turns the whole numbers of a column with gaps into floats.
        value = str(int(number) if number.is_integer() else number)
    try:
        return options.index(value)
    except ValueError:
        raise MalformedError("it names an unknown option") from None


def _probability(value: Any) -> float:
    p = value if type(value) is float else _number(value)
    if not 0 <= p <= 1:
        raise MalformedError("its probability is not between 0 and 1")
    return p


def _number(value: Any) -> float:
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, bool) or not isinstance(value, Real):
        raise MalformedError(f"it holds a {type(value).__name__} where that has no meaning")
    try:
        return float(value)
    except OverflowError:
        return math.inf
