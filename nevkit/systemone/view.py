"""A step, and a mistake in one, as a person reads them."""

from collections.abc import Mapping, Sequence
from typing import Any

from nevkit.core.row import Row
from nevkit.core.verdict import Graded, Verdict
from nevkit.core.views import Mistake, Part, Table, Text
from nevkit.systemone.records import describe, part_of
from nevkit.systemone.why import why


def view_step(row: Row, verdict: Verdict | None) -> list[Part]:
    state = row.request.get("state")
    facts = {
        "Step": row.columns.get("step"),
        "Page": part_of(state, "page", "title"),
        "Address": part_of(state, "page", "url"),
        "Website": row.columns.get("website"),
    }
    parts: list[Part] = [
        Table("", (), [(name, str(fact)) for name, fact in facts.items() if fact]),
        question_table(row, verdict),
    ]
    if verdict is not None and "steps_fully_right" in verdict.counts:
        right = verdict.counts["steps_fully_right"][0]
        parts.append(Text("Verdict", "Fully right." if right else "Not fully right."))
    listed = {
        "Recent actions": part_of(state, "recent_actions"),
        "Elements": part_of(state, "elements"),
        "Page content": part_of(state, "page", "content") or part_of(state, "page", "text"),
    }
    for title, lines in listed.items():
        if lines:
            lines = lines if isinstance(lines, list) else [lines]
            parts.append(Text(title, "\n".join(map(state_line, lines))))
    if state is not None and not any(listed.values()):
        parts.append(Text("State", describe(state) or ""))
    return parts


def question_table(row: Row, verdict: Verdict | None) -> Table:
    """Each labelled question with its label and, given a verdict, the answer."""
    graded = {question.name: question for question in verdict.questions} if verdict else {}
    lines = []
    for name, judged in row.reference["questions"].items():
        if "accept" not in judged:
            continue
        question = row.request["questions"][name]
        line = [name, _accepted(question, judged["accept"])]
        if answer := graded.get(name):
            sure = "" if answer.confidence is None else f"{answer.confidence:.0%}"
            line += [_chosen(question, answer), sure, "right" if answer.correct else "wrong"]
        lines.append(line)
    header = ("question", "label", "answer", "confidence", "verdict")
    return Table("Questions", header if graded else header[:2], lines)


def question_mistakes(row: Row, verdict: Verdict, site: str) -> list[Mistake]:
    return [
        Mistake(
            kind=answer.kind,
            site=site,
            asked=_asked(question := row.request["questions"][answer.name]),
            chosen=_chosen(question, answer),
            right=_accepted(question, answer.accept),
            why=why(row, answer, verdict),
        )
        for answer in verdict.questions
        if not answer.correct
    ]


def _asked(question: Mapping[str, Any]) -> str:
    instructions = question.get("instructions")
    parts = [instructions]
    if isinstance(instructions, dict):
        # The `question` is the same sentence on every row, so what differs goes first.
        parts = [instructions[key] for key in sorted(instructions, key="question".__eq__)]
    return "\n".join(describe(part) or "" for part in parts)


def _chosen(question: Mapping[str, Any], answer: Graded) -> str:
    return _option(question, answer.chosen) if answer.status == "valid" else f"({answer.status})"


def _accepted(question: Mapping[str, Any], accept: Sequence[object]) -> str:
    return " or ".join(_option(question, label) for label in accept)


def _option(question: Mapping[str, Any], option: Any) -> str:
    if question["type"] == "noul":
        return "yes" if option else "no"
    description = describe(question["criteria"][option])
    if description and description.startswith(f"[{option}]"):
        return description
    # A name such as CLICK says enough without the sentence that explains it.
    if not description or (len(description) > 40 and str(option).isupper()):
        return str(option)
    return f"{option}: {description}"


def state_line(item: object) -> str:
    if not isinstance(item, dict) or not item.keys() >= {"index", "role", "name"}:
        return describe(item) or ""
    rest = (key for key in item if key not in ("index", "role", "name"))
    details = "".join(f", {key}: {describe(item[key])}" for key in rest)
    return f'[{item["index"]}] {item["role"]} "{item["name"]}"{details}'
