"""`nev-bench probe`."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout

from nevkit.analysis.probe.probe import SHUFFLES, Probing
from nevkit.cli import arguments
from nevkit.cli.engine_flags import add_run_flags, engine_of
from nevkit.core.errors import emitting, warn
from nevkit.inference.runner.price import Price
from nevkit.inference.runner.run import saving_to


def add_arguments(parser: ArgumentParser) -> None:
    arguments.add_shared(parser, ["json"], scoring=True)
    add_run_flags(parser)
    add = parser.add_argument_group("the probes").add_argument
    add("--only", action="append", metavar="NAME", help="one probe; give it again for more")
    orders = f"how many orders `shuffled` tries (default: {SHUFFLES})"
    add("--shuffles", type=int, default=SHUFFLES, metavar="N", help=orders)


def run(args: Namespace) -> int:
    scoring = arguments.scoring(args)
    saving = saving_to(args.out, args.overwrite, args.resume, trusts_functions=False)
    price = None if args.price is None else Price.read(args.price)
    # What the user's code prints as it answers is not part of the result.
    with emitting(scoring.selection.warnings) as warnings, redirect_stdout(sys.stderr):
        probing = Probing.of(scoring, args.only or (), args.shuffles)
        engine = engine_of(args, probing.task)
        if args.dry_run:
            outcome = probing.preview(engine, price)
        else:
            outcome = probing.run(engine, saving, warn, price)
        warnings += outcome.warnings
    (arguments.print_json if args.format == "json" else print)(outcome)
    return 0 if args.dry_run or outcome["run"]["answered"] else 1
