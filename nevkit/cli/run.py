"""`nev-bench run`."""

import os
import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Any

from nevkit import jsontext
from nevkit.cli import arguments
from nevkit.engines.base import DEFAULT_CONCURRENCY, DEFAULT_TIMEOUT, Choices
from nevkit.engines.choose import choose_engine
from nevkit.errors import BenchError, quoted
from nevkit.predictions.files import read_runs
from nevkit.render.text import render
from nevkit.runner.plan import Plan, make_plan
from nevkit.runner.preview import preview, preview_parts
from nevkit.runner.run import Saving, run_plan
from nevkit.runner.streaming import StreamedSelection
from nevkit.scoring.score import score_run


def add_arguments(parser: ArgumentParser) -> None:
    arguments.add_benchmark(parser)
    parser.add_argument(
        "--engine",
        metavar="NAME_OR_URL",
        help="a URL, openrouter, hf:NAME, module:function or a baseline's name "
        "(default: JEV_URL or W4_LOCAL_ENGINE_URL, else kev.serve's address)",
    )
    parser.add_argument("--out", metavar="FILE", help="where the answers are saved, as JSON Lines")
    arguments.add_format(parser)
    add = parser.add_argument_group("the model").add_argument
    add("--model", help="the name to ask the server for, or to file a function's answers under")
    add("--set", action="append", metavar="KEY=JSON", help="change an inference setting of WCI")
    add("--key-env", metavar="NAME", help="the environment variable that holds the server's key")
    add = parser.add_argument_group("the run").add_argument
    add("--repeats", type=int, default=1, metavar="N", help="web4: ask each item up to 3 times")
    add("--concurrency", type=int, metavar="N", help=f"default: {DEFAULT_CONCURRENCY} at once")
    add("--rate-limit", type=float, metavar="N", help="at most N requests a second")
    add("--timeout", type=float, metavar="S", help=f"default: {DEFAULT_TIMEOUT:g} s for a reply")
    add("--batch-size", type=int, metavar="N", help="give a function or a local model N at once")
    add("--resume", action="store_true", help="reuse answers whose model cannot be identified")
    add("--overwrite", action="store_true", help="start afresh")
    add("--dry-run", action="store_true", help="say what would be sent, and send nothing")
    arguments.add_data(parser)
    arguments.add_scoring(parser)


def run(args: Namespace) -> int:
    if args.out is None and not args.dry_run:
        raise BenchError("Say where to save the answers: --out FILE.jsonl.")
    selection = StreamedSelection.of(args.benchmark, arguments.data_keywords(args))
    # A dry run sends nothing, so it needs no key to stand for upstream's default.
    keyless = args.dry_run and args.engine is None and selection.task.wire == "chat"
    named = "openrouter" if keyless else args.engine
    # What the user's code prints, on import or as it answers, is not part of the result.
    with redirect_stdout(sys.stderr):
        engine = choose_engine(named, selection.task, _choices(args))
    # Scoring names the splits, and would open the data a second time if these were not.
    selection = replace(selection, split=selection.splits, unlabelled=True)
    part: dict[str, Any] = {} if args.sample is None else {"sample": args.sample}
    if args.ids is not None:
        # The list is read once: it may be a pipe, or change while the run goes on.
        part = {"ids": [row.id for row in selection.rows()]}
        selection = replace(selection, ids=part["ids"])
    plan = make_plan(selection.with_requests, args.repeats, part)
    options = arguments.scoring_options(args)
    _check_options(plan, options)
    if args.dry_run:
        figures = preview(plan, engine)
        if args.format == "json":
            arguments.print_json(figures)
        else:
            print(render(preview_parts(figures)))
        return 0

    with redirect_stdout(sys.stderr):
        tally = run_plan(plan, engine, Saving(args.out, args.overwrite, args.resume)).tally
    (saved,) = read_runs(Path(args.out).expanduser(), selection.benchmark, selection.part)
    result = score_run(saved, selection, options)
    if args.format == "json":
        arguments.print_json({**result, "run": tally.figures()})
    else:
        print(render([*result.parts(), tally.table()]))
    return 0 if tally.answered else 1


def _choices(args: Namespace) -> Choices:
    if args.key_env is not None and not os.environ.get(args.key_env):
        # It is not quoted, in case it is the key itself.
        raise BenchError(
            "--key-env names no environment variable that is set. Export the key, and give "
            "the variable's name, without a $."
        )
    return Choices(
        model=args.model,
        batch_size=args.batch_size,
        concurrency=args.concurrency,
        rate_limit=args.rate_limit,
        timeout=args.timeout,
        settings=dict(map(_setting, args.set or ())),
        api_key=os.environ[args.key_env] if args.key_env else None,
    )


def _setting(text: str) -> tuple[str, Any]:
    name, _, value = text.partition("=")
    try:
        if name.strip():
            return name.strip(), jsontext.loads(value, strict=True)
    except ValueError:
        pass
    raise BenchError(
        f"--set {quoted(text)} is not KEY=JSON. Write it like max_tokens=128, reasoning=null "
        'or \'reasoning={"effort": "high"}\'.'
    )


def _check_options(plan: Plan, options: dict[str, Any]) -> None:
    """A mistyped scoring option should stop the run before it costs anything."""
    task = plan.task
    if unknown := [name for name in options if name not in task.options]:
        raise BenchError(
            f"{task.benchmark} does not take --{unknown[0].replace('_', '-')}. Leave it out."
        )
    task.settle([plan.first.reference], {**task.options, **options})
