"""Checks of labelled System One questions: their options, and where their labels fall."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from operator import attrgetter
from typing import Any

from nevkit.analysis.audit.skew import Skew
from nevkit.core.benchmark import Finding
from nevkit.core.errors import quoted
from nevkit.core.row import Row, Slimmer
from nevkit.systemone.grading import accepted_positions
from nevkit.systemone.reading import reading
from nevkit.systemone.records import part_of

# The positions that a blind engine could favour, given the number of options.
_POSITIONS: Mapping[str, Callable[[int], range]] = {
    "the first option": lambda n: range(1),
    "the second option": lambda n: range(1, 2),
    "the third option": lambda n: range(2, min(n, 3)),
    "the middle option": lambda n: range(n // 2, n // 2 + 1),
    "the last option": lambda n: range(n - 1, n),
    "the first half": lambda n: range(n // 2),
    "the last half": lambda n: range(n - n // 2, n),
}
_NUMBERED = re.compile(r"\[(\d+)\]")
_MAX_CLASSES = 10
_MAX_NAMED = 6


@dataclass(frozen=True, slots=True)
class Question:
    """What the checks need of a question, without its row."""

    id: str
    cluster: str
    private: bool
    type: str
    kind: str
    options: Sequence[str]
    accepted: Sequence[int]
    has_twin: bool
    is_unlisted: bool | None
    """None unless it is a target, and the state lists elements."""

    @property
    def is_open(self) -> bool:
        """Whether it can be answered wrongly."""
        return len(self.accepted) < len(self.options)


def question_findings(rows: Iterable[Row]) -> list[Finding]:
    slim = Slimmer()
    questions = [q for row in rows for q in _labelled(Row(row.request, slim(row.reference)))]
    if not questions:
        return []
    kinds: defaultdict[str, list[Question]] = defaultdict(list)
    for question in questions:
        if question.is_open:
            kinds[question.kind].append(question)
    targets = [q for q in questions if q.is_unlisted is not None]
    unlisted = "point at an element that the state does not list"
    return [
        *(
            [_counted("unlisted_targets", targets, attrgetter("is_unlisted"), unlisted)]
            if targets
            else []
        ),
        _counted(
            "one_option",
            questions,
            lambda question: not question.is_open,
            "offer no wrong option, so they are right for free",
        ),
        _counted(
            "alike_options",
            questions,
            attrgetter("has_twin"),
            "have a wrong option that reads the same as the right one",
        ),
        _skewed("label_position", "position", {k: _by_position(its) for k, its in kinds.items()}),
        _skewed("class_balance", "class", {k: _by_class(its) for k, its in kinds.items()}),
    ]


def _labelled(row: Row) -> Iterator[Question]:
    for name, judged in row.reference.get("questions", {}).items():
        if judged.get("accept"):
            options, accepted = judged.get("options", ("false", "true")), accepted_positions(judged)
            criteria = row.request["questions"][name].get("criteria")
            listed = _listed_elements(row) if judged["kind"] == "target" else set()
            right = {options[position] for position in accepted}
            yield Question(
                row.id,
                str(row.reference.get("cluster", row.id)),
                row.reference["private"],
                judged["type"],
                judged["kind"],
                options,
                accepted,
                judged["type"] != "noul" and _has_twin(options, accepted, criteria),
                all(map(str.isdigit, right)) and not right & listed if listed else None,
            )


def _counted(
    check: str, questions: Sequence[Question], has_fault: Callable[[Question], bool], fault: str
) -> Finding:
    found = list(filter(has_fault, questions))
    kinds = Counter(question.kind for question in found)
    summary = f"{len(found):,} of {len(questions):,} labelled questions {fault}"
    if kinds:
        summary += f" ({', '.join(f'{kind} {n:,}' for kind, n in kinds.most_common(_MAX_NAMED))})"
    figures = {"questions": len(found), "of": len(questions), "by_kind": dict(kinds)}
    ids = list(dict.fromkeys(question.id for question in found))
    return Finding(check, bool(found), f"{summary}.", figures, ids)


def _listed_elements(row: Row) -> set[str]:
    """The numbers of the state's elements, which are objects or lines such as `[4] link`."""
    elements = part_of(row.request, "state", "elements")
    numbers = set()
    for element in elements if isinstance(elements, list) else ():
        if isinstance(element, dict) and "index" in element:
            numbers.add(str(element["index"]))
        elif isinstance(element, str) and (found := _NUMBERED.match(element)):
            numbers.add(found[1])
    return numbers


def _has_twin(options: Sequence[str], accepted: Sequence[int], criteria: Any) -> bool:
    descriptions = criteria.values() if isinstance(criteria, dict) else criteria
    texts = list(map(reading, options, descriptions))
    right = {texts[position] for position in accepted}
    return any(text in right for at, text in enumerate(texts) if at not in accepted)


def _by_position(questions: Sequence[Question]) -> dict[str, Skew]:
    # The levels of a score and the two sides of a noul have a fixed order: they are classes.
    choices = [question for question in questions if question.type == "choice"]
    return {
        name: Skew.of(_lies_in(question, positions(len(question.options))) for question in choices)
        for name, positions in _POSITIONS.items()
        if choices
    }


def _lies_in(question: Question, positions: range) -> tuple[str, bool, float]:
    """Whether an accepted option lies in `positions`, and the chance of that after a shuffle."""
    n, missed = len(question.options), 1.0
    for drawn in range(len(question.accepted)):
        missed *= max(n - len(positions) - drawn, 0) / (n - drawn)
    return question.cluster, any(at in positions for at in question.accepted), 1 - missed


def _by_class(questions: Sequence[Question]) -> dict[str, Skew]:
    """For each option that many questions offer. An element's number is no class."""
    named = [q for q in questions if q.type != "choice" or not all(map(str.isdigit, q.options))]
    # Chosen by how often they are offered: choosing by their labels would bias the test.
    offered = Counter(option for question in named for option in question.options)
    skews = {}
    for number, (option, times) in enumerate(offered.most_common(_MAX_CLASSES), 1):
        if times >= len(named) / 4:
            its = [question for question in named if option in question.options]
            name = quoted(option, 40) if all(map(_may_be_named, its)) else f"class {number}"
            skews[name] = Skew.of(
                (q.cluster, q.options.index(option) in q.accepted, len(q.accepted) / len(q.options))
                for q in its
            )
    return skews


def _may_be_named(question: Question) -> bool:
    return not question.private or question.type != "choice" or question.kind == "operation"


def _skewed(check: str, what: str, kinds: Mapping[str, Mapping[str, Skew]]) -> Finding:
    tried = sum(map(len, kinds.values()))
    figures, faults = {}, []
    for kind, skews in kinds.items():
        if skews:
            guess, skew = max(skews.items(), key=lambda s: (s[1].stands_out(tried), s[1].gain))
            figures[kind] = {what: guess, **asdict(skew), "raised": skew.stands_out(tried)}
            if skew.stands_out(tried):
                faults.append(
                    f"{kind}: {guess} has {skew.share:.0%} of {skew.n:,} labels, where chance "
                    f"gives {skew.chance:.0%}"
                )
    summary = f"No {what} has clearly more labels than chance gives it."
    if faults:
        summary = f"Labels favour a {what}. {'; '.join(faults[:_MAX_NAMED])}."
    return Finding(check, bool(faults), summary, {"by_kind": figures})
