"""Is one run better than another, or than a published row?"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from nevkit.analysis.gates.regression import gate_failures
from nevkit.analysis.published import is_part, mismatches, published_interval, published_rows
from nevkit.core import registry
from nevkit.core.benchmark import LeaderboardRow
from nevkit.core.errors import BenchError, quoted, some
from nevkit.core.info import Metric
from nevkit.core.row import Reference
from nevkit.core.verdict import Verdict
from nevkit.core.views import Part, Table, Text
from nevkit.render.numbers import percent
from nevkit.render.shown import ShownDict
from nevkit.scoring.result import Result
from nevkit.scoring.score import Scorable, Scoring, as_scorable, new_warnings, score
from nevkit.scoring.statistics.differences import Difference, paired, unpaired
from nevkit.scoring.statistics.intervals import ALPHA
from nevkit.scoring.tables import title

PUBLISHED = "published:"
_ALIKE = "not distinguishable"


def _parts(values: Mapping[str, Any], heading: str) -> list[Part]:
    header = ("figure", "A", "B", "A − B", "95% interval", "p", "won", "lost")
    lines = [
        (
            name,
            percent(line["a"]),
            percent(line["b"]),
            f"{line['difference'] * 100:+.1f}",
            " to ".join(f"{end * 100:+.1f}" for end in line["difference_ci"]),
            f"{line['p_value']:.2g}",
            *("" if line[key] is None else f"{line[key]:,}" for key in ("won", "lost")),
        )
        for name, line in values["figures"].items()
    ]
    names = Text(heading, f"A: {values['name_a']}\nB: {values['name_b']}")
    return [names, Table("", header, lines), Text("", values["sentence"])]


def as_rival(given: object) -> Scorable | str:
    """Text is the id of a published row."""
    if isinstance(given, str) and given.startswith(PUBLISHED):
        return given.removeprefix(PUBLISHED)
    return as_scorable(given)


def compare(
    a: Scorable, b: Scorable | str, scoring: Scoring, figure: str | None, margin: float = 0
) -> ShownDict:
    """`margin` is the drop, in points, that `gate_failures` lets pass."""
    notes: list[str] = []
    rival: Result | LeaderboardRow
    if isinstance(b, str):
        rival = row = _published_row(first := score(a, scoring), b)
        differences = _against_published(first, row, notes)
        names, n_rows = (first.name, f"{row.name} (published)"), first.figures["n_rows"]
        told, runs = list(new_warnings(a, first)), {"A": first}
    else:
        # A row that only one of them answers is left out of both.
        scoring = replace(scoring, among_others=True, absent_is_wrong=False)
        first, second = score(a, scoring), score(b, scoring)
        differences, n_rows = _against_run(first, second, notes)
        names, runs, rival = (first.name, second.name), {"A": first, "B": second}, second
        told = _of_each(new_warnings(a, first), new_warnings(b, second))
    if not differences:
        raise BenchError("These rows have no rate in common to compare. Score more rows.")
    figure = figure or next(iter(differences))
    if figure not in differences:
        raise BenchError(
            f"There is no rate {quoted(figure)} to compare. Choose from: {', '.join(differences)}."
        )
    metrics = first.task.info.by_name
    figures = {name: difference_values(found, metrics[name]) for name, found in differences.items()}
    main = figures[figure]
    contrary = _contrary(first, figures, main)
    values = {
        "figure": figure,
        **main,
        "paired": main["won"] is not None,
        "n_rows": n_rows,
        "sentence": _sentence(main, figure, n_rows, contrary),
        "contradicted_by": list(contrary),
        **{
            name: [letter for letter, run in runs.items() if holds(run.figures)]
            for name, holds in first.task.info.flags.items()
        },
        "gate_failures": gate_failures(first, rival, figures, figure, margin),
        "faults": {letter: run.figures["faults"] for letter, run in runs.items()},
        "name_a": names[0],
        "name_b": names[1],
        "figures": figures,
        "data": first.signature.data,
        "warnings": notes,
    }
    return ShownDict(values, _parts(values, title(first.signature)), [*told, *notes])


def _of_each(ours: Sequence[str], theirs: Sequence[str]) -> list[str]:
    """The warnings of both runs. One that only one of them has says which."""
    return [note if note in theirs else f"A: {note}" for note in ours] + [
        f"B: {note}" for note in theirs if note not in ours
    ]


def _against_run(a: Result, b: Result, notes: list[str]) -> tuple[dict[str, Difference], int]:
    ours, theirs = _asked(a), _asked(b)
    common = [id for id in ours if id in theirs]
    _check_alike(a, b, common)
    if len(common) < max(len(ours), len(theirs)):
        notes.append(
            f"A has {len(ours):,} rows and B has {len(theirs):,}. Only the {len(common):,} that "
            "they have in common are compared."
        )
    if a.signature.options.get("requests") != b.signature.options.get("requests"):
        notes.append("A and B were asked different requests, so the gap is also the prompts'.")
    pairs = list(zip(_judged_on(a, common), _judged_on(b, common), strict=True))
    found = {name: paired(pairs, name) for name in a.task.info.rates}
    return {name: difference for name, difference in found.items() if difference}, len(common)


def _asked(result: Result) -> dict[str, Verdict]:
    return {v.id: v for v in result.leading_verdicts() if result.was_asked(v.id)}


def _judged_on(result: Result, ids: Sequence[str]) -> Sequence[Verdict]:
    """A verdict may rest on the other rows, as web4's thresholds do, so both get the same."""
    if len(ids) == len(asked := _asked(result)):
        return [asked[id] for id in ids]
    positions = {reference["id"]: at for at, reference in enumerate(result.references)}
    references = [result.references[positions[id]] for id in ids]
    predictions = [result.predictions[positions[id]] for id in ids]
    return result.task.judge(references, predictions, result.options)


