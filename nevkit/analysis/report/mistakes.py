"""The data that the page's script lists: every mistake, and every planned page.

It is one JSON object. `values` holds each distinct text, part and view once, and the rest refers
to them by position, so runs on the same rows share most of their bytes.
"""

import json
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import astuple, replace
from typing import Any

from nevkit.analysis.report.entry import Entry
from nevkit.analysis.report.privacy import Aliases, open_option
from nevkit.core.errors import BenchError, printable
from nevkit.core.row import Reference, Row, site_column
from nevkit.core.task import Task
from nevkit.core.verdict import Verdict
from nevkit.core.views import Drawing, Mistake, Part, Table, Text
from nevkit.scoring.summary import leading
from nevkit.systemone.protocol import options_of
from nevkit.systemone.why import why_without_text

MAX_MISTAKES = 20_000
"""Listed for each run."""
MAX_FIELD = 1_000
MAX_TEXT = 6_000
MAX_TABLE_LINES = 200
VIEW_BUDGET = 12 * 2**20
"""Characters for whole rows, shared by the runs. Later mistakes are listed without theirs."""


class Listing:
    def __init__(self, entries: Sequence[Entry], aliases: Aliases) -> None:
        self.mistakes: list[list[int | None]] = []
        self.pages: dict[str, list[tuple[int, int]]] = {}
        self.notes: list[str] = []
        self._entries = entries
        self._aliases = aliases
        self._positions: dict[str, int] = {}
        self._size = 0
        for entry in entries:
            self._add(entry)

    def as_json(self) -> str:
        """Safe inside a `script` element: it holds no `<`."""
        runs = [[printable(entry.name), entry.colour] for entry in self._entries]
        pages = [[printable(id), views] for id, views in self.pages.items()]
        rest = _dumps({"runs": runs, "mistakes": self.mistakes, "pages": pages})
        return f'{{"values":[{",".join(self._positions)}],{rest[1:]}'.replace("<", "\\u003c")

    def _add(self, entry: Entry) -> None:
        result, task = entry.result, entry.result.task
        budget = VIEW_BUDGET // len(self._entries)
        found, unviewed, draws = 0, 0, None
        for at, row in self._rows(entry):
            verdict = result.verdicts[at]
            if row is None:
                mistakes = list(self._from_verdict(result.references[at], verdict, task))
            else:
                mistakes = list(task.mistakes(row, verdict))
                draws = _has_drawing(task.view(row, verdict)) if draws is None else draws
            listed = mistakes[: max(MAX_MISTAKES - found, 0)]
            found += len(mistakes)
            view = None
            if row is not None and (listed or draws) and budget > 0:
                before = self._size
                view = self._value([self._part(part) for part in task.view(row, verdict)])
                budget -= self._size - before
                if draws:
                    self.pages.setdefault(verdict.id, []).append((entry.position, view))
            elif row is not None:
                unviewed += len(listed)
            for mistake in listed:
                fields = (self._text(text, MAX_FIELD) for text in (verdict.id, *astuple(mistake)))
                self.mistakes.append([entry.position, view, *fields])
        if found > MAX_MISTAKES:
            self.notes.append(f"{entry.name}: the first {MAX_MISTAKES:,} of {found:,} are listed.")
        if unviewed:
            self.notes.append(
                f"{entry.name}: to keep the page small, the last {unviewed:,} are listed without "
                "their whole row."
            )

    def _rows(self, entry: Entry) -> Iterator[tuple[int, Row | None]]:
        """By position. The rows behind the headline come first: they are the last to be cut."""
        result, is_edited = entry.result, entry.result.signature.is_edited
        main = leading(result.task, result.references)
        waiting = deque(sorted(range(len(main)), key=lambda at: not main[at]))
        try:
            while waiting and not entry.withheld:
                for at, row in enumerate(result.rows()):
                    if waiting and at == waiting[0]:
                        yield waiting.popleft(), None if is_edited and not _fits(row) else row
        except BenchError:
            self.notes.append(f"{entry.name} was scored without requests, so no text is shown.")
        yield from ((at, None) for at in waiting)

    def _from_verdict(
        self, reference: Reference, verdict: Verdict, task: Task
    ) -> Iterator[Mistake]:
        """What can be said without a word of the row."""
        column = site_column(reference["columns"])
        site = self._aliases.of(column, str(reference["columns"][column])) if column else ""
        for question in verdict.questions:
            if question.correct:
                continue
            chosen = f"({question.status})"
            if question.status == "valid":
                chosen = open_option(question, question.chosen)
            why = why_without_text(reference, question, verdict)
            right = " or ".join(open_option(question, label) for label in question.accept)
            yield Mistake(question.kind, site, "", chosen, right, why)
        if not verdict.questions:
            for mistake in Task.mistakes(task, Row({}, reference), verdict):
                yield replace(mistake, site=site, why="" if verdict.answered else "no answer")

    def _part(self, part: Part) -> int:
        value: dict[str, Any] = {"title": printable(part.title)}
        if isinstance(part, Text):
            value["body"] = self._text(part.body, MAX_TEXT)
        elif isinstance(part, Table):
            value["header"] = self._cells(part.header)
            value["lines"] = [self._cells(line) for line in part.lines[:MAX_TABLE_LINES]]
            if more := len(part.lines[MAX_TABLE_LINES:]):
                value["lines"].append(self._cells([f"… {more:,} more"]))
        else:
            value["regions"] = [
                [printable(region), [self._cells(astuple(block)) for block in blocks]]
                for region, blocks in part.regions
            ]
        return self._value(value)

    def _cells(self, cells: Sequence[str]) -> int:
        return self._value([_cut(cell, MAX_FIELD) for cell in cells])

    def _text(self, text: str, limit: int) -> int:
        return self._value(_cut(text, limit))

    def _value(self, value: object) -> int:
        written = _dumps(value)
        if written not in self._positions:
            self._positions[written] = len(self._positions)
            self._size += len(written)
        return self._positions[written]


def _fits(row: Row) -> bool:
    """An edited request may lack a question or an option that its view would look up."""
    try:
        sent = row.request["questions" if "questions" in row.reference else "messages"]
        return all(
            name in sent and set(options_of(sent[name])) >= set(question.get("options", ()))
            for name, question in row.reference.get("questions", {}).items()
        )
    except (LookupError, TypeError):
        return False


def _has_drawing(parts: Sequence[Part]) -> bool:
    return any(isinstance(part, Drawing) for part in parts)


def _cut(text: str, limit: int) -> str:
    shown = printable(text[:limit].replace("\r\n", "\n").replace("\t", "    ").replace("\xa0", " "))
    return shown if len(text) <= limit else f"{shown}… ({len(text) - limit:,} more characters)"


_dumps = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
