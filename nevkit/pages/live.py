"""A page as it is in a browser now."""

from collections.abc import Iterator

from lxml.etree import _Element as Node

from nevkit.pages.budget import MAX_WORK, Budget
from nevkit.pages.copies import ABSENT, Look
from nevkit.pages.dialects import Html
from nevkit.pages.elements import operation_of
from nevkit.pages.icons import icon_name
from nevkit.pages.names import text_of
from nevkit.pages.rendered import Frame, Rendered
from nevkit.pages.roles import CHECKABLE, CLICKABLE, FIELD_TAGS, role_of
from nevkit.pages.secrets import Secrets
from nevkit.pages.targets import MAX_HELD

_REACTS = Look.POINTER | Look.CLICKS | Look.PRESSES
_REGIONS = ("html", "body", "main", "nav")
_NO_TARGETS = (*_REGIONS, "form", "iframe", "option", "optgroup")


class Live(Html):
    def __init__(self, top: Frame, secrets: Secrets) -> None:
        self.top, budget = top, Budget(MAX_WORK)
        rendered = Rendered(top, secrets, budget)
        self.placed = placed = rendered.placed
        self._icons: set[Node] = set()
        self.icons = self._icons
        self._by_scope = {
            (its.frame, its.scope, node.get("id")): node for node, its in reversed(placed.items())
        }
        super().__init__(rendered.root, budget=budget, layout=rendered.layout)
        self._drop_unreadable_text()
        roles = self.roles | dict.fromkeys(self._clickables(), CLICKABLE)
        self.roles = self.listed = {node: roles[node] for node in placed if node in roles}

    def find(self, id: str, near: Node) -> Node | None:
        return self._by_scope.get((self.placed[near].frame, self.placed[near].scope, id))

    def name(self, control: Node, role: str) -> str:
        name = super().name(control, role)
        is_icon = operation_of(role) == "CLICK" and role not in (*CHECKABLE, "listbox", "slider")
        if name or not is_icon:
            return name
        self._icons.add(control)
        return icon_name(control, self)

    def operation(self, control: Node, role: str) -> str:
        """What can be neither typed into nor selected from opens when it is clicked."""
        if control.tag == "select":
            return "SELECT"
        is_read_only = control.tag in FIELD_TAGS and control.get("readonly") is not None
        return "CLICK" if is_read_only or role == "combobox" else operation_of(role)

    def typed(self, field: Node) -> str | None:
        if field.tag in FIELD_TAGS:
            return field.get("value")
        return field.get("aria-valuenow") or text_of(field, self)

    def disabled_field(self, field: Node) -> tuple[str, str] | None:
        if field not in self.disabled or not (role := role_of(field, field.tag, None)):
            return None
        if role in CHECKABLE:
            value = "checked" if self.checked(field) else "not checked"
        elif field.tag == "select":
            value = ", ".join(text_of(option, self) for option in self.selected(field))
        else:
            value = "" if role == "button" else self.typed(field) or ""
        return role, f"{super().name(field, role)} {value}"

    def _role(self, node: Node) -> str | None:
        if node not in self.placed or self.placed[node].look & ABSENT:
            return None
        if node.tag == "select" and node.get("multiple") is not None:
            return "listbox"
        # `_clickables` finds those, however they are made.
        return None if (role := super()._role(node)) == CLICKABLE else role

    def _drop_unreadable_text(self) -> None:
        """But for what is only faint, and part of a control's accessible name."""
        naming = [node for node, role in self.roles.items() if operation_of(role) == "CLICK"]
        naming += [label for its in self.labels.values() for label in its]
        naming += [its for node in self.roles for its in self.referenced(node, "aria-labelledby")]
        spared = set(naming)
        for node, placed in self.placed.items():
            if node.getparent() in spared:
                spared.add(node)
            is_unread = placed.look & (ABSENT if node in spared else ABSENT | Look.FAINT)
            if is_unread and node not in self.hidden:
                node.text = None
                for child in node:
                    child.tail = None

    def _clickables(self) -> Iterator[Node]:
        """What only a listener or the pointer cursor makes clickable."""
        taken = {*self.roles, *(its for n in self.roles for its in self.labels.get(n, ()))}
        # A label is the only way to a checkbox that is hidden behind a styled one.
        stand_ins = {its for n, tied in self.labels.items() if n in self.hidden for its in tied}
        barred = {its for n in self.disabled for its in self.labels.get(n, ())} | self.disabled
        for node in self.placed:
            if node in taken or node.getparent() in barred:
                barred.add(node)
        held: dict[Node, int] = {}
        has_text: set[Node] = set()
        for node, placed in reversed(self.placed.items()):
            if node in self.hidden:
                continue
            texts = (node.text, *(child.tail for child in node))
            if any(text and not text.isspace() for text in texts):
                has_text.add(node)
            count = held.get(node, 0) + (MAX_HELD + 1) * (node.tag in _REGIONS)
            reacts = placed.look & _REACTS or (node in stand_ins and node in has_text)
            # Around other controls, a listener mostly serves those, unless it has a text too.
            sign = Look.POINTER if node.get("role") else Look.POINTER | Look.CLICKS
            is_own = node in has_text and placed.look & sign
            is_target = not count or (count <= MAX_HELD and is_own)
            is_open = node not in barred and node.tag not in _NO_TARGETS
            if reacts and is_target and is_open and not placed.look & ABSENT:
                taken.add(node)
                yield node
            if (parent := node.getparent()) is not None:
                held[parent] = held.get(parent, 0) + count + (node in taken)
                if node in has_text and node not in taken:
                    has_text.add(parent)
