"""`nev-bench leaderboard`."""

from argparse import ArgumentParser, Namespace

from nevkit.cli import arguments
from nevkit.leaderboard.leaderboard import leaderboard


def add_arguments(parser: ArgumentParser) -> None:
    arguments.add_benchmark(parser)
    files = parser.add_argument("files", nargs="+", default=[], metavar="FILE", help="your runs")
    # With nargs="*", Python 3.11 refuses files that follow a flag.
    files.required = False
    arguments.add_format(parser, "markdown", "csv")
    arguments.add_data(parser)
    arguments.add_scoring(parser)


def run(args: Namespace) -> int:
    keywords = arguments.data_keywords(args) | arguments.scoring_options(args)
    board = leaderboard(args.benchmark, *args.files, **keywords)
    if args.format in ("markdown", "csv"):
        print(board.to_markdown() if args.format == "markdown" else board.to_csv(), end="")
    else:
        arguments.print_as(args.format, board)
    return 0
