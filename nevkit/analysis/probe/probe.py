"""`probe`: plan every version of the rows as one run, ask it, and say what changed."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from nevkit import __version__
from nevkit.analysis.probe.findings import finding_of
from nevkit.analysis.probe.saved import FORMAT, save_result
from nevkit.analysis.probe.tables import parts_of
from nevkit.analysis.probe.trials import Trial, judge_trials
from nevkit.analysis.probe.variants import REPEATED, Variants
from nevkit.core import registry
from nevkit.core.errors import BenchError, quoted, some
from nevkit.core.prediction import PROBE_KEY, Prediction, Run, name_in
from nevkit.core.probe import Probe
from nevkit.core.row import Row
from nevkit.core.spool import Spool
from nevkit.core.task import Task
from nevkit.core.views import Table
from nevkit.inference.engines.base import Engine
from nevkit.inference.runner.plan import Plan, Rows, make_plan
from nevkit.inference.runner.preview import preview, preview_parts
from nevkit.inference.runner.price import Price
from nevkit.inference.runner.run import Line, Saving, run_plan
from nevkit.predictions.lines import details_of
from nevkit.predictions.selection import Selection
from nevkit.render.shown import ShownDict
from nevkit.scoring.judging import resolve_options, task_for
from nevkit.scoring.score import Scoring
from nevkit.scoring.signature import Signature

SHUFFLES = 3
MAX_SHUFFLES = 100
_STAMP = {"format": FORMAT, "official": False}


@dataclass(frozen=True)
class Probing:
    """Which rows get which probes."""

    task: Task
    rows: Rows
    probes: Sequence[Probe]
    named: Sequence[str]
    """The probes that the user asked for, if any."""
    shuffles: int
    scoring: Scoring

    @classmethod
    def of(cls, scoring: Scoring, only: Sequence[str], shuffles: int) -> Self:
        if type(shuffles) is not int or not 1 <= shuffles <= MAX_SHUFFLES:
            raise BenchError(f"shuffles is {quoted(shuffles)}. Give 1 to {MAX_SHUFFLES}.")
        selection = scoring.selection
        if scoring.ds is None:
            # So that a costly config prepares no other split.
            rows = replace(selection, split=selection.splits).rows
        else:
            table = scoring.ds.of_split(selection.split).narrowed(selection)
            task, rows = task_for(table.references, selection.benchmark), table.rows
            benchmark = registry.benchmark(task.benchmark)
            selection = replace(selection, benchmark=benchmark, config=task.config)
        # A mistaken option should stop it before it costs anything.
        resolve_options(selection.task, [], scoring.options)
        probes = _chosen(selection, only)
        return cls(selection.task, lambda: _distinct(rows), probes, only, shuffles, scoring)

    def preview(self, engine: Engine, price: Price | None = None) -> ShownDict:
        plan = _plan(self._variants(engine))
        counts = Counter(id.partition("/")[0].partition("-")[0] for id in plan.digests)
        figures = {**preview(plan, engine, price), "requests_by_probe": dict(counts)}
        totals, first = preview_parts(figures, price)
        table = Table("Requests", (), [(name, f"{n:,}") for name, n in counts.items()])
        return ShownDict(figures, [totals, table, first], engine.warnings)

    def run(
        self,
        engine: Engine,
        saving: Saving | None,
        warn: Callable[[str], None],
        price: Price | None = None,
    ) -> ShownDict:
        variants, spool, answers = self._variants(engine), Spool(), dict[str, Prediction]()

        def keep(line: Line) -> None:
            held = None if line["prediction"] is None else spool.put(line["prediction"])
            answers[line["id"]] = Prediction(held, [details_of(line)])

        outcome = run_plan(_plan(variants), engine, saving, keep, warn)
        run = Run(name_in(outcome.meta, "the model"), meta=outcome.meta)
        unchanged, trials = judge_trials(self.task, variants, answers, self.scoring.options, run)
        noise = next((trial for trial in trials if trial.probe is REPEATED), None)
        found = {t.probe.name: its for t in trials if (its := finding_of(t, noise, unchanged))}
        references = unchanged.references
        signature = Signature.of(references, self.task.info.rule, {})
        signature = replace(signature, data=unchanged.signature.data)
        marked = {**unchanged.signature.options, "probe": FORMAT, "shuffles": self.shuffles}
        values: dict[str, Any] = {
            **_STAMP,
            "name": run.name,
            "benchmark": signature.benchmark,
            "config": signature.config,
            "data": signature.data,
            "n_rows": len(references),
            "raised": [name for name, its in found.items() if its["raised"]],
            "probes": found,
            "signature": str(replace(signature, options=marked)),
            "version": __version__,
        }
        if saving:
            save_result(saving.out, outcome.meta, values)
        told = [*unchanged.warnings, *self._warnings(trials)]
        shown = [*parts_of(values), outcome.tally.table(price)]
        return ShownDict(
            values | {"run": outcome.tally.figures(price), "warnings": told}, shown, told
        )

    def _variants(self, engine: Engine) -> Variants:
        return Variants(self.rows, self.probes, self.shuffles, engine.reads_reference)

    def _warnings(self, trials: Sequence[Trial]) -> Iterator[str]:
        if idle := [n for n in self.named if all(trial.probe.name != n for trial in trials)]:
            yield f"These rows have nothing for {some(idle)} to change, so it is left out."
        for trial in trials:
            if trial.n_failed:
                yield (
                    f"{trial.probe.name}: {trial.n_failed:,} rows are left out, because a request "
                    "failed. Probe again with the same output file to ask for them."
                )
            if n := sum(pair.before.answered and not pair.after.answered for pair in trial.pairs):
                yield (
                    f"{trial.probe.name}: the engine refused {n:,} requests that it answers "
                    "unchanged. They count as wrong."
                )


def _chosen(selection: Selection, only: Sequence[str]) -> list[Probe]:
    if not (offered := selection.benchmark.probes(selection.task, selection.data_options)):
        raise BenchError(
            f"{selection.task} has no probes. Its benchmark lists none for it, as for whole "
            "episodes. Choose another config."
        )
    by_name = {probe.name: probe for probe in (*offered, REPEATED)}
    if unknown := [name for name in only if name not in by_name]:
        raise BenchError(
            f"{selection.task} has no probe {quoted(unknown[0])}. "
            f"Choose from: {', '.join(by_name)}."
        )
    return [probe for name, probe in by_name.items() if name in only or not only]


def _distinct(rows: Rows) -> Iterator[Row]:
    """A row that a dataset repeats counts once, as in a score."""
    seen: dict[str, object] = {}
    for row in rows():
        if row.id not in seen:
            seen[row.id] = row.reference.get("request")
            yield row
        elif seen[row.id] != row.reference.get("request"):
            raise BenchError(
                f"Two different rows have the id {quoted(row.id, 120)}. Probe each split alone."
            )


def _plan(variants: Variants) -> Plan:
    plan = make_plan(variants.to_ask, part={PROBE_KEY: _STAMP})
    # It would be that of an ordinary run.
    return replace(plan, meta={k: v for k, v in plan.meta.items() if k != "signature"})
