"""`nev-bench audit`."""

from argparse import ArgumentParser, Namespace

from nevkit.audit.audit import audit
from nevkit.cli import arguments


def add_arguments(parser: ArgumentParser) -> None:
    arguments.add_benchmark(parser)
    parser.add_argument("--train", metavar="FILE", help="training records to check for overlap")
    arguments.add_format(parser)
    arguments.add_data(parser)
    arguments.add_scoring(parser)


def run(args: Namespace) -> int:
    keywords = arguments.data_keywords(args) | arguments.scoring_options(args)
    arguments.print_as(args.format, audit(args.benchmark, train=args.train, **keywords))
    return 0
