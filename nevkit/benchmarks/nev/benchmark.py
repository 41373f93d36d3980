"""nev-bench, as shared code sees it."""

import re
from collections.abc import Mapping, Sequence

from nevkit.benchmarks.nev import heldout
from nevkit.benchmarks.nev.flows.task import FlowsTask
from nevkit.benchmarks.nev.mind2web import tasks
from nevkit.benchmarks.nev.miniwob.steps import MiniwobSteps
from nevkit.benchmarks.nev.miniwob.task import MiniwobTask
from nevkit.benchmarks.nev.scripted.answers import SCRIPTED
from nevkit.benchmarks.nev.webchain.task import WebchainSteps
from nevkit.core.benchmark import Baseline, Benchmark, LeaderboardRow
from nevkit.core.options import DataOptions
from nevkit.core.probe import Probe
from nevkit.core.row import Reference
from nevkit.core.task import Task
from nevkit.systemone.baselines import BASELINES

_MIND2WEB = re.compile(r"mind.?2.?web|(?<![a-z0-9])m2w(?![a-z0-9])", re.IGNORECASE)


def _baselines(task: Task) -> Mapping[str, Baseline]:
    is_scripted = isinstance(task, MiniwobTask | FlowsTask | MiniwobSteps)
    return BASELINES | ({"scripted": SCRIPTED} if is_scripted else {})


def _published(task: Task) -> list[LeaderboardRow]:
    if isinstance(task, tasks.Mind2WebTask):
        return tasks.published_rows(task.variant)
    return heldout.published_rows() if isinstance(task, heldout.HeldoutTask) else []


def _probes(task: Task, options: DataOptions) -> Sequence[Probe]:
    from nevkit.systemone.probes import STEP_PROBES

    return STEP_PROBES if task.info.request_format == "systemone" else ()


def _is_mind2web(reference: Reference) -> bool:
    """Records that another script rebuilt may be of any split."""
    meta = reference.get("meta") or {}
    named = (str(meta.get(key)) for key in ("source", "dataset", "id"))
    return "action_uid" in meta or any(map(_MIND2WEB.search, named))


BENCHMARK = Benchmark(
    name="nev-bench",
    description="pick the next browser step",
    homepage="https://huggingface.co/datasets/akshat-OwO/nev-bench",
    license="cc-by-4.0",
    licenses={"miniwob-steps": "mit"},
    citation="@misc{nevbench, title = {nev-bench}, author = {akshat-OwO}, "
    "url = {https://huggingface.co/datasets/akshat-OwO/nev-bench}}",
    configs=[
        heldout.HeldoutTask(),
        *tasks.TASKS,
        tasks.IdsConfig(),
        MiniwobTask(),
        FlowsTask(),
        MiniwobSteps(),
        WebchainSteps(),
    ],
    baselines=_baselines,
    published=_published,
    probes=_probes,
    private_configs=[task.config for task in tasks.TASKS],
    private_source="Mind2Web",
    is_private=_is_mind2web,
)
