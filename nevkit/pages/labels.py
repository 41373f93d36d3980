"""Tying labels to fields by where they stand, for markup that does not say."""

from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import islice

from lxml.etree import _Element as Node

from nevkit.pages.roles import BUTTON_TYPES, CHECKABLE, FIELD_TAGS, input_type

_WRAPPERS = 3
_SIBLINGS = 2


def first_inside(fields: Iterable[Node]) -> dict[Node, Node]:
    """For each element that holds any of `fields`, which come in page order, the first."""
    first: dict[Node, Node] = {}
    for field in fields:
        for ancestor in field.iterancestors():
            if ancestor in first:
                break
            first[ancestor] = field
    return first


def tie_by_position(labels: Sequence[Node], roles: Mapping[Node, str]) -> dict[Node, list[Node]]:
    """Each field's label: around it, else just after a checkbox or radio, else just before."""
    tied: dict[Node, list[Node]] = {}
    free = set()
    enclosed = first_inside(node for node in roles if node.tag in FIELD_TAGS) if labels else {}
    for label in labels:
        field = enclosed.get(label)
        if field is None:
            free.add(label)
        else:
            tied.setdefault(field, []).append(label)
    # From the end, a run of boxes and labels shows on which side its labels stand.
    for node in reversed(list(roles)) if free else ():
        if node.tag not in FIELD_TAGS or node in tied or input_type(node) in BUTTON_TYPES:
            continue
        found = _beside(node, free, before=False) if roles[node] in CHECKABLE else None
        if found is None:
            found = label_before(node, free)
        if found is not None:
            free.remove(found)
            tied[node] = [found]
    return tied


def label_before(field: Node, free: Container[Node]) -> Node | None:
    return _beside(field, free, before=True)


def _beside(field: Node, free: Container[Node], *, before: bool) -> Node | None:
    """The nearest free label among the siblings of the field or of its wrappers."""
    for node in (field, *islice(field.iterancestors(), _WRAPPERS if before else 1)):
        siblings = node.itersiblings(preceding=before)
        for sibling in islice(siblings, _SIBLINGS):
            inner = next(sibling.iter("label", *FIELD_TAGS), None)
            if inner is None:
                continue
            alone = inner is sibling or (len(sibling) == 1 and inner.getparent() is sibling)
            return inner if alone and inner in free else None
        if next(siblings, None) is not None:
            break
    return None
