"""`nev-bench compare`."""

from argparse import ArgumentParser, Namespace

from nevkit.cli import arguments
from nevkit.compare import compare


def add_arguments(parser: ArgumentParser) -> None:
    arguments.add_benchmark(parser)
    parser.add_argument("a", metavar="A", help="a predictions file")
    parser.add_argument("b", metavar="B", help="another, or a row such as published:nev-0.8b")
    parser.add_argument("--figure", help="the rate that the verdict is about")
    parser.add_argument("--model", help="one model of a report that holds several")
    arguments.add_format(parser)
    arguments.add_data(parser)
    arguments.add_scoring(parser)


def run(args: Namespace) -> int:
    keywords = arguments.data_keywords(args) | arguments.scoring_options(args)
    found = compare(
        args.benchmark, args.a, args.b, figure=args.figure, model=args.model, **keywords
    )
    arguments.print_as(args.format, found)
    return 0
