"""From answers to verdicts: fit each site's thresholds, then build and check each item's page."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from nevkit.errors import quoted
from nevkit.rows import Reference
from nevkit.systemone.answers import MalformedError
from nevkit.systemone.grading import grade
from nevkit.verdicts import Count, Graded, Verdict
from nevkit.web4.answers import MISSING, Answer, invalid, read_answer
from nevkit.web4.manifests import SourceRules, apply_rules
from nevkit.web4.page import DEFAULT, ENGINE, RULE, Decision, Page, plan_page
from nevkit.web4.repeats import Repeat, read_repeats
from nevkit.web4.thresholds import Fit, Observation, fit_threshold

MAX_REPEATS = 3
RULES_ENGINE = "rules"


@dataclass(slots=True)
class Tally:
    """What items add to one group: a kind of question in one language, on one site."""

    questions: int = 0
    flips: int = 0
    raw_samples: int = 0
    observations: list[Observation] = field(default_factory=list)
    labels: int = 0
    met: int = 0
    met_by_engine_alone: int = 0

    @property
    def right(self) -> int:
        return sum([observation.right for observation in self.observations])

    def add(self, other: "Tally") -> None:
        self.questions += other.questions
        self.flips += other.flips
        self.raw_samples += other.raw_samples
        self.observations += other.observations
        self.labels += other.labels
        self.met += other.met
        self.met_by_engine_alone += other.met_by_engine_alone


@dataclass(frozen=True, slots=True)
class Sheet:
    """One item's answers, read and compared with its labels."""

    reference: Reference
    first: Mapping[str, Answer]
    """Repeat 0, from which the page is built."""
    repeats: int
    repeats_given: int
    missing: int
    invalid: int
    problem: str | None
    stray: bool
    """It answers questions that the item does not ask."""
    tallies: Mapping[str, Tally]
    """By kind."""

    @property
    def site(self) -> str:
        return str(self.reference["columns"]["site"])

    @property
    def total(self) -> int:
        return self.repeats * len(self.first)

    def group(self, kind: str) -> str:
        return f"{kind}|{self.reference['columns']['language']}"


@dataclass(frozen=True, slots=True)
class PageVerdict(Verdict):
    sheet: Sheet
    fits: Mapping[str, Fit]
    """The site's, by group."""
    page: Page
    engine_page: Page
    """From every valid answer, with no threshold and no fall-back to the rules."""
    deciders: Mapping[str, str]
    """Who gave the value of each labelled question."""
    lone: bool
    """No other item of its site was judged with it, so its thresholds mean nothing."""

    def line(self) -> dict[str, Any]:
        counts = self.counts
        return Verdict.line(self) | {
            "labels_met": counts["decision_accuracy"][0],
            "labels": counts["decision_accuracy"][1],
            "answers_right": counts["raw_accuracy"][0],
            "labelled_answers": counts["raw_accuracy"][1],
            "invariants_kept": counts["invariant_pass_rate"][0],
            "invariants": counts["invariant_pass_rate"][1],
            "decided_by_engine": counts["engine_share"][0],
            "labels_met_engine_only": counts["engine_only_decision_accuracy"][0],
            "page": [f"{block.region}: {source}" for source, block in self.page.blocks.items()],
        }


def judge_items(
    references: Sequence[Reference], predictions: Sequence[Any], meta: Mapping[str, Any]
) -> list[PageVerdict]:
    rows = read_repeats(references, predictions)
    repeats = min(max(map(len, rows), default=0), int(meta.get("repeats", MAX_REPEATS))) or 1
    sheets = [
        _sheet(reference, row, repeats) for reference, row in zip(references, rows, strict=True)
    ]
    fits = {
        site: {group: _fit(tally, repeats) for group, tally in groups.items()}
        for site, groups in site_tallies(sheets).items()
    }
    by_rules = meta.get("engine") == RULES_ENGINE
    sizes = Counter([sheet.site for sheet in sheets])
    return [_verdict(s, fits[s.site], by_rules, lone=sizes[s.site] == 1) for s in sheets]


def site_tallies(sheets: Sequence[Sheet]) -> dict[str, dict[str, Tally]]:
    """By site and group. Upstream's order is kept, as it decides the last bit of a sum."""
    sites: dict[str, dict[str, Tally]] = {}
    for sheet in sorted(sheets, key=lambda sheet: sheet.reference["order"]):
        groups = sites.setdefault(sheet.site, defaultdict(Tally))
        for kind, tally in sheet.tallies.items():
            groups[sheet.group(kind)].add(tally)
    return {site: dict(sorted(groups.items())) for site, groups in sites.items()}


def _fit(tally: Tally, repeats: int) -> Fit:
    flip_rate = tally.flips / tally.questions if repeats > 1 and tally.questions else None
    return fit_threshold(tally.observations, flip_rate)


