"""`nev-bench run`."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Any

from nevkit.cli import arguments
from nevkit.cli.engine_flags import key_in, settings_in
from nevkit.core.errors import BenchError, emitting, warn
from nevkit.inference.engines.base import DEFAULT_CONCURRENCY, DEFAULT_TIMEOUT, EngineOptions
from nevkit.inference.engines.choose import choose_engine
from nevkit.inference.runner.plan import make_plan
from nevkit.inference.runner.preview import preview, preview_parts
from nevkit.inference.runner.price import Price
from nevkit.inference.runner.run import Saving, run_plan
from nevkit.render.text import render
from nevkit.scoring.judging import resolve_options
from nevkit.scoring.score import Scoring, score


def add_arguments(parser: ArgumentParser) -> None:
    arguments.add_shared(parser, ["json"], scoring=True)
    parser.add_argument(
        "--engine",
        metavar="NAME_OR_URL",
        help="a URL, openrouter, laya, hf:NAME, module:function or a baseline such as random "
        "(default: where upstream looks, such as JEV_URL, else 127.0.0.1:8009)",
    )
    parser.add_argument("--out", metavar="FILE", help="where the answers are saved, as JSON Lines")
    add = parser.add_argument_group("the model").add_argument
    add("--model", help="the name to ask the server for, or to file a function's answers under")
    add("--set", action="append", metavar="KEY=JSON", help="add or change a field of each request")
    add("--key-env", metavar="NAME", help="the environment variable that holds the server's key")
    add = parser.add_argument_group("the run").add_argument
    add("--repeats", type=int, default=1, metavar="N", help="ask N times, where repeats count")
    add("--concurrency", type=int, metavar="N", help=f"default: {DEFAULT_CONCURRENCY} at once")
    add("--rate-limit", type=float, metavar="N", help="at most N requests a second")
    add("--timeout", type=float, metavar="S", help=f"default: {DEFAULT_TIMEOUT:g} s for a reply")
    add("--batch-size", type=int, metavar="N", help="give a function or a local model N at once")
    add("--resume", action="store_true", help="reuse saved answers: the model is the same")
    add("--overwrite", action="store_true", help="start afresh")
    add("--dry-run", action="store_true", help="say what would be sent, and send nothing")
    add("--price", metavar="IN[/OUT]", help="dollars for a million tokens, to estimate the cost")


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
    # A dry run sends nothing, so it needs no key to stand for upstream's default.
    keyless = args.dry_run and args.engine is None and selection.task.info.request_format == "chat"
    named = "openrouter" if keyless else args.engine
    # What the user's code prints, on import or as it answers, is not part of the result.
    with redirect_stdout(sys.stderr):
        engine = choose_engine(named, selection.task, _engine_options(args))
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


def _engine_options(args: Namespace) -> EngineOptions:
    return EngineOptions(
        model=args.model,
        batch_size=args.batch_size,
        concurrency=args.concurrency,
        rate_limit=args.rate_limit,
        timeout=args.timeout,
        settings=settings_in(args.set),
        api_key=key_in(args.key_env),
    )
