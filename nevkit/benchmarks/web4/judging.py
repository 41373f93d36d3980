"""From answers to verdicts: fit each site's thresholds, then build and check each item's page."""

from collections import Counter, defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

from nevkit.benchmarks.web4.answers import MISSING, Answer, invalid, read_answer
from nevkit.benchmarks.web4.manifests import SourceRules, apply_rules
from nevkit.benchmarks.web4.page import DEFAULT, ENGINE, RULE, Decision, Page, plan_page
from nevkit.benchmarks.web4.repeats import Repeat, Repeats, read_repeats
from nevkit.benchmarks.web4.thresholds import Fit, Observation, fit_threshold
from nevkit.core import faults as causes
from nevkit.core.errors import quoted
from nevkit.core.faults import Fault
from nevkit.core.row import Reference
from nevkit.core.verdict import Count, Graded, Verdict
from nevkit.systemone.answers import MalformedError
from nevkit.systemone.grading import grade, unasked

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
class ItemAnswers:
    """One item's answers, read and compared with its labels."""

    reference: Reference
    first: Mapping[str, Answer]
    """Repeat 0, from which the page is built."""
    repeats: int
    repeats_given: int
    missing: int
    invalid: int
    rejected: Container[tuple[int, str]]
    """The invalid answers by repeat and question, also of repeats that are not scored."""
    problem: str | None
    faults: Sequence[Fault]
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
    item: ItemAnswers
    fits: Mapping[str, Fit]
    """The site's, by group."""
    page: Page
    engine_page: Page
    """From every valid answer, with no threshold and no fall-back to the rules."""
    deciders: Mapping[str, str]
    """Who gave the value of each labelled question."""
    lone: bool
    """No other item of its site was judged with it, so its thresholds mean nothing."""

    def rejected_answers(self) -> Container[tuple[int, str]]:
        return self.item.rejected

    def choices(self) -> dict[str, Any]:
        return {name: answer.outcome for name, answer in self.item.first.items()}

    def outcome(self) -> dict[str, Any]:
        counts = self.counts
        return {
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


def page_verdicts(verdicts: Sequence[Verdict]) -> Sequence[PageVerdict]:
    return cast(Sequence[PageVerdict], verdicts)


def judge_items(
    references: Sequence[Reference], predictions: Sequence[Any], meta: Mapping[str, Any]
) -> list[PageVerdict]:
    rows = read_repeats(references, predictions)
    repeats = min(max(map(len, rows), default=0), int(meta.get("repeats", MAX_REPEATS))) or 1
    items = [_read_item(*pair, repeats) for pair in zip(references, rows, strict=True)]
    fits = {
        site: {group: _fit(tally, repeats) for group, tally in groups.items()}
        for site, groups in site_tallies(items).items()
    }
    by_rules = meta.get("engine") == RULES_ENGINE
    sizes = Counter([item.site for item in items])
    return [_verdict(s, fits[s.site], by_rules, lone=sizes[s.site] == 1) for s in items]


def site_tallies(items: Sequence[ItemAnswers]) -> dict[str, dict[str, Tally]]:
    """By site and group. Upstream's order is kept, as it decides the last bit of a sum."""
    sites: dict[str, dict[str, Tally]] = {}
    for item in sorted(items, key=lambda item: item.reference["order"]):
        groups = sites.setdefault(item.site, defaultdict(Tally))
        for kind, tally in item.tallies.items():
            groups[item.group(kind)].add(tally)
    return {site: dict(sorted(groups.items())) for site, groups in sites.items()}


def _fit(tally: Tally, repeats: int) -> Fit:
    flip_rate = tally.flips / tally.questions if repeats > 1 and tally.questions else None
    return fit_threshold(tally.observations, flip_rate)


def _read_item(reference: Reference, given: Repeats, repeats: int) -> ItemAnswers:
    questions = reference["questions"]
    read = [_read(questions, given[n] if n < len(given) else {}) for n in range(repeats)]
    every = enumerate([*read, *(_read(questions, surplus) for surplus in given[repeats:])])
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
    found = [f for its in given[:repeats] if isinstance(its, dict) for f in unasked(its, questions)]
    found += given.faults
    if len(unanswered) - len(faults) < repeats * len(questions):
        found += [Fault(causes.MISSING, name) for name, fault in unanswered if fault is None]
    if len(given) > repeats:
        found.append(Fault(causes.SURPLUS, f"more repeats than the {repeats} that were scored"))
    return ItemAnswers(
        reference,
        first=read[0],
        repeats=repeats,
        repeats_given=len(given),
        missing=len(unanswered) - len(faults),
        invalid=len(faults),
        rejected={(n, name) for n, its in every for name, answer in its.items() if answer.fault},
        problem=problem,
        faults=found,
        tallies=dict(tallies),
    )


def _read(questions: Mapping[str, Any], repeat: Repeat) -> dict[str, Answer]:
    if isinstance(repeat, MalformedError):
        return dict.fromkeys(questions, invalid(str(repeat)))
    return {name: read_answer(question, repeat.get(name)) for name, question in questions.items()}


def _verdict(
    item: ItemAnswers, fits: Mapping[str, Fit], by_rules: bool, *, lone: bool
) -> PageVerdict:
    reference = item.reference
    thresholds = {kind: fits[item.group(kind)].threshold for kind in item.tallies}

    def gated(source: SourceRules, kind: str) -> Decision:
        answer, threshold = item.first[f"{kind}:{source.id}"], thresholds[kind]
        if by_rules or (threshold is None and answer.outcome is not None):
            return Decision(source.rules[kind], RULE)
        if threshold is None or answer.outcome is None or answer.confidence < threshold:
            return Decision(source.defaults[kind], DEFAULT)
        return Decision(answer.value, ENGINE)

    def alone(source: SourceRules, kind: str) -> Decision:
        answer = item.first[f"{kind}:{source.id}"]
        if answer.outcome is None:
            return Decision(source.defaults[kind], DEFAULT)
        return Decision(answer.value, ENGINE)

    situation, manifests = reference["situation"], reference["manifests"]
    sources = apply_rules(manifests, situation)
    page = plan_page(sources, situation, manifests["light"], gated)
    engine_page = plan_page(sources, situation, manifests["light"], alone)
    by_id, deciders = {source.id: source for source in sources}, {}
    for label in reference["labels"]:
        tally = item.tallies[label["kind"]]
        tally.met += page.meets(label)
        tally.met_by_engine_alone += engine_page.meets(label)
        if label["questionId"] is not None:
            deciders[label["questionId"]] = gated(by_id[label["source"]], label["kind"]).by
    questions, faults = _graded(item)
    return PageVerdict(
        id=reference["id"],
        cluster=reference["cluster"],
        answered=item.missing < item.total,
        problem=item.problem,
        counts=_counts(item, page, engine_page, deciders),
        questions=questions,
        faults=[*item.faults, *faults],
        item=item,
        fits=fits,
        page=page,
        engine_page=engine_page,
        deciders=deciders,
        lone=lone,
    )


def _counts(
    item: ItemAnswers, page: Page, engine_page: Page, deciders: Mapping[str, str]
) -> dict[str, Count]:
    whole, invariants = Tally(), item.reference["invariants"]
    for tally in item.tallies.values():
        whole.add(tally)
    asked = [label["questionId"] for label in item.reference["labels"] if label["questionId"]]
    return {
        "decision_accuracy": (whole.met, whole.labels),
        "raw_accuracy": (whole.right, whole.raw_samples),
        "invariant_pass_rate": (sum(map(page.keeps, invariants)), len(invariants)),
        "engine_share": (sum(deciders[name] == ENGINE for name in asked), len(asked)),
        "engine_only_decision_accuracy": (whole.met_by_engine_alone, whole.labels),
        "engine_only_invariant_pass_rate": (
            sum(map(engine_page.keeps, invariants)),
            len(invariants),
        ),
    }


def _graded(item: ItemAnswers) -> tuple[tuple[Graded, ...], list[Fault]]:
    """Repeat 0's labelled answers with the general confidence, and upstream's right and wrong."""
    labelled = {name: q for name, q in item.reference["questions"].items() if "accept" in q}
    valid = {
        name: {question["type"]: answer.given, "probabilities": answer.weights}
        for name, question in labelled.items()
        if (answer := item.first[name]).outcome is not None
    }
    grades, graded = grade({"questions": labelled, "half_is_true": True}, valid), []
    for question in grades.questions:
        answer = item.first[question.name]
        status = "missing" if answer is MISSING else "invalid" if answer.fault else "valid"
        if (status, answer.outcome) != (question.status, question.chosen):
            correct = answer.outcome in question.accept
            question = question._replace(status=status, chosen=answer.outcome, correct=correct)
        graded.append(question)
    return tuple(graded), [f for f in grades.faults if f.cause is causes.NO_DISTRIBUTION]
