"""Parsing a CSS selector, with or without Playwright's additions.

Playwright checks only the outline of a selector. A fault inside a compound shows when an element
is tested against it, so `#right, p:bogus .absent` finds `#right`. `Compound.fault` keeps that.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import tinycss2
from tinycss2.nth import parse_nth

from nevkit.benchmarks.wci.selectors.faults import InvalidSelectorError
from nevkit.benchmarks.wci.selectors.simple import (
    ATTRIBUTE_OPERATORS,
    PSEUDO_CLASSES,
    Attribute,
    Simple,
)

Token = Any
"""A tinycss2 node. Brackets and functions hold their content."""

LOGICAL = frozenset({"not", "is", "where", "has", "scope"})
LAYOUT = frozenset({"near", "above", "below", "left-of", "right-of"})
_ADDED = LAYOUT | {"light", "visible", "nth-match", "has-text", "text", "text-is", "text-matches"}
_NTH = frozenset({"nth-child", "nth-last-child", "nth-of-type", "nth-last-of-type"})
_BARRED_TYPES = frozenset({"error", "at-keyword", "{} block", "url", "percentage"})
_BARRED_LITERALS = (";", "||", "<!--", "-->")
_COMBINATORS = (">", "+", "~")


@dataclass(frozen=True, eq=False)
class Call:
    """A pseudo-class that Playwright evaluates itself."""

    name: str
    arguments: "Sequence[Complex | str | float]" = ()


@dataclass(frozen=True, eq=False)
class Nth:
    step: int
    offset: int
    from_end: bool
    of_type: bool
    among: "Sequence[Complex]"


@dataclass(eq=False)
class Compound:
    combinator: str
    """How it relates to the compound on its left: a space, `>`, `+` or `~`."""
    tests: list[Simple | Attribute | Nth] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    fault: str | None = None


@dataclass(frozen=True, eq=False)
class Complex:
    compounds: Sequence[Compound]
    scoped: bool
    """Whether it names `:scope`, or implies it by starting with a combinator."""


def parse(selector: str, *, standard: bool = False) -> list[Complex]:
    """A selector list. With `standard`, as the browser's own engine reads it."""
    # The tokenizer closes open brackets silently; a last token outside them shows that it did not.
    *tokens, last = tinycss2.parse_component_value_list(selector + " ;", skip_comments=True) or [""]
    if last != ";":
        raise InvalidSelectorError("a bracket, quote or comment is not closed")
    _check_tokens(tokens)
    return _selector_list(tokens, standard)


def _check_tokens(tokens: Sequence[Token]) -> None:
    for token in tokens:
        if token.type in _BARRED_TYPES or token in _BARRED_LITERALS:
            raise _unexpected(token)
        _check_tokens(getattr(token, "arguments", None) or getattr(token, "content", ()))


def _selector_list(
    tokens: Sequence[Token], standard: bool, relative: bool = False
) -> list[Complex]:
    members = [_complex(member, standard) for member in _split(tokens)]
    if standard and not relative and any(_starts_with_combinator(m) for m in _split(tokens)):
        raise InvalidSelectorError("it starts with a combinator")
    return members


def _split(tokens: Sequence[Token]) -> list[list[Token]]:
    members: list[list[Token]] = [[]]
    for token in tokens:
        if token == ",":
            members.append([])
        else:
            members[-1].append(token)
    return members


def _solid(tokens: Sequence[Token]) -> list[Token]:
    return [token for token in tokens if token.type != "whitespace"]


def _starts_with_combinator(tokens: Sequence[Token]) -> bool:
    return any(token in _COMBINATORS for token in _solid(tokens)[:1])


def _complex(tokens: Sequence[Token], standard: bool) -> Complex:
    compounds = [Compound(" ", calls=[Call("scope")])] if _starts_with_combinator(tokens) else []
    combinator, run = " ", []
    for token in [*tokens, None]:
        if token is not None and token.type != "whitespace" and token not in _COMBINATORS:
            run.append(token)
            continue
        if run:
            compounds.append(_compound(run, combinator, standard))
            combinator, run = " ", []
        if token in _COMBINATORS:
            if combinator != " ":
                raise _unexpected(token)
            combinator = token.value
    if not compounds or combinator != " ":
        raise InvalidSelectorError("a selector is missing after a comma or combinator")
    return Complex(compounds, any(c.name == "scope" for part in compounds for c in part.calls))


def _compound(tokens: Sequence[Token], combinator: str, standard: bool) -> Compound:
    compound = Compound(combinator)
    rest = iter(tokens)
    for token in rest:
        name = next(rest, None) if token in (".", ":") else None
        if token == ":" and name is not None and name.type in ("ident", "function"):
            if call := _call(name, standard):
                compound.calls.append(call)
                continue
        elif not (
            token.type in ("ident", "hash", "[] block")
            or token == "*"
            or (token == "." and name is not None and name.type == "ident")
        ):
            raise _unexpected(token)
        try:
            is_first = not compound.tests and not (standard and compound.calls)
            compound.tests.append(_test(token, name, is_first))
        except InvalidSelectorError as error:
            if standard:
                raise
            compound.fault = compound.fault or str(error)
    return compound


