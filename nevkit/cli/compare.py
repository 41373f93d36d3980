"""`nev-bench compare`."""

import math
from argparse import ArgumentParser, Namespace

from nevkit.analysis.compare import as_rival, compare
from nevkit.cli import arguments
from nevkit.cli.gates import conclude
from nevkit.core.errors import BenchError, emitting, quoted
from nevkit.scoring.score import as_scorable


def add_arguments(parser: ArgumentParser) -> None:
    arguments.add_shared(parser, ["json"], scoring=True)
    parser.add_argument("a", metavar="A", help="a predictions file; for a gate, the new run")
    parser.add_argument("b", metavar="B", help="another, or a row such as published:nev-0.8b")
    parser.add_argument("--figure", help="the rate that the verdict is about")
    parser.add_argument("--model", help="one model of a file that holds several")
    worse = "exit 1 if A is significantly worse than B, or lacks some of its rows"
    parser.add_argument("--fail-if-worse", action="store_true", help=worse)
    allowed = "with --fail-if-worse: let a drop pass up to this many percentage points, such as 2"
    parser.add_argument("--margin", metavar="POINTS", help=allowed)


def run(args: Namespace) -> int:
    margin, scoring = _margin(args), arguments.scoring(args, args.model)
    with emitting(scoring.selection.warnings) as warnings:
        found = compare(as_scorable(args.a), as_rival(args.b), scoring, args.figure, margin)
        warnings += found.warnings
    (arguments.print_json if args.format == "json" else print)(found)
    if not args.fail_if_worse:
        return 0
    who = f"A, the new run, is {args.a}, and B is {args.b}."
    if failures := found["gate_failures"]:
        return conclude([" ".join([*failures, who])], [])
    allowed = f" The margin is {margin:g} points." if margin else ""
    return conclude([], [f"{found['sentence']}{allowed} {who}"])


def _margin(args: Namespace) -> float:
    if args.margin is None:
        return 0.0
    if not args.fail_if_worse:
        raise BenchError("--margin has no effect without --fail-if-worse. Add that flag.")
    try:
        points = float(args.margin.removesuffix("%"))
    except ValueError:
        points = math.nan
    if not 0 <= points < 100:
        raise BenchError(
            f"--margin is {quoted(args.margin)}. Give percentage points from 0 to under 100, "
            "such as 2."
        )
    return points
