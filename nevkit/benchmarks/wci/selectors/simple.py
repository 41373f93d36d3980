"""The selectors that test one element, whatever the scope: tags, attributes and pseudo-classes."""

import operator
import string
from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple, cast

from lxml import etree

from nevkit.benchmarks.wci.selectors.faults import UnsupportedError
from nevkit.benchmarks.wci.tree import Tree, split_classes
from nevkit.pages.html import Element


class Simple(NamedTuple):
    kind: str
    name: str


class Attribute(NamedTuple):
    name: str
    operator: str | None = None
    value: str = ""
    any_case: bool = False


_COMPARISONS: dict[str, Callable[[str, str], bool]] = {
    "=": operator.eq,
    "~=": lambda found, wanted: wanted in found and wanted in split_classes(found),
    "|=": lambda found, wanted: found == wanted or found.startswith(wanted + "-"),
    "^=": lambda found, wanted: bool(wanted) and found.startswith(wanted),
    "$=": lambda found, wanted: bool(wanted) and found.endswith(wanted),
    "*=": lambda found, wanted: bool(wanted) and wanted in found,
}
ATTRIBUTE_OPERATORS = tuple(_COMPARISONS)


def _names(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


# The attributes whose values HTML compares in any case.
_CASELESS = _names(
    "accept accept-charset align alink axis bgcolor charset checked clear codetype color compact "
    "declare defer dir direction disabled enctype face frame hreflang http-equiv lang language "
    "link media method multiple nohref noresize noshade nowrap readonly rel rev rules scope "
    "scrolling selected shape target text type valign valuetype vlink"
)
_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)

RECORDED_STATES = _names(
    "checked default defined focus focus-visible focus-within in-range indeterminate invalid "
    "modal open out-of-range placeholder-shown popover-open read-only read-write valid"
)
"""Pseudo-classes of live state, which a recording holds."""
# Nobody has touched the page. The last four are pseudo-elements in their old spelling.
_NEVER = _names(
    "active autofill -webkit-autofill current fullscreen future host hover past picture-in-picture "
    "target target-current user-invalid user-valid visited after before first-letter first-line"
)
_FIELD = ":is(input, select, textarea)"
_BY_CSSSELECT = {
    **{name: f":{name}" for name in ("root", "empty", "first-child", "last-child", "only-child")},
    **dict.fromkeys(("link", "any-link", "-webkit-any-link"), "a[href], area[href]"),
    "required": f"{_FIELD}[required]",
    "optional": f"button, {_FIELD}:not([required])",
}
_OF_TYPE = ("first-of-type", "last-of-type", "only-of-type")
_CONTROLS = ("button", "input", "select", "textarea", "fieldset", "optgroup", "option")
PSEUDO_CLASSES = RECORDED_STATES | _NEVER | {*_BY_CSSSELECT, *_OF_TYPE, "enabled", "disabled"}


def having(tree: Tree, test: Attribute) -> Iterable[int]:
    values = tree.values(test.name)
    if test.operator is None:
        return values
    compare, wanted = _COMPARISONS[test.operator], test.value
    if test.any_case or test.name in _CASELESS:
        wanted = wanted.translate(_LOWER)
        return [n for n, found in values.items() if compare(found.translate(_LOWER), wanted)]
    return [n for n, found in values.items() if wanted in found and compare(found, wanted)]


def being(tree: Tree, test: Simple) -> Iterable[int]:
    kind, name = test
    if kind == "any":
        return range(len(tree.elements))
    if kind == "tag":
        return [number for number, tag in enumerate(tree.tags) if tag == name]
    if kind in ("lang", "dir"):
        inherited = _inherited(tree, kind, "ltr" if kind == "dir" else "")
        return [n for n, value in enumerate(inherited) if _COMPARISONS["|="](value, name)]
    if kind == "state" or name in _NEVER:
        return ()
    if name in _BY_CSSSELECT:
        found = cast(list[Element], _xpath(_BY_CSSSELECT[name])(tree.elements[0]))
        return [tree.numbers[element] for element in found]
    if name in _OF_TYPE:
        groups = siblings(tree, range(len(tree.elements)), of_type=True)
        end = -1 if name == "last-of-type" else 0
        return [group[end] for group in groups if name != "only-of-type" or len(group) == 1]
    if name in ("enabled", "disabled"):
        controls = tree.elements[0].iter(*_CONTROLS)
        return [tree.numbers[c] for c in controls if _is_disabled(c) == (name == "disabled")]
    return state(tree, name)


def state(tree: Tree, name: str) -> frozenset[int]:
    if name in tree.states:
        return tree.states[name]
    if name == "checked":
        return frozenset(tree.numbers[element] for element in _checked(tree.elements[0]))
    if name.startswith("focus"):
        return frozenset()
    what = "visibility" if name == "hidden" else f":{name}"
    raise UnsupportedError(f"{what} needs a browser on this page")


def siblings(tree: Tree, numbers: Iterable[int], *, of_type: bool) -> Iterable[list[int]]:
    """These elements, grouped by their parent and, if asked, by their tag."""
    groups: dict[object, list[int]] = {}
    for number in numbers:
        groups.setdefault((tree.parents[number], of_type and tree.tags[number]), []).append(number)
    return groups.values()


@cache
def _xpath(css: str) -> etree.XPath:
    from cssselect import HTMLTranslator

    return etree.XPath(HTMLTranslator().css_to_xpath(css))


def _inherited(tree: Tree, name: str, default: str) -> list[str]:
    values: list[str] = []
    for element, parent in zip(tree.elements, tree.parents, strict=True):
        values.append(element.get(name, default if parent is None else values[parent]).lower())
    return values


def _is_disabled(control: Element) -> bool:
    if control.get("disabled") is not None:
        return True
    is_option = control.tag in ("option", "optgroup")
    inner = control
    for outer in control.iterancestors():
        if outer.get("disabled") is not None:
            if is_option and outer.tag in ("optgroup", "select"):
                return True
            if outer.tag == "fieldset" and inner is not outer.find("legend"):
                return True
        inner = outer
    return False


def _checked(root: Element) -> Iterable[Element]:
    """As the markup alone leaves the page."""
    radios: dict[object, Element] = {}
    for box in root.iter("input"):
        kind = (box.get("type") or "").lower()
        if box.get("checked") is not None and kind == "checkbox":
            yield box
        elif box.get("checked") is not None and kind == "radio":
            radios[next(box.iterancestors("form"), None), box.get("name") or box] = box
    yield from radios.values()
    for select in root.iter("select"):
        options = list(select.iter("option"))
        chosen = [option for option in options if option.get("selected") is not None]
        if select.get("multiple") is not None:
            yield from chosen
        else:
            yield from chosen[-1:] or [o for o in options if o.get("disabled") is None][:1]
