"""A built dataset's `eval.yaml`: the tasks that a model's `.eval_results` refer to."""

from collections.abc import Sequence

import yaml

from nevkit.core.benchmark import Benchmark
from nevkit.hf.manifest import Shard
from nevkit.scoring.eval_results import default_task_id


def eval_yaml(benchmark: Benchmark, shards: Sequence[Shard]) -> str:
    """A task for each rate of each split that can be scored."""
    rates = {task.config: task.info.rates for task in benchmark.tasks}
    tasks = [
        {"id": default_task_id(s.config, s.split, rate), "config": s.config, "split": s.split}
        for s in shards
        for rate in rates.get(s.config, ())
    ]
    unofficial = sorted({shard.data for shard in shards} - {"official"})
    listed = {
        "name": benchmark.name + (f" ({', '.join(unofficial)} data)" if unofficial else ""),
        "description": benchmark.description[0].upper() + benchmark.description[1:],
        "evaluation_framework": "nev-bench",
        "tasks": tasks,
    }
    return yaml.safe_dump(listed, sort_keys=False)
