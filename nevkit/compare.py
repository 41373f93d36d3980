"""Is one run better than another, or than a published row?"""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

from nevkit import catalog
from nevkit.errors import BenchError, BenchWarning, quoted, some, warn
from nevkit.published import is_part, mismatches, standing_interval
from nevkit.render.numbers import percent
from nevkit.render.shown import ShownDict
from nevkit.rows import Reference
from nevkit.scoring.result import Result
from nevkit.scoring.score import NO_PREDICTION, only, score, score_all
from nevkit.scoring.tables import title
from nevkit.statistics.differences import Difference, paired, unpaired
from nevkit.statistics.intervals import ALPHA
from nevkit.task import Standing
from nevkit.verdicts import Verdict
from nevkit.views import Part, Table, Text

PUBLISHED = "published:"
_ALIKE = "not distinguishable"


class Comparison(ShownDict):
    """Reads like a dict and prints as a table. Differences are A minus B."""

    def __init__(self, values: Mapping[str, Any], heading: str) -> None:
        super().__init__(values)
        self._heading = heading

    def parts(self) -> Sequence[Part]:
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
            for name, line in self["figures"].items()
        ]
        names = Text(self._heading, f"A: {self['name_a']}\nB: {self['name_b']}")
        return [names, Table("", header, lines), Text("", self["sentence"])]


def compare(
    benchmark: str, a: Any, b: Any, ds: Any = None, *, figure: str | None = None, **keywords: Any
) -> Comparison:
    notes: list[str] = []
    if isinstance(b, str) and b.startswith(PUBLISHED):
        first = score(benchmark, a, ds, **keywords)
        standing = _standing(first, b.removeprefix(PUBLISHED))
        differences = _against_published(first, standing, notes)
        names, n_rows = (first.name, f"{standing.name} (published)"), first.figures["n_rows"]
    else:
        with warnings.catch_warnings():
            # Here such rows do not count as wrong: they are not common.
            warnings.filterwarnings("ignore", f".* {NO_PREDICTION} ", BenchWarning)
            first, second = (
                only(score_all(benchmark, run, ds, among_others=True, **keywords), run)
                for run in (a, b)
            )
        differences, n_rows = _against_run(first, second, notes)
        names = (first.name, second.name)
    if not differences:
        raise BenchError("These rows have no rate in common to compare. Score more rows.")
    figure = figure or next(iter(differences))
    if figure not in differences:
        raise BenchError(
            f"There is no rate {quoted(figure)} to compare. Choose from: {', '.join(differences)}."
        )
    for note in notes:
        warn(note)
    main = differences[figure]
    values = {
        "figure": figure,
        **_values(main),
        "paired": main.won is not None,
        "n_rows": n_rows,
        "sentence": _sentence(main, figure, n_rows, _contrary(first, differences, main)),
        "name_a": names[0],
        "name_b": names[1],
        "figures": {name: _values(difference) for name, difference in differences.items()},
        "data": first.signature.data,
        "warnings": notes,
    }
    return Comparison(values, title(first.signature))


def _against_run(a: Result, b: Result, notes: list[str]) -> tuple[dict[str, Difference], int]:
    ours, theirs = _asked(a), _asked(b)
    common = [id for id in ours if id in theirs]
    _check_alike(a, b, common)
    if len(common) < max(len(ours), len(theirs)):
        notes.append(
            f"A has {len(ours):,} rows and B has {len(theirs):,}. Only the {len(common):,} that "
            "they have in common are compared."
        )
    pairs = list(zip(_judged_on(a, common), _judged_on(b, common), strict=True))
    found = {name: paired(pairs, name) for name in a.task.headline}
    return {name: difference for name, difference in found.items() if difference}, len(common)


def _asked(result: Result) -> dict[str, Verdict]:
    return {v.id: v for v in result.leading_verdicts() if result.was_asked(v.id)}


