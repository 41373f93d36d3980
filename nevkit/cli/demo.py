"""`nev-bench demo`."""

import textwrap
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping
from contextlib import redirect_stderr
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

from nevkit.analysis.report.report import report
from nevkit.core import registry
from nevkit.core.errors import say
from nevkit.inference.engines.base import EngineOptions
from nevkit.inference.engines.choose import choose_engine
from nevkit.inference.runner.plan import make_plan
from nevkit.inference.runner.run import Saving, run_plan
from nevkit.predictions.selection import Selection
from nevkit.render.numbers import percent
from nevkit.scoring.result import Result
from nevkit.scoring.score import Scoring, score

_WIDTH, _MEANINGS = 100, 59
_INTRODUCTION = """\
Benchmarks for models that decide browser steps, here on a little made-up data.
Each column is a baseline that has no model: `random` guesses, `first` takes the first option,
and `lexical` matches words. A real model should beat them."""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--out", metavar="DIR", help="keep the predictions, and write reports")


def run(args: Namespace) -> int:
    print(_INTRODUCTION, end="\n\n")
    with TemporaryDirectory() as scratch:
        folder = Path(args.out or scratch).expanduser()
        for name in registry.BENCHMARKS:
            config = registry.benchmark(name).overview
            data = {"data_dir": registry.demo_folder(name), "config": config}
            scoring, stem = Scoring.of(name, data), folder / registry.short_name(name)
            results = dict(_run_baselines(scoring, stem))
            print(*_summary(scoring.selection, results), "", sep="\n")
            if args.out and results:
                report(list(results.items()), scoring, stem.with_suffix(".html"))
    if args.out:
        say(f"Predictions and reports are in {folder}.")
    print("Now ask your own model: nev-bench run nev --demo --engine URL --out answers.jsonl")
    print("Whole tasks in a browser: the same with --config flows. That needs the `browser` extra.")
    return 0


def _run_baselines(scoring: Scoring, stem: Path) -> Iterator[tuple[str, Result]]:
    """Through the same runner, files and scorer as a real model."""
    plan = make_plan(scoring.selection.rows, part={})
    for name in scoring.selection.benchmark.baselines(plan.task):
        path = stem.with_name(f"{stem.name}-{name}.jsonl")
        with redirect_stderr(StringIO()):
            run_plan(plan, choose_engine(name, plan.task, EngineOptions()), Saving(path))
        yield name, score(path, scoring)


def _summary(selection: Selection, results: Mapping[str, Result]) -> Iterator[str]:
    def line(start: str, cells: Mapping[str, str]) -> str:
        padded = (cell.rjust(max(len(name), 7) + 2) for name, cell in cells.items())
        return start.ljust(_MEANINGS) + "".join(padded)

    benchmark, info = selection.benchmark, selection.task.info
    rows = "".join({f" ({result['n_rows']} rows)" for result in results.values()})
    yield line(f"{benchmark.name}: {benchmark.description}{rows}", {name: name for name in results})
    for metric in map(info.by_name.__getitem__, info.brief_rates):
        if any(result.get(metric.name) is not None for result in results.values()):
            cells = {name: percent(result.get(metric.name)) for name, result in results.items()}
            yield line(f"  {metric.label}: {metric.explained.lower()}", cells)
    yield from textwrap.wrap(benchmark.caveat, _WIDTH, initial_indent="  ", subsequent_indent="  ")
