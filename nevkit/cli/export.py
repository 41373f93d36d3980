"""`nev-bench export`."""

from argparse import ArgumentParser, Namespace

from nevkit.cli import arguments
from nevkit.training.export import export


def add_arguments(parser: ArgumentParser) -> None:
    arguments.add_benchmark(parser)
    parser.add_argument("--out", required=True, metavar="FILE", help="JSON Lines, or .gz")
    parser.add_argument(
        "--teacher", metavar="FILE", help="a predictions file that labels the unlabelled questions"
    )
    parser.add_argument(
        "--allow-test", action="store_true", help="export a test split; this disqualifies an entry"
    )
    arguments.add_format(parser)
    arguments.add_data(parser)


def run(args: Namespace) -> int:
    written = export(
        args.benchmark,
        args.out,
        teacher=args.teacher,
        allow_test=args.allow_test,
        **arguments.data_keywords(args),
    )
    arguments.print_as(args.format, written)
    return 0
