"""The two kinds of markup: ordinary HTML, and the XML in which Mind2Web stores a browser's DOM."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field

from lxml.etree import _Element as Node

from nevkit.pages.accname import accessible_name
from nevkit.pages.budget import CHARACTERS, Budget
from nevkit.pages.dialect import Dialect
from nevkit.pages.labels import first_inside, label_before, tie_by_position
from nevkit.pages.names import cleaned_name
from nevkit.pages.roles import (
    ARIA_ROLES,
    CLICKABLE,
    CONTROL_TAGS,
    FIELD_TAGS,
    INTERACTIVE,
    LABEL,
    first_token,
    input_type,
    role_of,
)
from nevkit.pages.selectors import Selectors
from nevkit.pages.styles import UNRENDERED_TAGS, Layout, layout_of

NODE_ID = "backend_node_id"
_WHOLE_PAGE = ("html", "body")
_WITHOUT_A_NAME = ARIA_ROLES - {"form", "region"}
_NATIVELY_DISABLED = ("button", "input", "select", "textarea")
_LABELABLE = (*_NATIVELY_DISABLED, "meter", "output", "progress")
# Any other role turns a link or a button into something else. A date picker's days are `gridcell`s.
_LEAVE_A_CONTROL = (None, "none", "presentation", "gridcell", "listitem")
_TRUTH = {"true": True, "false": False}


class Html(Dialect):
    """Roles and names follow a browser's accessibility tree."""

    aria_label = "aria-label"
    alt_is_text = True

    def __init__(
        self,
        root: Node,
        markup: str = "",
        budget: Budget | None = None,
        *,
        css_text: bool = False,
        layout: Layout | None = None,
    ) -> None:
        """`markup` is what `root` was parsed from. With `css_text`, names include `::before` and
        `::after`; a benchmark's requests must stay as its runs know them, so it is asked for.
        Without a browser's `layout`, it is worked out from the page's own CSS."""
        self.budget, self.selectors = budget or Budget(), Selectors(markup)
        layout = layout or layout_of(root, self.budget, css_text)
        self.generated = layout.generated
        self.root, self.hidden, self.inline = root, layout.hidden, layout.inline
        self.roles = self.listed = {}
        by_id: dict[str, Node] = {}
        self.by_id = by_id
        self.textless = layout.textless
        disabled: set[Node] = set()
        self.disabled = disabled
        fences = set(filter(_is_disabled, root.iter("fieldset")))
        fenced: set[Node] = set()
        for node in root.iter():
            if id := node.get("id"):
                by_id.setdefault(id, node)
            if node in self.hidden:
                continue
            parent = node.getparent()
            if parent in fenced or (parent in fences and node.tag != "legend"):
                fenced.add(node)
            off = node.tag in _NATIVELY_DISABLED and (node in fenced or _is_disabled(node))
            if off or parent in disabled or (node.get("aria-disabled") or "").lower() == "true":
                disabled.add(node)
            elif role := self._role(node):
                self.roles[node] = role
        self._free: set[Node] = set()
        self.labels = self._tie_labels()

    def name(self, control: Node, role: str) -> str:
        return accessible_name(control, role, self)

    def typed(self, field: Node) -> str | None:
        if field.tag == "input":
            return field.get("value")
        if stated := field.get("aria-valuenow"):
            return stated
        text = "".join(map(str, field.itertext()))
        self.budget.spend(sum(1 for _ in field.iter()) + len(text) // CHARACTERS, "values")
        return text

    def selected(self, select: Node) -> Sequence[Node]:
        options = list(select.iter("option"))
        self.budget.spend(len(options), "values")
        chosen = [option for option in options if option.get("selected") is not None]
        if select.get("multiple") is not None:
            return chosen
        return chosen[-1:] or [option for option in options if not _is_disabled(option)][:1]

    def checked(self, control: Node) -> bool | None:
        if control.tag == "input":
            return control.get("checked") is not None
        return _TRUTH.get((control.get("aria-checked") or "false").lower())

    def nearby_label(self, field: Node) -> Node | None:
        return label_before(field, self._free)

    def _role(self, node: Node) -> str | None:
        tag, stated = node.tag, _stated_role(node)
        is_anchor = tag in ("a", "area") and node.get("href") is None
        if is_anchor or (stated not in _LEAVE_A_CONTROL and tag not in (*FIELD_TAGS, "option")):
            tag = "span"
        if role := role_of(node, tag, stated):
            return role
        if (node.get("contenteditable", "false") or "true").lower() in ("true", "plaintext-only"):
            return "textbox"
        return CLICKABLE if node.get("onclick") and tag not in _WHOLE_PAGE else None

    def _tie_labels(self) -> dict[Node, list[Node]]:
        tied: dict[Node, list[Node]] = {}
        labels = list(self.root.iter("label"))
        enclosed = (
            first_inside(filter(_is_labelable, self.root.iter(*_LABELABLE))) if labels else {}
        )
        for label in labels:
            id = label.get("for")
            control = enclosed.get(label) if id is None else self.find(id, label)
            if control is not None and _is_labelable(control):
                tied.setdefault(control, []).append(label)
            elif label not in self.hidden:
                self._free.add(label)
        return tied


@dataclass(frozen=True)
class Marks:
    """What Mind2Web's candidates say that cleaning took from the page, by `backend_node_id`.

    It is filled from positive and negative candidates alike.
    """

    roles: Mapping[str, str] = field(default_factory=dict)
    """`link` where cleaning dropped that role, else `generic` for what is clickable."""
    inputs: Set[str] | None = None
    """The inputs that were rendered. None if that is not known."""


class Mind2Web(Dialect):
    """Cleaning left no `href`, `id`, `for`, `disabled` or style, so position stands in for them."""

    aria_label = "aria_label"
    alt_is_text = False

    def __init__(
        self,
        root: Node,
        marks: Marks,
        budget: Budget | None = None,
        *,
        any_role_token: bool = False,
    ) -> None:
        """With `any_role_token`, an interactive role counts even after another valid one."""
        known = INTERACTIVE if any_role_token else ARIA_ROLES
        self.root, self.inline = root, frozenset()
        self.budget, self.selectors = budget or Budget(), Selectors()
        self.hidden = set()
        for node in root.iter(*UNRENDERED_TAGS):
            if node not in self.hidden:
                self.hidden.update(node.iter())
        self.roles = self.listed = roles = {}
        labels = []
        marked, hidden = marks.roles, self.hidden
        for node in root.iter():
            tag = node.tag
            if tag == "text" or node in hidden:
                continue
            stated = first_token(node.get("role") or node.get("aria_role"), known)
            mark = marked.get(node.get(NODE_ID, "")) if marked else None
            if mark == "link":
                stated = mark
            role = role_of(node, tag, stated) if stated or tag in CONTROL_TAGS else None
            if role == "combobox" and tag != "select":
                # Mind2Web records SELECT on native selects only; other lists are clicked open.
                role = "button"
            elif tag == "input":
                role = None if _was_hidden_input(node, marks) else role
            elif tag == "label":
                labels.append(node)
                role = role or LABEL
            elif mark and not role and tag not in (*_WHOLE_PAGE, "option"):
                role = CLICKABLE
            if role:
                roles[node] = role
        self.labels = tie_by_position(labels, roles)
        for tied in self.labels.values():
            for label in tied:
                if roles[label] == LABEL:
                    del roles[label]

    def list_only(self, ids: Set[str]) -> None:
        """List these nodes, the controls that hold one, and those that a label ties to one."""
        holding: set[Node] = set()
        for node in self.root.iter():
            above = node if node.get(NODE_ID) in ids else None
            while above is not None and above not in holding:
                holding.add(above)
                above = above.getparent()
        # A styled checkbox is often not rendered itself, and is clicked through its label.
        pairs = [(control, *labels) for control, labels in self.labels.items()]
        kept = holding.union(*(pair for pair in pairs if not holding.isdisjoint(pair)))
        self.listed = {node: role for node, role in self.roles.items() if node in kept}

    def name(self, control: Node, role: str) -> str:
        return cleaned_name(control, role, self)

    def typed(self, field: Node) -> str | None:
        # `value` is what the page was served with; the user may have cleared it since.
        return field.get("input_value") or field.get("text_value")

    def selected(self, select: Node) -> Sequence[Node]:
        options = list(select.iter("option"))
        self.budget.spend(len(options), "values")
        return [node for node in options if node.get("option_selected") == "true"]

    def checked(self, control: Node) -> bool | None:
        return control.get("input_checked") == "true" if control.tag == "input" else None


def _stated_role(node: Node) -> str | None:
    if not (stated := node.get("role")):
        return None
    # These two are roles only with a name.
    is_named = any(map(node.get, ("aria-label", "aria-labelledby", "title")))
    return first_token(stated, ARIA_ROLES if is_named else _WITHOUT_A_NAME)


def _is_labelable(node: Node) -> bool:
    """A custom element may be a form's field."""
    return (node.tag in _LABELABLE and input_type(node) != "hidden") or "-" in node.tag


def _is_disabled(node: Node) -> bool:
    return node.get("disabled") is not None


def _was_hidden_input(node: Node, marks: Marks) -> bool:
    """Cleaning drops `type="hidden"`, which leaves what looks like a bare text field."""
    return (
        marks.inputs is not None
        and node.get(NODE_ID) not in marks.inputs
        and not any(map(node.get, ("type", "placeholder", "aria_label", "role")))
    )
