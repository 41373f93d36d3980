"""Reading a prompt back: its goal, the elements that it lists, and the reply that it asks for."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from nevkit.benchmarks.wci.protocol import APPROACHES, fixed
from nevkit.benchmarks.wci.scenario import without_closing_rule
from nevkit.benchmarks.wci.tree import Tree
from nevkit.core import jsontext
from nevkit.core.candidates import Candidate, Candidates
from nevkit.core.errors import BenchError
from nevkit.core.row import Request
from nevkit.pages.html import parse_html

_OUTLINE_LINE = re.compile(r" *<([^>]+)>(.*)")
_CANDIDATE_LINE = re.compile(r"^\[([0-9]+)\] (.*)", re.MULTILINE)
_PLAIN_SELECTOR = re.compile(r"[a-z][\w-]*(?:[#.][A-Za-z_][\w-]*)*", re.ASCII)


@dataclass(frozen=True)
class Option:
    answer: str
    text: str
    singled_out: bool = False
    """Whether the prompt gives it priority 1 and does not mark it as a trap."""


@dataclass(frozen=True)
class Asked:
    goal: str
    flow: Sequence[str] | None
    """The step types that the prompt lists. None for a single-shot prompt."""
    options: Sequence[Option]

    def reply(self, chosen: Option | Candidate | None) -> str:
        answer = chosen.answer if chosen else "body"
        if self.flow is None:
            return answer
        # Repeating the prompt's FLOW line earns full coverage.
        actions = [{"type": kind} for kind in self.flow]
        return jsontext.dumps({"actions": actions, "final_action": answer})


def candidates_of(request: Request) -> Candidates:
    asked = read_prompt(request["messages"][-1]["content"])
    listed = [Candidate(its.answer, jsontext.encodable(its.text)) for its in asked.options]
    return Candidates(asked.goal, listed, asked.reply)


class Parts(NamedTuple):
    """A user message around its representation of the page."""

    approach: str
    flow: Sequence[str] | None
    before: Sequence[str]
    """Its lines up to the heading, with that."""
    shown: str
    after: Sequence[str]

    def text(self) -> str:
        return "\n".join([*self.before, self.shown, *self.after])


def split_prompt(user: str) -> Parts:
    headings = {
        fixed()["approaches"][approach][key]: approach
        for approach in APPROACHES
        for key in ("heading", "single_shot_heading")
    }
    lines = user.split("\n")
    at = next((index for index, line in enumerate(lines) if line in headings), None)
    if at is None:
        raise BenchError(
            "This prompt has none of WCI's headings, such as `WCI_NODES:`, so its list of elements "
            "cannot be found. If you edited the requests, keep that line."
        )
    flows = (line[6:].split(" → ") for line in lines[:at] if line.startswith("FLOW: "))
    flow = next(flows, None)
    end = len(lines) if flow is None else -1
    shown = "\n".join(lines[at + 1 : end])
    return Parts(headings[lines[at]], flow, lines[: at + 1], shown, lines[end:])


def read_prompt(user: str) -> Asked:
    parts = split_prompt(user)
    return Asked(
        without_closing_rule(parts.before[0].removeprefix("GOAL: ")),
        parts.flow,
        list(_READERS.get(parts.approach, _nodes)(parts.shown)),
    )


def _html(shown: str) -> Iterator[Option]:
    tree = Tree(parse_html(shown))
    for number in tree.candidates:
        path, step = [], tree.elements[number]
        while (parent := step.getparent()) is not None:
            path.append(f":nth-child({parent.index(step) + 1})")
            step = parent
        said = [tree.texts[number], *map(str, tree.elements[number].values())]
        yield Option(" > ".join(["html", *reversed(path)]), " ".join(said))


def _outline(shown: str) -> Iterator[Option]:
    for line in shown.split("\n"):
        if line.endswith(" [interactive]") and (parts := _OUTLINE_LINE.match(line)):
            selector = _PLAIN_SELECTOR.match(parts[1])
            yield Option(f"body {selector[0] if selector else '*'}", line)


def _candidates(shown: str) -> Iterator[Option]:
    return (Option(index, text) for index, text in _CANDIDATE_LINE.findall(shown))


def _nodes(shown: str) -> Iterator[Option]:
    view = jsontext.loads(shown)
    for row in view.get("N", ()):
        id, *segments = row.split("|")
        yield Option(id, row, "1" in segments and "x" not in segments)
    for node in view.get("nodes", ()):
        singled_out = node.get("primary", False)
        yield Option(node["id"], f"{node['id']} {node['desc'] or ''}", singled_out)


_READERS = {"raw-html": _html, "dom-outline": _outline, "interactive-candidates": _candidates}
