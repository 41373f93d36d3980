"""The config `miniwob`: a row is a task and a seed."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from nevkit.benchmarks.nev.live import check_no_data_dir
from nevkit.benchmarks.nev.miniwob import facts
from nevkit.benchmarks.nev.miniwob.seeds import SEEDS, seeds_in
from nevkit.browser.episode_task import EPISODE_INFO, EpisodeTask
from nevkit.core import jsontext
from nevkit.core.errors import BenchError, quoted
from nevkit.core.options import DataOptions
from nevkit.core.row import Origin, Row, Scalar
from nevkit.core.task import Source

if TYPE_CHECKING:
    from nevkit.browser.episode import Episode

COLUMNS: dict[str, type] = {"task": str, "family": str, "seen": str, "seed": int}


class MiniwobTask(EpisodeTask):
    benchmark = "nev-bench"
    config = "miniwob"
    description = "Whole MiniWoB++ tasks, played in a browser on your machine."
    info = replace(EPISODE_INFO, data_options=[SEEDS], breakdowns=["seen", "family"])

    def splits(self, options: DataOptions) -> tuple[str, ...]:
        check_no_data_dir(self, options)
        return ("test",)

    def open(self, options: DataOptions) -> Source:
        spelled = options.values[SEEDS.name]
        seeds, families = seeds_in(spelled), facts.families()
        source = jsontext.digest(facts.version(), *families)[:16]

        def rows(split: str) -> Iterator[Row]:
            n_rows = len(families) * len(seeds)
            origin = Origin(self.benchmark, self.config, split, source, "official", n_rows)
            for task, (family, seen) in families.items():
                for seed in seeds:
                    columns: dict[str, Scalar] = {"task": task, "family": family, "seen": seen}
                    request = {"task": task, "seed": seed}
                    about = {"cluster": family, SEEDS.name: spelled}
                    yield origin.row(f"{task}/{seed}", columns | {"seed": seed}, request, **about)

        return Source(jsontext.digest(source, spelled), COLUMNS, rows)

    def episode(self, row: Row) -> "Episode":
        from nevkit.benchmarks.nev.miniwob.episode import MiniwobEpisode

        task, seed = row.request.get("task"), row.request.get("seed")
        if str(task) not in facts.families() or type(seed) is not int:
            raise BenchError(
                f"The request of {quoted(row.id)} names no task and seed. Keep it as it was loaded."
            )
        return MiniwobEpisode(row.id, str(task), seed)
