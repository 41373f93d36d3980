"""The flags that commands share, made from the options that the benchmarks declare."""

import json
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from nevkit.core import registry
from nevkit.core.benchmark import Benchmark
from nevkit.core.options import DATA_DIR, RECORDS, Option
from nevkit.predictions.selection import ROW_OPTIONS
from nevkit.scoring.score import Scoring

REPEATABLE = ("config", RECORDS.name)
_METAVARS = {int: "N", float: "X", Path: "PATH"}


def add_shared(
    parser: ArgumentParser,
    formats: Sequence[str] = (),
    *,
    rows: bool = True,
    scoring: bool = False,
    several: bool = False,
    any_benchmarks: bool = False,
) -> None:
    """The benchmark and where its data is; which `rows` are meant; and the `scoring` options.

    With `several`, --config and --records may each be given more than once. With
    `any_benchmarks`, the files may say which they are of, and --data is a list.
    """
    names = ", ".join(map(registry.short_name, registry.BENCHMARKS))
    optional = "; may be left out where the files state theirs" * any_benchmarks
    parser.add_argument("benchmark", metavar="BENCH", help=names + optional)
    if formats:
        parser.add_argument("--format", choices=("table", *formats), help="by default a table")
    group, repeated = parser.add_argument_group("data"), REPEATABLE if several else ()
    source = group.add_mutually_exclusive_group()
    source.add_argument(
        "--data",
        dest=DATA_DIR.name,
        action="append" if any_benchmarks else "store",
        metavar="DIR",
        help=DATA_DIR.help + "; for several benchmarks, give each as BENCH=DIR" * any_benchmarks,
    )
    source.add_argument("--demo", action="store_true", help="the small made-up demo data")
    add_options(source, lambda its: [RECORDS] if RECORDS in its.data_options else [], repeated)
    add_options(group, lambda its: (o for o in its.data_options if o not in (DATA_DIR, RECORDS)))
    add_options(group, lambda its: ROW_OPTIONS if rows else (), repeated)
    if scoring:
        add_options(parser.add_argument_group("scoring"), lambda its: its.scoring_options)


def add_options(
    group: Any, options_of: Callable[[Benchmark], Iterable[Option]], repeated: Sequence[str] = ()
) -> None:
    """A flag for each, whose help names the benchmarks that take it unless all do."""
    found: dict[str, tuple[Option, list[str]]] = {}
    for name in registry.BENCHMARKS:
        for option in options_of(registry.benchmark(name)):
            found.setdefault(option.name, (option, []))[1].append(registry.short_name(name))
    for option, owners in found.values():
        if option.value_type is not object:
            whose = f"{', '.join(owners)}: " if len(owners) < len(registry.BENCHMARKS) else ""
            add_flag(group, option, whose, option.name in repeated)


def add_flag(group: Any, option: Option, whose: str = "", repeated: bool = False) -> None:
    kind = option.value_type
    how: dict[str, Any] = {"type": str if kind is Path else kind, "metavar": _METAVARS.get(kind)}
    how |= {"action": "append"} if repeated else {}
    group.add_argument(
        f"--{option.name.replace('_', '-')}",
        help=whose + option.explained.replace("%", "%%") + "; give it again for more" * repeated,
        **({"action": BooleanOptionalAction} if kind is bool else how),
    )


def keywords(args: Namespace) -> dict[str, Any]:
    """The flags as a function's keywords."""
    given = {name: v for name, v in vars(args).items() if name not in ("command", "run", "format")}
    if given.pop("demo", False):
        given[DATA_DIR.name] = registry.demo_folder(args.benchmark)
    return given | ({"by": tuple(args.by)} if given.get("by") else {})


def scoring(args: Namespace, model: str | None = None) -> Scoring:
    """From the flags that options have made, for a command that has others too."""
    given, every = keywords(args), list(map(registry.benchmark, registry.BENCHMARKS))
    options = (o for its in every for o in (*ROW_OPTIONS, *its.data_options, *its.scoring_options))
    stated = {option.name: given.get(option.name) for option in options}
    return Scoring.of(args.benchmark, stated, by=given.get("by"), model=model)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))