def _judged_on(result: Result, ids: Sequence[str]) -> Sequence[Verdict]:
    """A verdict may rest on the other rows, as web4's thresholds do, so both get the same."""
    if len(ids) == len(asked := _asked(result)):
        return [asked[id] for id in ids]
    places = {reference["id"]: place for place, reference in enumerate(result.references)}
    references = [result.references[places[id]] for id in ids]
    predictions = [result.predictions[places[id]] for id in ids]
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
    configs = {a.task.config, b.task.config} - {catalog.benchmark(a.task.benchmark).overview}
    if len(configs) > 1:
        raise refuse("config", a.task.config, b.task.config)
    if (signed := a.task.signed(a.options)) != (other := b.task.signed(b.options)):
        raise refuse("the scoring options", dict(signed), dict(other))
    if not common:
        rows = [f"{r.signature.split} ({r.signature.data} data)" for r in (a, b)]
        raise refuse("no row in common with B; it has rows of", *rows)
    ours, theirs = ({ref["id"]: _data(ref) for ref in result.references} for result in (a, b))
    for id in common:
        if ours[id] != theirs[id]:
            raise refuse("the data", ours[id], theirs[id])
    # A file is scored on today's data, so only its meta line knows what it was asked.
    asked = [result.run.meta.get("source") if result.run else None for result in (a, b)]
    if all(isinstance(sources, list) for sources in asked):
        first, second = ({str(source) for source in sources or ()} for sources in asked)
        if not first & second:
            raise refuse("answers to the data", some(sorted(first)), some(sorted(second)))


def _data(reference: Reference) -> str:
    return f"{reference['source'][:12]} ({reference['data']})"


def _standing(result: Result, id: str) -> Standing:
    rows = result.task.published()
    named = [standing for standing in rows if standing.id == id.lower()]
    if not named:
        known = ", ".join(dict.fromkeys(standing.id for standing in rows)) or "none"
        raise BenchError(
            f"{result.task.benchmark} ({result.task.config}) has no published row {quoted(id)}. "
            f"It has: {known}."
        )
    nearest = min(named, key=lambda standing: len(list(mismatches(result, standing))))
    if reasons := list(mismatches(result, nearest)):
        raise BenchError(
            f"This run cannot be compared with a published row: {'; '.join(reasons)}. Run it as "
            "that row was run, or compare it with another run of yours."
        )
    return nearest


def _against_published(run: Result, standing: Standing, notes: list[str]) -> dict[str, Difference]:
    if is_part(run, standing):
        notes.append("The run covers only a part of the rows.")
    if standing.caveat:
        notes.append(f"{standing.name}: {standing.caveat}")
    found = {}
    for name in run.task.headline:
        around = standing_interval(standing, name)
        if around and run.figures.get(f"{name}_ci"):
            ours = run.figures[name], run.figures[f"{name}_ci"]
            found[name] = unpaired(*ours, standing.figures[name], around)
    if run.task.brief_rates()[0] in found:
        lacking = [n for n in run.task.brief_rates() if n not in found]
        notes += [
            f"A's {name} is {percent(run.figures[name])}; B's is not published."
            for name in lacking
            if run.figures.get(name) is not None
        ]
    return found


def _values(difference: Difference) -> dict[str, Any]:
    return {
        "a": difference.a,
        "b": difference.b,
        "difference": difference.a - difference.b,
        "difference_ci": difference.interval,
        "p_value": difference.p_value,
        "won": difference.won,
        "lost": difference.lost,
        "verdict": _verdict(difference),
        "smallest_difference": difference.smallest,
    }


def _verdict(difference: Difference) -> str:
    if difference.p_value >= ALPHA:
        return _ALIKE
    return "better" if difference.a > difference.b else "worse"


def _contrary(run: Result, differences: Mapping[str, Difference], main: Difference) -> list[str]:
    """The main rates that tell another story: web4's headline can be won with wrong answers."""
    return [
        f"{verdict} in {name}, by {abs(other.a - other.b) * 100:.1f} points"
        for name in run.task.brief_rates()
        if (other := differences.get(name))
        and (verdict := _verdict(other)) not in (_verdict(main), _ALIKE)
    ]


def _sentence(difference: Difference, figure: str, n_rows: int, contrary: Sequence[str]) -> str:
    verdict, gap = _verdict(difference), abs(difference.a - difference.b) * 100
    if verdict == _ALIKE:
        said = f"A and B are {verdict} in {figure} on {n_rows:,} rows"
    else:
        said = f"A is {verdict} than B in {figure}, by {gap:.1f} points on {n_rows:,} rows"
    if difference.smallest is None:
        said += "; so few rows could show no difference at all"
    else:
        said += f"; the smallest gap that they could show is {difference.smallest * 100:.1f} points"
    said += "." if difference.won is not None else " (unpaired, and so approximate)."
    return f"{said} But A is {', and '.join(contrary)}." if contrary else said
