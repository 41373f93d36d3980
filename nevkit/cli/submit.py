"""`nev-bench submit`."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from pathlib import Path

from nevkit import catalog
from nevkit.cli import arguments
from nevkit.render.shown import View
from nevkit.scoring.score import score

_FACTS = ("name", "version", "open_weights", "weights_gb", "offline", "training_data", "notes")


def add_arguments(parser: ArgumentParser) -> None:
    arguments.add_benchmark(parser)
    parser.add_argument("file", metavar="FILE", help="predictions for every split")
    parser.add_argument("--out", required=True, metavar="DIR", help="where the two files go")
    group = parser.add_argument_group("the entry's facts; one left out is undeclared")
    group.add_argument("--name", help="the engine's name")
    group.add_argument("--version", help="its name with its version, which names the files")
    group.add_argument("--open-weights", action=BooleanOptionalAction, help="anyone can get them")
    group.add_argument("--weights-gb", type=float, metavar="GB", help="the size of its weights")
    group.add_argument("--offline", action=BooleanOptionalAction, help="it needs no network")
    group.add_argument("--training-data", metavar="TEXT", help="what it was trained on")
    group.add_argument("--notes", metavar="TEXT")
    arguments.add_data(parser, rows=False)


def run(args: Namespace) -> int:
    result = score(args.benchmark, args.file, **arguments.data_keywords(args))
    facts = {name: getattr(args, name) for name in _FACTS}
    print(
        View(catalog.benchmark(args.benchmark).submit(result, Path(args.out).expanduser(), facts))
    )
    return 0