def _call(token: Token, standard: bool) -> Call | None:
    name = token.lower_value if token.type == "ident" else token.lower_name
    if name == "-webkit-any" and token.type == "function":
        return Call("is", _selector_list(token.arguments, standard=True))
    if name not in LOGICAL and (standard or name not in _ADDED):
        return None
    if token.type == "ident":
        return Call(name)
    if not standard:
        return Call(name, [_argument(member) for member in _split(token.arguments)])
    if name in ("is", "where"):
        return Call(name, _forgiving_list(token.arguments))
    call = Call(name, _selector_list(token.arguments, standard, relative=name == "has"))
    if name == "has" and _holds_has(call):
        raise InvalidSelectorError(":has() cannot be nested")
    return call


def _holds_has(call: Call) -> bool:
    members = (member for member in call.arguments if isinstance(member, Complex))
    inner = (found for member in members for part in member.compounds for found in part.calls)
    return any(its.name == "has" or (its.name == "not" and _holds_has(its)) for its in inner)


def _forgiving_list(tokens: Sequence[Token]) -> list[Complex]:
    members = []
    for member in _split(tokens):
        try:
            members += _selector_list(member, standard=True)
        except InvalidSelectorError:
            members.append(Complex([Compound(" ", [Simple("pseudo", "hover")])], scoped=False))
    return members


def _argument(tokens: Sequence[Token]) -> Complex | str | float:
    solid = _solid(tokens)
    if len(solid) == 1 and solid[0].type in ("string", "number"):
        value: str | float = solid[0].value
        return value
    return _complex(tokens, standard=False)


def _test(token: Token, name: Token, is_first: bool) -> Simple | Attribute | Nth:
    if token == ".":
        return Attribute("class", "~=", name.value)
    if token == ":":
        return _pseudo_class(name)
    if token.type == "[] block":
        return _attribute(_solid(token.content))
    if token.type == "hash" and token.is_identifier:
        return Attribute("id", "=", token.value)
    if token.type == "hash" or not is_first:
        raise _unexpected(token)
    return Simple("any", "") if token == "*" else Simple("tag", token.lower_value)


def _attribute(tokens: Sequence[Token]) -> Attribute:
    if list(tokens[:2]) == ["*", "|"]:
        tokens = tokens[2:]
    elif list(tokens[:1]) == ["|"]:
        tokens = tokens[1:]
    if not tokens or tokens[0].type != "ident":
        raise InvalidSelectorError("an attribute's name is missing")
    if len(tokens) == 1:
        return Attribute(tokens[0].lower_value)
    name, operator, *rest = tokens
    if operator not in ATTRIBUTE_OPERATORS:
        raise _unexpected(operator)
    if not rest or rest[0].type not in ("ident", "string"):
        raise InvalidSelectorError("an attribute's value needs quotes")
    flags = [getattr(flag, "lower_value", None) for flag in rest[1:]]
    if flags not in ([], ["i"]):
        raise _unexpected(rest[-1])
    return Attribute(name.lower_value, operator.value, rest[0].value, any_case=bool(flags))


def _pseudo_class(token: Token) -> Simple | Nth:
    if token.type == "ident":
        if token.lower_value in PSEUDO_CLASSES:
            return Simple("pseudo", token.lower_value)
        raise InvalidSelectorError(f"there is no pseudo-class :{token.value}")
    name, arguments = token.lower_name, _solid(token.arguments)
    if name in ("lang", "dir", "state") and [part.type for part in arguments] == ["ident"]:
        return Simple(name, arguments[0].lower_value)
    if name not in _NTH:
        raise InvalidSelectorError(f"there is no pseudo-class :{token.name}()")
    formula, among = token.arguments, []
    words = [part.type == "ident" and part.value == "of" for part in formula]
    if any(words) and name.endswith("child"):
        among = _selector_list(formula[words.index(True) + 1 :], standard=True)
        formula = formula[: words.index(True)]
    try:
        step, offset = parse_nth(formula)
    except (TypeError, StopIteration, AttributeError):
        # tinycss2 gives None for most faults, and raises on a formula that ends early.
        raise InvalidSelectorError(f":{name}() needs a position") from None
    return Nth(step, offset, "last" in name, name.endswith("type"), among)


def _unexpected(token: Token) -> InvalidSelectorError:
    text = token.message if token.type == "error" else f"{token.serialize()[:30]} is out of place"
    return InvalidSelectorError(text)
