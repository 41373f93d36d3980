"""The flags that commands share, and the keywords that they stand for."""

import json
from argparse import ArgumentParser, Namespace
from typing import Any

from nevkit import catalog
from nevkit.render.shown import ShownDict
from nevkit.selection import SELECTION_KEYWORDS, Selection

_SCORING = ("scoring", "min_coverage", "browser")


def add_benchmark(parser: ArgumentParser) -> None:
    parser.add_argument("benchmark", metavar="BENCH", help=", ".join(catalog.ROOMS.values()))


def add_data(parser: ArgumentParser, *, rows: bool = True) -> None:
    """Where the data is and, with `rows`, which of its rows are meant."""
    group = parser.add_argument_group("data")
    source = group.add_mutually_exclusive_group()
    source.add_argument(
        "--data",
        dest="data_dir",
        metavar="DIR",
        help="a folder, zip or mirror in upstream's layout",
    )
    source.add_argument("--demo", action="store_true", help="the small made-up demo data")
    source.add_argument("--records", metavar="FILE", help="your own labelled records")
    group.add_argument("--mind2web", metavar="DIR", help="a folder of Mind2Web files")
    group.add_argument("--revision", help="nev-bench's revision on the Hub")
    group.add_argument("--protocol", help="WCI: paper (the default) or current")
    if rows:
        group.add_argument("--config")
        group.add_argument("--split")
        group.add_argument("--sample", type=int, metavar="N", help="only N rows")
        group.add_argument("--ids", metavar="FILE", help="only these rows: one id on each line")


def add_scoring(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("scoring WCI")
    group.add_argument("--scoring", help="paper, current or corrected")
    group.add_argument(
        "--min-coverage", type=float, metavar="X", help="the coverage needed to pass"
    )
    group.add_argument("--browser", action="store_true", default=None, help="judge in Chromium")


def add_format(parser: ArgumentParser, *more: str) -> None:
    parser.add_argument("--format", choices=("table", "json", *more), default="table")


def data_keywords(args: Namespace) -> dict[str, Any]:
    given = {name: getattr(args, name, None) for name in SELECTION_KEYWORDS}
    if args.demo:
        given["data_dir"] = catalog.demo_folder(args.benchmark)
    return {name: value for name, value in given.items() if value is not None}


def scoring_options(args: Namespace) -> dict[str, Any]:
    return {name: getattr(args, name) for name in _SCORING if getattr(args, name) is not None}


def selection(args: Namespace) -> Selection:
    return Selection.of(args.benchmark, data_keywords(args))


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def print_as(format: str, outcome: ShownDict) -> None:
    if format == "json":
        print_json(outcome)
    else:
        print(outcome)
