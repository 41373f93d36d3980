"""`nev-bench report`."""

from argparse import ArgumentParser, Namespace

from nevkit.cli import arguments
from nevkit.report.report import report


def add_arguments(parser: ArgumentParser) -> None:
    arguments.add_benchmark(parser)
    parser.add_argument("files", nargs="+", metavar="FILE", help="runs to set side by side")
    parser.add_argument("--out", required=True, metavar="FILE.html", help="the page to write")
    parser.add_argument("--by", action="append", metavar="COLUMN", help="one more breakdown")
    parser.add_argument("--model", help="one model of a report that holds several")
    parser.add_argument(
        "--include-private",
        action="store_true",
        help="show Mind2Web's test text; such a page must not be published",
    )
    arguments.add_data(parser)
    arguments.add_scoring(parser)


def run(args: Namespace) -> int:
    page = report(
        args.benchmark,
        *args.files,
        out=args.out,
        include_private=args.include_private,
        by=tuple(args.by or ()),
        model=args.model,
        **arguments.data_keywords(args),
        **arguments.scoring_options(args),
    )
    print(page)
    return 0
