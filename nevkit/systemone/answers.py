"""Reading a System One prediction: finding its answers, and checking each against its question."""

import math
from collections.abc import Container, Iterator, Mapping
from numbers import Real
from typing import Any, NamedTuple

from nevkit.core import jsontext
from nevkit.core.arithmetic import add_up, round_half_up
from nevkit.core.errors import quoted, some
from nevkit.core.faults import UNREAD, Fault
from nevkit.core.prediction import is_absent
from nevkit.systemone.distributions import NO_PROBABILITIES, SCALED_FROM, is_distribution, off_sum
from nevkit.systemone.protocol import is_refusal, option_name

MAX_PYTHON_LITERAL = 2**20
_WORDS = {"true": True, "false": False}
_NUMBERS = frozenset({float, int})
_ENVELOPES = ("answers", "result", "prediction", "response")
_FIELDS = frozenset({"type", "noul", "choice", "score", "probabilities", "confidence", "legend"})


class MalformedError(ValueError):
    """An answer that cannot be graded. It is counted, and never stops the scoring."""


Repeat = Mapping[str, Any] | MalformedError | None


class Answer(NamedTuple):
    position: int
    """Of the chosen option. A noul's options are false, true."""
    weights: list[float] | None = None
    """The probabilities as given, in the question's order. None for a bare value."""
    total: float = 1.0
    fault: Fault | None = None
    """Why calibration leaves it out, though it seems to be meant for that."""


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
    for _ in _ENVELOPES:
        if (
            not isinstance(prediction, Mapping)
            or (inner := _inside(prediction, asked)) is prediction
        ):
            break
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
        if is_refusal(given):
            return None
        raise MalformedError(f"its type is {quoted(given['type'])}, not {type_!r}")
    value = given.get(type_)
    if type_ == "noul" and value is not None:
        p = _probability(value)
        answer = Answer(p > 0.5 or (half_is_true and p == 0.5), [1 - p, p], 1 - p + p)
        # Beside a probability, a `noul` of 0 or 1 is only the decision.
        keys = [key for key, its in given.items() if _is_doubt(key, its)] if p in (0, 1) else []
        return _with_fault(answer, given, keys)
    if given.get("probabilities") is not None:
        answer = _weighted(question, value, given["probabilities"], half_is_true)
        keys = [] if value is not None else _other_choices(question, given, answer.position)
        return _with_fault(answer, given, keys)
    unread = [key for key, item in given.items() if item is not None and key not in _FIELDS]
    if value is not None:
        fault = Fault(UNREAD, str(unread[0])) if unread else None
        return Answer(_position(question, value), fault=fault)
    if given and all(item is None for item in given.values()):
        return None
    raise MalformedError(f"it has no `{type_}`" + (f", but {some(unread)}" if unread else ""))


def _is_doubt(key: object, value: Any) -> bool:
    numbers = value.values() if isinstance(value, Mapping) else [value]
    is_named = key == "p" or str(key).lower().startswith(("prob", "conf", "p_"))
    return is_named and any(isinstance(p, float) and 0.01 < p < 0.99 for p in numbers)


def _other_choices(question: Mapping[str, Any], given: Mapping[str, Any], at: int) -> list[str]:
    """The unknown keys that name an option other than the most probable one."""
    options = question.get("options", ())
    unknown = [key for key in given if key not in _FIELDS and isinstance(given[key], str)]
    return [key for key in unknown if given[key] in options and given[key] != options[at]]


def _with_fault(answer: Answer, given: Mapping[str, Any], unread: list[str]) -> Answer:
    if unread:
        return answer._replace(fault=Fault(UNREAD, str(unread[0])))
    if SCALED_FROM not in given or is_absent(given[SCALED_FROM]):
        return answer
    if _number(given[SCALED_FROM]) == NO_PROBABILITIES:
        return Answer(answer.position)
    return answer._replace(fault=off_sum(_number(given[SCALED_FROM]), 0, 0))


def _inside(outer: Mapping[str, Any], asked: Container[str]) -> Any:
    """What an envelope holds. Anything else is returned as it is."""
    if "answers" in outer and "answers" not in asked:
        inner = decoded(outer["answers"])
        return inner if inner is not None or not any(name in asked for name in outer) else outer
    if any(name in asked and item is not None for name, item in outer.items()):
        return outer
    for key in _ENVELOPES:
        if isinstance(inner := outer.get(key), Mapping) or str(inner).startswith("{"):
            return decoded(inner)
    # Kev's benchmark writes the probabilities alone, by question.
    if isinstance(inner := outer.get("probabilities"), Mapping) and any(n in asked for n in inner):
        return {name: {"probabilities": its} for name, its in inner.items() if its is not None}
    return outer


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


def _weighted(question: Mapping[str, Any], value: Any, given: Any, half_is_true: bool) -> Answer:
    is_noul = question["type"] == "noul"
    weights, n_given = _weights(["false", "true"] if is_noul else question["options"], given)
    try:
        total = add_up(weights)
    except OverflowError:
        total = math.inf
    if not math.isfinite(total) or min(weights) < 0:
        raise MalformedError(
            "a probability is negative, infinite or NaN. Turn logits into probabilities with a "
            "softmax, or answers(logits=…)"
        )
    if not total and value is None:
        raise MalformedError("every probability is zero")
    if is_noul:
        position: int = weights[1] > weights[0] or (half_is_true and weights[1] == weights[0])
    elif value is not None and (question["type"] == "choice" or not total):
        position = _position(question, value)
    else:
        position = weights.index(max(weights))
    if is_distribution(weights, total, n_given):
        return Answer(position, weights, total)
    fault = off_sum(total, n_given, len(weights))
    return Answer(position, weights, total, fault) if total else Answer(position, fault=fault)


def _weights(options: list[str], probabilities: Any) -> tuple[list[float], int]:
    """In the order of the options, and how many of them were given."""
    n_given = len(options)
    if type(probabilities) is dict and list(probabilities) == options:
        weights = list(probabilities.values())
    elif isinstance(probabilities, Mapping):
        named = {option_name(key): p for key, p in probabilities.items() if p is not None}
        n_given = len(named)
        weights = [named.pop(option, 0.0) for option in options]
        if named:
            raise MalformedError("it gives a probability to an unknown option")
    else:
        weights = unpadded(probabilities)
        if not isinstance(weights, list | tuple) or len(weights) != len(options):
            raise MalformedError("`probabilities` does not have one entry for each option")
        weights = list(weights)
    if _NUMBERS.issuperset(map(type, weights)):
        return weights, n_given
    n_given -= sum(weight is None for weight in weights)
    return [0.0 if weight is None else _number(weight) for weight in weights], n_given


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
