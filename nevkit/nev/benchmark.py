"""nev-bench, as shared code sees it."""

from nevkit.nev.heldout import HeldoutTask
from nevkit.nev.mind2web.tasks import TASKS
from nevkit.task import Benchmark


class NevBench(Benchmark):
    name = "nev-bench"
    hub_configs = ("heldout", "mind2web-ids")

    def __init__(self) -> None:
        self.tasks = {task.config: task for task in (HeldoutTask(), *TASKS)}


BENCHMARK = NevBench()