def _check_alike(a: Result, b: Result, common: Sequence[str]) -> None:
    def refuse(what: str, first: object, second: object) -> BenchError:
        return BenchError(
            f"These runs cannot be compared: A has {what} {first}, and B has {second}. Run and "
            "score both in the same way."
        )

    for field in ("benchmark", "protocol", "rule"):
        if (first := getattr(a.signature, field)) != (second := getattr(b.signature, field)):
            raise refuse(field, first, second)
    configs = {a.task.config, b.task.config} - {registry.benchmark(a.task.benchmark).overview}
    if len(configs) > 1:
        raise refuse("config", a.task.config, b.task.config)
    if (signed := a.task.info.signed(a.options)) != (other := b.task.info.signed(b.options)):
        raise refuse("the scoring options", dict(signed), dict(other))
    if not common:
        rows = [f"{r.signature.split} ({r.signature.data} data)" for r in (a, b)]
        raise refuse("no row in common with B; it has rows of", *rows)
    ours, theirs = ({ref["id"]: _data(ref) for ref in result.references} for result in (a, b))
    for id in common:
        if ours[id] != theirs[id]:
            raise refuse("the data", ours[id], theirs[id])
    # A file is scored on today's data, so only its meta line knows what it was asked.
    asked = [result.run.meta.get("source") for result in (a, b)]
    if all(isinstance(sources, list) for sources in asked):
        first, second = ({str(source) for source in sources or ()} for sources in asked)
        if not first & second:
            raise refuse("answers to the data", some(sorted(first)), some(sorted(second)))


def _data(reference: Reference) -> str:
    return f"{reference['source'][:12]} ({reference['data']})"


def _published_row(result: Result, id: str) -> LeaderboardRow:
    rows = published_rows(result.task)
    named = [row for row in rows if row.id == id.lower()]
    if not named:
        known = ", ".join(dict.fromkeys(row.id for row in rows)) or "none"
        raise BenchError(f"{result.task} has no published row {quoted(id)}. It has: {known}.")
    nearest = min(named, key=lambda row: len(list(mismatches(result, row))))
    if reasons := list(mismatches(result, nearest)):
        raise BenchError(
            f"This run cannot be compared with a published row: {'; '.join(reasons)}. Run it as "
            "that row was run, or compare it with another run of yours."
        )
    return nearest


def _against_published(run: Result, row: LeaderboardRow, notes: list[str]) -> dict[str, Difference]:
    if is_part(run, row):
        notes.append("The run covers only a part of the rows.")
    if row.caveat:
        notes.append(f"{row.name}: {row.caveat}")
    found = {}
    for name in run.task.info.rates:
        around = published_interval(row, name)
        if around and run.figures.get(f"{name}_ci"):
            ours = run.figures[name], run.figures[f"{name}_ci"]
            found[name] = unpaired(*ours, row.figures[name], around)
    if run.task.info.brief_rates[0] in found:
        lacking = [n for n in run.task.info.brief_rates if n not in found]
        notes += [
            f"A's {name} is {percent(run.figures[name])}; B's is not published."
            for name in lacking
            if run.figures.get(name) is not None
        ]
    return found


def difference_values(difference: Difference, metric: Metric) -> dict[str, Any]:
    """The difference is A minus B. What is won, and what is better, go by the rate's direction."""
    verdict = "better" if (difference.a > difference.b) == metric.higher_is_better else "worse"
    return {
        "a": difference.a,
        "b": difference.b,
        "difference": difference.a - difference.b,
        "difference_ci": difference.interval,
        "p_value": difference.p_value,
        "won": difference.won if metric.higher_is_better else difference.lost,
        "lost": difference.lost if metric.higher_is_better else difference.won,
        "verdict": _ALIKE if difference.p_value >= ALPHA else verdict,
        "smallest_difference": difference.smallest,
    }


def _contrary(run: Result, figures: Mapping[str, Any], main: Mapping[str, Any]) -> dict[str, str]:
    """The main rates that tell another story: web4's first can be won with wrong answers."""
    return {
        name: f"{other['verdict']} in {name}, by {abs(other['difference']) * 100:.1f} points"
        for name in run.task.info.brief_rates
        if (other := figures.get(name)) and other["verdict"] not in (main["verdict"], _ALIKE)
    }


def _sentence(
    main: Mapping[str, Any], figure: str, n_rows: int, contrary: Mapping[str, str]
) -> str:
    verdict, gap = main["verdict"], abs(main["difference"]) * 100
    if verdict == _ALIKE:
        said = f"A and B are {verdict} in {figure} on {n_rows:,} rows"
    else:
        said = f"A is {verdict} than B in {figure}, by {gap:.1f} points on {n_rows:,} rows"
    if (smallest := main["smallest_difference"]) is None:
        said += "; so few rows could show no difference at all"
    else:
        said += f"; the smallest gap that they could show is {smallest * 100:.1f} points"
    said += "." if main["won"] is not None else " (unpaired, and so approximate)."
    return f"{said} But A is {', and '.join(contrary.values())}." if contrary else said
