"""Checks of web4-bench itself, made by scoring engines whose worth is known."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from nevkit.benchmarks.web4.challenge import bar, measured_conditions
from nevkit.benchmarks.web4.judging import PageVerdict, judge_items, site_tallies
from nevkit.benchmarks.web4.manifests import RELEVANCE
from nevkit.benchmarks.web4.rules import RULES
from nevkit.benchmarks.web4.summary import has_bar, page_figures
from nevkit.benchmarks.web4.thresholds import MIN_OBSERVATIONS
from nevkit.core.benchmark import Finding
from nevkit.core.row import Row
from nevkit.core.task import Figures
from nevkit.render.numbers import percent
from nevkit.systemone.baselines import answer_randomly
from nevkit.systemone.grading import accepted_positions
from nevkit.systemone.protocol import build_answer, options_of
from nevkit.systemone.records import describe, part_of

Engine = Callable[[Row], Any]
Odds = tuple[float, float]
"""The probability of the chosen option, and of the others together."""
SURE = (1.0, 0.0)
# A noul of 0.95 has the confidence 0.8999999999999999, and a threshold fitted on that is 0.9.
NEARLY_SURE = (0.95, 0.05)
GIVEN_AWAY = 0.95


def audit_rows(rows: Sequence[Row]) -> Iterator[Finding]:
    test = [row for row in rows if row.reference["split"] == "test"]
    if any(row.reference["labels"] for row in test):
        wrong, perfect = _judged(test, _always_wrong), _judged(test, _perfect(SURE))
        yield _useless_engines(test, wrong, page_figures(perfect))
        yield _rounding(test, page_figures(wrong), page_figures(perfect))
    yield _unreached(_judged(rows, RULES))
    yield _audience(test)


def _useless_engines(
    test: Sequence[Row], wrong: Sequence[PageVerdict], perfect: Figures
) -> Finding:
    scores = {
        "always_wrong": page_figures(wrong),
        "uniform": page_figures(_judged(test, _uniform)),
        "random": page_figures(_judged(test, lambda row: answer_randomly(row.request))),
    }
    top = min(perfect["decision_accuracy"], bar()["decision_accuracy"])
    at_top = [name for name, figures in scores.items() if figures["decision_accuracy"] >= top]
    meeting = [
        name
        for name, figures in scores.items()
        if has_bar(wrong) and all(condition.met for condition in measured_conditions(figures))
    ]
    listed = ", ".join(
        f"{_said(name)} {percent(figures['decision_accuracy'])} "
        f"(raw {percent(figures['raw_accuracy'])})"
        for name, figures in scores.items()
    )
    summary = (
        f"Where answers cannot be calibrated, the rules decide. Test decision accuracy: {listed}."
    )
    if meeting:
        summary += f" These meet the challenge: {', '.join(map(_said, meeting))}."
    figures = {
        f"{name}_{rate}": figures[rate]
        for name, figures in scores.items()
        for rate in ("decision_accuracy", "raw_accuracy", "invariant_pass_rate")
    }
    return Finding(
        "useless_engine", bool(at_top), summary, figures | {"meet_the_challenge": meeting}
    )


def _rounding(test: Sequence[Row], wrong: Figures, perfect: Figures) -> Finding:
    verdicts = _judged(test, _perfect(NEARLY_SURE))
    figures = page_figures(verdicts)
    found, sure, floor = (f["decision_accuracy"] for f in (figures, perfect, wrong))
    # The scorer rounds on any data. It is a fault where it puts a right engine below a wrong one.
    raised = found < min(sure, floor)
    return Finding(
        "threshold_rounding",
        raised,
        f"An engine that is always right has a test decision accuracy of {percent(sure)} if it "
        f"is certain, and {percent(found)} if it is {NEARLY_SURE[0]:.0%} sure: a threshold can be "
        f"rounded up past the confidence that set it. One always wrong has {percent(floor)}.",
        {
            "raw_accuracy": figures["raw_accuracy"],
            "decision_accuracy": found,
            "decision_accuracy_when_certain": sure,
        },
        [v.id for v in verdicts if raised and len(set(v.counts["decision_accuracy"])) > 1],
    )


def _unreached(verdicts: Sequence[PageVerdict]) -> Finding:
    """Groups with too few labels for a threshold, whatever the engine answers."""
    tallies = {
        f"{site}:{group}": tally
        for site, groups in site_tallies([verdict.item for verdict in verdicts]).items()
        for group, tally in groups.items()
        if tally.questions
    }
    unfitted = [name for name, tally in tallies.items() if tally.raw_samples < MIN_OBSERVATIONS]
    questions = Counter[bool]()
    for name, tally in tallies.items():
        questions[name in unfitted] += tally.questions
    summary = (
        f"{len(unfitted)} of {len(tallies)} groups have fewer than {MIN_OBSERVATIONS} labels, so "
        f"the rules decide them in a run of one repeat: {questions[True]:,} of "
        f"{questions.total():,} answers cannot reach the page."
    )
    if unfitted:
        summary += " They must still be valid, or the defaults take the rules' place."
    return Finding(
        "answers_never_used",
        bool(unfitted),
        summary,
        {
            "unfitted_groups": unfitted,
            "groups": len(tallies),
            "questions_never_used": questions[True],
            "questions": questions.total(),
        },
    )


def _audience(test: Sequence[Row]) -> Finding:
    """Whether matching words in the request, with no model, gives the relevance labels."""
    labelled = [
        (row, name, question)
        for row in test
        for name, question in row.reference["questions"].items()
        if "accept" in question
    ]
    guesses = [
        (_in_audience(row, name), question["accept"])
        for row, name, question in labelled
        if question["kind"] == RELEVANCE
    ]
    right = sum(guess in accept for guess, accept in guesses)
    # Where a plain yes does as well, the fault is the class balance.
    yes = sum(True in accept for _, accept in guesses)
    return Finding(
        "audience_gives_relevance",
        right > yes and right >= GIVEN_AWAY * len(guesses),
        "Saying yes unless the source's `audience` sentence names a bucket without the visitor's "
        f"label gets {right:,} of the {len(guesses):,} relevance labels of test; always yes gets "
        f"{yes:,}. Test has {len(labelled):,} labelled questions in all.",
        {"right": right, "always_yes": yes, "of": len(guesses), "labelled": len(labelled)},
    )


def _in_audience(row: Row, name: str) -> bool:
    sentence = part_of(row.request, "questions", name, "instructions", "source", "audience")
    words = set(re.findall(r"[\w-]+", describe(sentence) or ""))
    return all(str(label) in words for key, label in row.request["state"].items() if key in words)


def _judged(rows: Sequence[Row], engine: Engine) -> list[PageVerdict]:
    return judge_items([row.reference for row in rows], list(map(engine, rows)), {})


def _uniform(row: Row) -> dict[str, Any]:
    sizes = ((name, q, len(options_of(q))) for name, q in row.request["questions"].items())
    return {name: build_answer(question, [1 / n] * n) for name, question, n in sizes}


def _always_wrong(row: Row) -> dict[str, Any]:
    def wrong(accepted: list[int], n: int) -> int:
        return next((position for position in range(n) if position not in accepted), 0)

    return _on_labels(row, wrong, SURE)


def _perfect(odds: Odds) -> Engine:
    return lambda row: _on_labels(row, lambda accepted, _: accepted[0], odds)


def _on_labels(row: Row, pick: Callable[[list[int], int], int], odds: Odds) -> dict[str, Any]:
    """The rules' answers, with `pick`'s in their place wherever there is a label."""
    answers: dict[str, Any] = RULES(row)
    judged: Mapping[str, Any] = row.reference["questions"]
    for name, question in row.request["questions"].items():
        if "accept" in judged[name]:
            n = len(options_of(question))
            chosen = pick(accepted_positions(judged[name]), n)
            weights = [odds[0] if other == chosen else odds[1] / (n - 1) for other in range(n)]
            answers[name] = build_answer(question, weights)
    return answers


def _said(name: str) -> str:
    return name.replace("_", " ")
