"""`nev-bench generate`."""

from argparse import ArgumentParser, Namespace

from nevkit.cli.arguments import add_flag, keywords, print_json
from nevkit.core.errors import BenchError, quoted
from nevkit.hf.own_site import generate
from nevkit.training.generate.generate import SEED, STEPS_PER_PAGE


def add_arguments(parser: ArgumentParser) -> None:
    source = "a crawl file, or a folder of saved pages in which each subfolder is a site"
    parser.add_argument("sources", nargs="+", metavar="SOURCE", help=source)
    parser.add_argument("--out", required=True, metavar="DIR", help="the folder for the splits")
    pin = "put a site, those that match a pattern, or a whole SOURCE into one split"
    parser.add_argument("--pin", action="append", metavar="SITE=SPLIT", help=pin)
    add_flag(parser, SEED)
    add_flag(parser, STEPS_PER_PAGE)
    parser.add_argument("--format", choices=("table", "json"), help="by default a table")


def run(args: Namespace) -> int:
    pins: dict[str, str] = {}
    for text in args.pin or ():
        site, _, split = text.rpartition("=")
        if not site or pins.setdefault(site, split) != split:
            raise BenchError(f"--pin {quoted(text)}: give each site once, as in example.com=test.")
    args.pin = pins
    outcome = generate(**keywords(args))
    (print_json if args.format == "json" else print)(outcome)
    return 0
