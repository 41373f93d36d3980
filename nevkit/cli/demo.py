"""`nev-bench demo`."""

from argparse import ArgumentParser, Namespace
from contextlib import redirect_stderr
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

from nevkit import catalog
from nevkit.engines.base import Choices
from nevkit.engines.choose import choose_engine
from nevkit.errors import hushed, say
from nevkit.render.text import render
from nevkit.runner.plan import make_plan
from nevkit.runner.run import Saving, run_plan
from nevkit.scoring.result import Result
from nevkit.scoring.score import score
from nevkit.scoring.tables import cell, headline_table, present, title
from nevkit.selection import Selection
from nevkit.views import Table

_SHOWN = "lexical"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--out", metavar="DIR", help="keep the predictions, and write reports")


def run(args: Namespace) -> int:
    with TemporaryDirectory() as scratch:
        folder = Path(args.out or scratch).expanduser()
        for benchmark, short in catalog.ROOMS.items():
            results = _run_baselines(benchmark, folder / short)
            print(_summary(results), end="\n\n")
            if args.out:
                from nevkit.report.report import report

                report(benchmark, results, out=folder / f"{short}.html")
    print("This data is made up, so the scores say nothing about any real benchmark.")
    if args.out:
        say(f"Predictions and reports are in {folder}.")
    print("Next: nev-bench run nev --demo --engine URL --out answers.jsonl")
    return 0


def _run_baselines(benchmark: str, stem: Path) -> dict[str, Result]:
    """Through the same runner, files and scorer as a real model."""
    data = {"data_dir": catalog.demo_folder(benchmark)}
    selection = Selection.of(benchmark, data | {"config": catalog.benchmark(benchmark).overview})
    plan = make_plan(selection.rows, part={})
    results = {}
    for name in selection.task.baselines():
        path = stem.with_name(f"{stem.name}-{name}.jsonl")
        with hushed(), redirect_stderr(StringIO()):
            run_plan(plan, choose_engine(name, selection.task, Choices()), Saving(path))
            results[name] = score(benchmark, path, **data)
    return results


def _summary(results: dict[str, Result]) -> str:
    shown = results[_SHOWN]
    heading = title(shown.signature, f"the baseline `{_SHOWN}`")
    table = headline_table(shown.task, shown.figures, shown.leading_verdicts(), heading)
    names = present(shown.task.brief_figures(), results)
    lines = [
        (baseline, *(cell(shown.task, name, result) for name in names))
        for baseline, result in results.items()
    ]
    return render([table, Table("", ("baseline", *names), lines)])