def _sheet(reference: Reference, given: Sequence[Repeat], repeats: int) -> Sheet:
    questions = reference["questions"]
    read = [_read(questions, given[n] if n < len(given) else {}) for n in range(repeats)]
    tallies: dict[str, Tally] = defaultdict(Tally)
    for question, *answers in zip(questions.values(), *(r.values() for r in read), strict=True):
        tally = tallies[question["kind"]]
        tally.questions += 1
        for answer in answers:
            if answer.outcome != answers[0].outcome:
                tally.flips += 1
                break
    for label in reference["labels"]:
        tally = tallies[label["kind"]]
        tally.labels += 1
        if label["questionId"] is not None:
            tally.raw_samples += repeats
            tally.observations += [
                Observation(answer.confidence, answer.outcome in label["accept"])
                for answer in (repeat[label["questionId"]] for repeat in read)
                if answer.outcome is not None
            ]
    unanswered = [(name, a.fault) for r in read for name, a in r.items() if a.outcome is None]
    faults = [(name, fault) for name, fault in unanswered if fault is not None]
    problem = next((str(r) for r in given[:repeats] if isinstance(r, MalformedError)), None)
    if faults and problem is None:
        problem = f"answer {quoted(faults[0][0])}: {faults[0][1]}"
    first = given[0] if given and isinstance(given[0], dict) else {}
    return Sheet(
        reference,
        first=read[0],
        repeats=repeats,
        repeats_given=len(given),
        missing=len(unanswered) - len(faults),
        invalid=len(faults),
        problem=problem,
        stray=any(first[name] is not None for name in first.keys() - questions.keys()),
        tallies=dict(tallies),
    )


def _read(questions: Mapping[str, Any], repeat: Repeat) -> dict[str, Answer]:
    if isinstance(repeat, MalformedError):
        return dict.fromkeys(questions, invalid(str(repeat)))
    return {name: read_answer(question, repeat.get(name)) for name, question in questions.items()}


def _verdict(sheet: Sheet, fits: Mapping[str, Fit], by_rules: bool, *, lone: bool) -> PageVerdict:
    reference = sheet.reference
    thresholds = {kind: fits[sheet.group(kind)].threshold for kind in sheet.tallies}

    def gated(source: SourceRules, kind: str) -> Decision:
        answer, threshold = sheet.first[f"{kind}:{source.id}"], thresholds[kind]
        if by_rules or (threshold is None and answer.outcome is not None):
            return Decision(source.rules[kind], RULE)
        if threshold is None or answer.outcome is None or answer.confidence < threshold:
            return Decision(source.defaults[kind], DEFAULT)
        return Decision(answer.value, ENGINE)

    def alone(source: SourceRules, kind: str) -> Decision:
        answer = sheet.first[f"{kind}:{source.id}"]
        if answer.outcome is None:
            return Decision(source.defaults[kind], DEFAULT)
        return Decision(answer.value, ENGINE)

    situation, manifests = reference["situation"], reference["manifests"]
    sources = apply_rules(manifests, situation)
    page = plan_page(sources, situation, manifests["light"], gated)
    engine_page = plan_page(sources, situation, manifests["light"], alone)
    by_id, deciders = {source.id: source for source in sources}, {}
    for label in reference["labels"]:
        tally = sheet.tallies[label["kind"]]
        tally.met += page.meets(label)
        tally.met_by_engine_alone += engine_page.meets(label)
        if label["questionId"] is not None:
            deciders[label["questionId"]] = gated(by_id[label["source"]], label["kind"]).by
    return PageVerdict(
        id=reference["id"],
        cluster=reference["cluster"],
        answered=sheet.missing < sheet.total,
        problem=sheet.problem,
        counts=_counts(sheet, page, engine_page, deciders),
        questions=_graded(sheet),
        sheet=sheet,
        fits=fits,
        page=page,
        engine_page=engine_page,
        deciders=deciders,
        lone=lone,
    )


def _counts(
    sheet: Sheet, page: Page, engine_page: Page, deciders: Mapping[str, str]
) -> dict[str, Count]:
    item, invariants = Tally(), sheet.reference["invariants"]
    for tally in sheet.tallies.values():
        item.add(tally)
    asked = [label["questionId"] for label in sheet.reference["labels"] if label["questionId"]]
    return {
        "decision_accuracy": (item.met, item.labels),
        "raw_accuracy": (item.right, item.raw_samples),
        "invariant_pass_rate": (sum(map(page.keeps, invariants)), len(invariants)),
        "engine_share": (sum(deciders[name] == ENGINE for name in asked), len(asked)),
        "engine_only_decision_accuracy": (item.met_by_engine_alone, item.labels),
        "engine_only_invariant_pass_rate": (
            sum(map(engine_page.keeps, invariants)),
            len(invariants),
        ),
    }


def _graded(sheet: Sheet) -> tuple[Graded, ...]:
    """Repeat 0's labelled answers with the general confidence, and upstream's right and wrong."""
    labelled = {name: q for name, q in sheet.reference["questions"].items() if "accept" in q}
    valid = {
        name: {question["type"]: answer.given, "probabilities": answer.weights}
        for name, question in labelled.items()
        if (answer := sheet.first[name]).outcome is not None
    }
    graded = []
    for question in grade({"questions": labelled, "half_is_true": True}, valid).questions:
        answer = sheet.first[question.name]
        status = "missing" if answer is MISSING else "invalid" if answer.fault else "valid"
        if (status, answer.outcome) != (question.status, question.chosen):
            correct = answer.outcome in question.accept
            question = question._replace(status=status, chosen=answer.outcome, correct=correct)
        graded.append(question)
    return tuple(graded)
