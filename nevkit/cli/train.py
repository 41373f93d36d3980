"""`nev-bench train`."""

import os
from argparse import ArgumentParser, Namespace

from nevkit.cli.arguments import add_flag, add_shared, keywords, print_json
from nevkit.hf.api import train
from nevkit.training.train.recipe import OPTIONS


def add_arguments(parser: ArgumentParser) -> None:
    add_shared(parser, ["json"], several=True)
    parser.add_argument("--out", required=True, metavar="DIR", help="the model's folder")
    parser.add_argument("--teacher", metavar="FILE", help="predictions that label the unlabelled")
    anew = "train anew, and replace an earlier training's model and card"
    parser.add_argument("--overwrite", action="store_true", help=anew)
    for option in OPTIONS:
        add_flag(parser, option)


def run(args: Namespace) -> int:
    outcome = train(**keywords(args))
    # A launcher starts this command once for each device.
    if os.environ.get("RANK", "0") == "0":
        (print_json if args.format == "json" else print)(outcome)
    return 0
