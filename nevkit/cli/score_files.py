"""The files that `score` is given, each with its benchmark and the flags that apply to it."""

import os
from argparse import Namespace
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from nevkit.cli import arguments
from nevkit.core import registry
from nevkit.core.errors import BenchError
from nevkit.core.options import DATA_DIR
from nevkit.predictions.stated import stated_benchmark
from nevkit.scoring.score import Scoring


def scorings_by_file(args: Namespace) -> dict[str, Scoring]:
    """By each file's name as it was typed. The files of a benchmark share its opened data."""
    benchmarks = _benchmarks_by_file(args.benchmark, args.files)
    names = list(dict.fromkeys(benchmarks.values()))
    taken = {name: _own_options(name) for name in names}
    folders, scorings = _folders(args.data_dir or (), names), {}
    for name in names:
        # A flag that no benchmark here takes stays, to be refused.
        others = dict.fromkeys(set().union(*taken.values()) - taken[name])
        own = vars(args) | others | {"benchmark": name, DATA_DIR.name: folders.get(name)}
        scoring = arguments.scoring(Namespace(**own), args.model)
        scorings[name] = replace(scoring, among_others=len(benchmarks) > 1)
    return {file: scorings[name] for file, name in benchmarks.items()}


def _benchmarks_by_file(first: str, rest: Sequence[str]) -> dict[str, str]:
    """`first` is a benchmark, or else one more file."""
    if (name := _benchmark_named(first)) is not None:
        if not rest:
            raise BenchError(f"Name the predictions too: nev-bench score {first} FILE.")
        return dict.fromkeys(rest, name)
    if not Path(first).suffix and not os.path.isfile(os.path.expanduser(first)):
        # More likely a mistyped benchmark than a missing file, and this says which there are.
        registry.full_name(first)
    return {file: stated_benchmark(Path(file).expanduser()) for file in (first, *rest)}


def _benchmark_named(text: str) -> str | None:
    with suppress(BenchError):
        return registry.full_name(text)
    return None


def _own_options(name: str) -> set[str]:
    benchmark = registry.benchmark(name)
    return {option.name for option in (*benchmark.data_options, *benchmark.scoring_options)}


def _folders(given: Sequence[str], names: Sequence[str]) -> Mapping[str, str]:
    """Each benchmark's `--data`."""
    folders = {}
    for text in given:
        prefix, equals, folder = text.partition("=")
        if equals and not os.path.exists(text) and (name := _benchmark_named(prefix)):
            if name not in names:
                raise BenchError(f"--data {text}: no file is of {name}. Leave it out.")
            folders[name] = folder
        elif len(names) == 1:
            folders[names[0]] = text
        else:
            raise BenchError(
                f"The files are of {' and '.join(names)}, so say whose data that is, as in "
                f"--data {registry.short_name(names[0])}={text}."
            )
    return folders
