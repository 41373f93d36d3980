"""An item, its planned page and its mistakes, as a person reads them."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from nevkit.benchmarks.web4.answers import Answer
from nevkit.benchmarks.web4.judging import PageVerdict
from nevkit.benchmarks.web4.manifests import (
    COMPONENT,
    LEVELS,
    PROMINENCE,
    REGION,
    RELEVANCE,
    SALIENCE,
    Value,
)
from nevkit.benchmarks.web4.page import DEFAULT, ENGINE, REGIONS, RULE, Page, Placement
from nevkit.core.row import Row
from nevkit.core.views import Block, Drawing, Mistake, Part, Table, Text
from nevkit.systemone.records import describe, part_of
from nevkit.systemone.why import odds

Label = Mapping[str, Any]
_WHO = {ENGINE: "the engine", RULE: "the rules", DEFAULT: "the default"}
_LONE = (
    "One item is too few to fit thresholds on, so this page takes every valid answer. The scored "
    "page may differ: see `report`."
)
_INVARIANTS = {
    "present": "{source} is on the page",
    "absent": "{source} is not on the page",
    "hero": "the hero is {sources}",
    "component": "{source} is shown as {in}",
    "region": "{source} is in {in}",
    "above": "{source} is above {below}",
}
_RESTS_ON = {
    "absent": (RELEVANCE,),
    "hero": (REGION, PROMINENCE),
    "component": (COMPONENT,),
    "region": (REGION,),
    "above": (REGION, PROMINENCE),
}


def view_item(row: Row, verdict: PageVerdict | None) -> list[Part]:
    reference, columns = row.reference, row.columns
    facts = {"Site": columns["site"], "Situation": columns["situation"], "Asks": columns["intent"]}
    parts: list[Part] = [Table("", (), [(name, str(fact)) for name, fact in facts.items() if fact])]
    if verdict is not None and verdict.lone:
        verdict = _ungated(verdict)
        parts.append(Text("", _LONE))
    if verdict is not None:
        parts.append(_drawing(verdict.page))
        if left_out := [f"{p.source}: {_why_left_out(p)}" for p in verdict.page.excluded]:
            parts.append(Text("Left out", "\n".join(left_out)))
    if reference["labels"]:
        header = ("label", "accepts", "answer", "decided by", "on the page", "verdict")
        lines = [_label_line(label, verdict) for label in reference["labels"]]
        parts.append(Table("Labels", header[: len(lines[0])], lines))
    if reference["invariants"]:
        lines = [
            [_invariant(check)]
            + (["kept" if verdict.page.keeps(check) else "broken"] if verdict else [])
            for check in reference["invariants"]
        ]
        parts.append(Table("Invariants", ("invariant", "verdict")[: len(lines[0])], lines))
    if verdict is None:
        about = (part_of(q, "instructions", "source") for q in row.request["questions"].values())
        sources = {str(part_of(s, "id")): describe(part_of(s, "what")) or "" for s in about if s}
        parts.append(Table("Sources asked about", (), list(sources.items())))
    return parts


def item_mistakes(row: Row, verdict: PageVerdict) -> list[Mistake]:
    """Wrong answers, labels that the page misses, and broken invariants."""
    site, page = verdict.item.site, verdict.page
    visitor = "\n".join(
        str(row.columns[key]) for key in ("situation", "intent") if row.columns[key]
    )
    mistakes = []
    for label in row.reference["labels"]:
        answer = verdict.item.first.get(label["questionId"])
        if page.meets(label) and (answer is None or answer.outcome in label["accept"]):
            continue
        question = part_of(
            row.request, "questions", label["questionId"], "instructions", "question"
        )
        mistakes.append(
            Mistake(
                kind=label["kind"],
                site=site,
                asked=f"{label['source']}: {question or label['kind']}\n{visitor}",
                chosen=_answer(label, answer),
                right=_accepted(label),
                why="; ".join(_causes(label, answer, verdict)),
            )
        )
    laid_out = ", ".join(f"{b.source} ({b.region}, {b.component})" for b in page.blocks.values())
    return mistakes + [
        Mistake(
            kind="invariant",
            site=site,
            asked=visitor,
            chosen=laid_out or "an empty page",
            right=_invariant(check),
            why="; ".join(_breach(check, page)),
        )
        for check in row.reference["invariants"]
        if not page.keeps(check)
    ]


def _ungated(verdict: PageVerdict) -> PageVerdict:
    answers = verdict.item.first
    deciders = {n: DEFAULT if answers[n].outcome is None else ENGINE for n in verdict.deciders}
    return replace(verdict, page=verdict.engine_page, deciders=deciders)


def _drawing(page: Page) -> Drawing:
    return Drawing(
        "Planned page",
        [
            (region, [_block(block) for block in page.blocks.values() if block.region == region])
            for region in REGIONS
        ],
    )


def _block(block: Placement) -> Block:
    kinds: dict[str, list[str]] = {}
    for kind, decision in block.decisions.items():
        kinds.setdefault(decision.by, []).append(kind.partition(".")[2])
    details = [
        f"{block.component}, salience {block.salience:.3g}, prominence {block.prominence:.3g}",
        *(f"{by}: {', '.join(its)}" for by, its in kinds.items()),
        *block.adjustments,
    ]
    # Who put it on the page; the detail says who decided the rest.
    by = RULE if "must-include" in block.adjustments else block.decisions[RELEVANCE].by
    return Block(block.source, "; ".join(details), by)


def _why_left_out(placement: Placement) -> str:
    if not placement.decisions:
        return "the site excludes it in this situation"
    if "capacity" in placement.adjustments:
        return "the page is full"
    relevance, salience = placement.decisions[RELEVANCE], placement.decisions[SALIENCE]
    if not relevance.value:
        return f"not relevant, by {_WHO[relevance.by]}"
    return f"salience {salience.value:.3g} is too low, by {_WHO[salience.by]}"


def _label_line(label: Label, verdict: PageVerdict | None) -> list[str]:
    line = [f"{label['kind']}:{label['source']}", _accepted(label)]
    if verdict is None:
        return line
    return [
        *line,
        _answer(label, verdict.item.first.get(label["questionId"])),
        verdict.deciders.get(label["questionId"], RULE),
        _value(label, verdict.page.outcome(label["kind"], label["source"])),
        "met" if verdict.page.meets(label) else "unmet",
    ]


def _causes(label: Label, answer: Answer | None, verdict: PageVerdict) -> Iterator[str]:
    page, source = verdict.page, label["source"]
    if answer is not None:
        if answer.fault:
            yield answer.fault
        elif answer.outcome in label["accept"]:
            yield "the answer was right"
        else:
            graded = (its for its in verdict.questions if its.name == label["questionId"])
            yield from filter(None, map(odds, graded))
        by = verdict.deciders[label["questionId"]]
        fit = verdict.fits[verdict.item.group(label["kind"])]
        if by == DEFAULT and answer.outcome is not None:
            yield f"its confidence, {answer.confidence!r}, is below the threshold {fit.threshold}"
        elif by == RULE and fit.threshold is None:
            yield f"its group is {'uncalibrated' if fit.fitted else 'too small for a threshold'}"
        yield f"{_WHO[by]} decided"
    if source in page.blocks:
        yield from page.blocks[source].adjustments
    yield from (f"left out: {_why_left_out(p)}" for p in page.excluded if p.source == source)
    if page.meets(label):
        yield "the page still meets the label"
    elif source in page.blocks and label["kind"] != RELEVANCE:
        yield f"the page has {_value(label, page.outcome(label['kind'], source))}"


def _breach(check: Mapping[str, Any], page: Page) -> Iterator[str]:
    """Who decided the fate of each source that a broken invariant names."""
    named = [check.get("source"), check.get("below"), *check.get("sources", ())]
    yield from (
        f"{p.source} is left out: {_why_left_out(p)}" for p in page.excluded if p.source in named
    )
    kinds = _RESTS_ON.get(check["type"], ())
    for block in (block for block in page.blocks.values() if block.source in named):
        decided = [
            f"{_WHO[decision.by]} decided the {kind.partition('.')[2]} of {block.source}"
            for kind, decision in block.decisions.items()
            if kind in kinds
        ]
        yield from decided
        yield from (f"{block.source}: {adjustment}" for adjustment in block.adjustments)


def _answer(label: Label, answer: Answer | None) -> str:
    if answer is None:
        return "(not asked)"
    if answer.outcome is None:
        return "(invalid)" if answer.fault else "(missing)"
    return f"{_value(label, answer.outcome)} (confidence {answer.confidence:.2f})"


def _accepted(label: Label) -> str:
    return " or ".join(_value(label, value) for value in label["accept"])


def _value(label: Label, value: Value) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if value is None:
        return "(left out)"
    names = {level: name for name, level in LEVELS.items()} if label["kind"] == SALIENCE else {}
    return str(names.get(value, value))


def _invariant(check: Mapping[str, Any]) -> str:
    if check["type"] not in _INVARIANTS:
        return describe(check) or ""
    fields = {k: " or ".join(map(str, v)) if isinstance(v, list) else v for k, v in check.items()}
    return _INVARIANTS[check["type"]].format_map(fields)
