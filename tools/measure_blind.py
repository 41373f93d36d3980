"""Measure the blind baselines that a leaderboard shows beside the published rows.

    python -m tools.measure_blind BENCH PATH_TO_OFFICIAL_DATA

Run it after changing a blind baseline, a rule or the pinned data. It rewrites blind.json in the
benchmark's package, so that a leaderboard needs no data.
"""

import argparse
import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from itertools import product
from pathlib import Path
from typing import Any

from nevkit.analysis.leaderboard.blind import best_blind, shipped_file
from nevkit.analysis.leaderboard.lines import ranking_of, row_of
from nevkit.core import registry
from nevkit.core.benchmark import LeaderboardRow
from nevkit.core.options import DataOptions
from nevkit.core.task import Task
from nevkit.predictions.selection import Selection


def measured(name: str, data_dir: str) -> Iterator[dict[str, Any]]:
    """For each way of scoring the published rows: their splits, and all of the overview's."""
    benchmark = registry.benchmark(name)
    for task in benchmark.tasks:
        published = benchmark.published(task)
        bars = {(row.protocol, str(row.options)): row for row in published}.values()
        splits = [row.split for row in published]
        if task.config == benchmark.overview:
            splits += task.splits(DataOptions())
        for split, protocol in dict.fromkeys(product(splits, [bar.protocol for bar in bars])):
            chosen = {"config": task.config, "split": split, "protocol": protocol}
            rows = list(Selection.of(name, {"data_dir": data_dir, **chosen}).rows())
            for bar in (bar for bar in bars if bar.protocol == protocol):
                best = best_blind(task, rows, bar.options, ranking_of(task, published, ()))
                if best is None or best[2].data != "official":
                    raise SystemExit(f"{data_dir} is not the official data of {task}.")
                row = row_of(*best[:2])
                row = replace(row, figures=_shown(task, row.figures, bar))
                yield {"row": asdict(row), "blind": asdict(best[2])}


def _shown(task: Task, figures: Mapping[str, Any], bar: LeaderboardRow) -> dict[str, Any]:
    """The figures that a leaderboard has a place for."""
    names = {*task.info.by_name, *bar.figures, "n_unanswered", "n_invalid"}
    kept = {key: value for key, value in figures.items() if key.removesuffix("_ci") in names}
    for key in kept.keys() & {f"by_{column}" for column in task.info.breakdowns}:
        kept[key] = {
            group: {name: value for name, value in its.items() if name in names}
            for group, its in kept[key].items()
        }
    return kept


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark")
    parser.add_argument("data")
    arguments = parser.parse_args()
    name = registry.full_name(arguments.benchmark)
    lines = ",\n".join(map(json.dumps, measured(name, arguments.data)))
    Path(str(shipped_file(name))).write_bytes(f"[\n{lines}\n]\n".encode())


if __name__ == "__main__":
    import nevkit.benchmarks  # noqa: F401 (it registers them)

    main()
