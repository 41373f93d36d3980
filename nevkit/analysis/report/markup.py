"""Building HTML so that whatever is not built here is escaped."""

from collections.abc import Iterable, Sequence

from nevkit.render.html import escape


class Markup(str):
    """HTML that is already safe. Any other string is text."""


Node = str | None | Iterable["Node"]


def joined(*nodes: Node) -> Markup:
    written = []
    for node in nodes:
        if isinstance(node, str):
            written.append(node if isinstance(node, Markup) else escape(node))
        elif node is not None:
            written.append(joined(*node))
    return Markup("".join(written))


def tag(selector: str, *children: Node, **attributes: object) -> Markup:
    """An element from a selector such as `div.card.wide`. In an attribute's name, `_` is `-`."""
    name, *classes = selector.split(".")
    given = {"class": " ".join(filter(None, classes)) or None, **attributes}
    written = "".join(
        f' {key.replace("_", "-")}="{escape(_text(value))}"'
        for key, value in given.items()
        if value is not None
    )
    if name in ("meta", "link", "input"):
        return Markup(f"<{name}{written}>")
    return Markup(f"<{name}{written}>{joined(*children)}</{name}>")


def table(header: Sequence[Node], lines: Iterable[Sequence[Node]], style: str = "") -> Markup:
    """Each line's first cell names it. A wide table scrolls, so that the page need not."""
    head = tag("thead", tag("tr", (tag("th", cell, scope="col") for cell in header)))
    body = (
        tag("tr", tag("th", line[0], scope="row"), (tag("td", cell) for cell in line[1:]))
        for line in lines
    )
    return tag("div.scroll", tag(f"table.{style}", head, tag("tbody", body)), tabindex=0)


def _text(value: object) -> str:
    return f"{value:.1f}" if isinstance(value, float) else str(value)
