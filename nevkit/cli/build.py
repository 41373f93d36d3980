"""`nev-bench build`."""

from argparse import ArgumentParser, Namespace

from nevkit.cli import arguments


def add_arguments(parser: ArgumentParser) -> None:
    arguments.add_benchmark(parser)
    parser.add_argument(
        "--out", required=True, metavar="DIR", help="a new folder, or an earlier build"
    )
    arguments.add_format(parser)
    arguments.add_data(parser, rows=False)


def run(args: Namespace) -> int:
    from nevkit.hf.build import build

    built = build(args.benchmark, args.out, **arguments.data_keywords(args))
    arguments.print_as(args.format, built)
    return 0
