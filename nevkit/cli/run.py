"""`nev-bench run`."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Any

from nevkit.cli import arguments
from nevkit.cli.engine_flags import add_run_flags, engine_of
from nevkit.core.errors import BenchError, emitting, warn
from nevkit.inference.runner.plan import make_plan
from nevkit.inference.runner.preview import preview, preview_parts
from nevkit.inference.runner.price import Price
from nevkit.inference.runner.run import Saving, run_plan
from nevkit.render.text import render
from nevkit.scoring.judging import resolve_options
from nevkit.scoring.score import Scoring, score


def add_arguments(parser: ArgumentParser) -> None:
    arguments.add_shared(parser, ["json"], scoring=True)
    add = add_run_flags(parser).add_argument
    add("--repeats", type=int, default=1, metavar="N", help="ask N times, where repeats count")


def run(args: Namespace) -> int:
    if args.out is None and not args.dry_run:
        raise BenchError("Say where to save the answers: --out FILE.jsonl.")
    scoring = arguments.scoring(args)
    with emitting(scoring.selection.warnings):
        return _run(args, scoring)


def _run(args: Namespace, scoring: Scoring) -> int:
    selection = scoring.selection
    price = None if args.price is None else Price.read(args.price)
    # A mistaken option should stop the run before it costs anything.
    resolve_options(selection.task, [], scoring.options)
    engine = engine_of(args, selection.task)
    # Scoring names the splits, and would open the data a second time if these were not.
    selection = replace(selection, split=selection.splits, unlabelled=True)
    part: dict[str, Any] = {} if args.sample is None else {"sample": args.sample}
    if args.ids is not None:
        part = {"ids": selection.chosen_ids()}
    plan = make_plan(selection.rows, args.repeats, part)
    warn(*selection.warnings, *engine.warnings)
    if args.dry_run:
        figures = preview(plan, engine, price)
        if args.format == "json":
            arguments.print_json(figures)
        else:
            print(render(preview_parts(figures, price)))
        return 0

    with redirect_stdout(sys.stderr):
        saving = Saving(args.out, args.overwrite, args.resume)
        tally = run_plan(plan, engine, saving, warn=warn).tally
    result = score(Path(args.out).expanduser(), replace(scoring, selection=selection))
    warn(*result.warnings)
    if args.format == "json":
        arguments.print_json({**result, "run": tally.figures(price)})
    else:
        adapted = [(k.replace("_", " "), v) for k, v in engine.adapted.items() if type(v) is str]
        print(render([*result.parts(), tally.table(price, adapted)]))
    return 0 if tally.answered else 1
