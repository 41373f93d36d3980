"""`nev-bench calibrate`."""

from argparse import ArgumentParser, Namespace

from nevkit.calibrate import calibrate
from nevkit.cli import arguments


def add_arguments(parser: ArgumentParser) -> None:
    arguments.add_benchmark(parser)
    parser.add_argument("file", metavar="FILE", help="predictions for the test split, or for both")
    parser.add_argument("--fit", metavar="FILE", help="predictions for the split to fit on")
    parser.add_argument(
        "--max-error",
        type=float,
        default=0.05,
        metavar="RATE",
        help="the error rate allowed when the model acts alone (default: 0.05)",
    )
    parser.add_argument("--out", metavar="FILE", help="write the tempered predictions")
    arguments.add_format(parser)
    arguments.add_data(parser)


def run(args: Namespace) -> int:
    found = calibrate(
        args.benchmark,
        args.file,
        fit=args.fit,
        max_error=args.max_error,
        out=args.out,
        **arguments.data_keywords(args),
    )
    arguments.print_as(args.format, found)
    return 0
