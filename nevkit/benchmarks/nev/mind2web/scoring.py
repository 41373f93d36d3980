"""What a Mind2Web score adds to steps fully right: the average per task, and the steps left out."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from operator import attrgetter
from typing import Any

from nevkit.benchmarks.nev.mind2web.facts import UPSTREAM_BUILT
from nevkit.benchmarks.nev.mind2web.tally import account
from nevkit.core.prediction import Prediction
from nevkit.core.row import Reference
from nevkit.core.task import Figures
from nevkit.core.verdict import Verdict, pooled, rate
from nevkit.systemone.steps import KINDS, StepVerdict, judge_step

_STEP_FIELDS = attrgetter(*(field.name for field in fields(StepVerdict) if not field.kw_only))


@dataclass(frozen=True, slots=True)
class ListedVerdict(StepVerdict):
    has_task: bool
    split: tuple[str, str, int | None, int]
    """Its config and split, with the IDs listed and the steps left out."""


def judge_listed(reference: Reference, prediction: Prediction) -> ListedVerdict:
    verdict = judge_step(reference, prediction)
    skipped = sum(reference.get("skipped", {}).values())
    split = (reference["config"], reference["split"], reference.get("ids_listed"), skipped)
    parts: list[Any] = [*_STEP_FIELDS(verdict), verdict.cluster != verdict.id, split]
    return ListedVerdict(*parts, faults=verdict.faults)


def listed_figures(verdicts: Sequence[Verdict]) -> Figures:
    own = [verdict for verdict in verdicts if isinstance(verdict, ListedVerdict)]
    tasks = defaultdict(list)
    # Records that do not name their task cannot be averaged by it.
    for verdict in own if all(verdict.has_task for verdict in own) else ():
        tasks[verdict.cluster].append(verdict)
    figures: Figures = {}
    for name in ("steps_fully_right", *(f"accuracy_{kind}" for kind in KINDS)):
        counts = [pooled(steps, name) for steps in tasks.values()]
        rates = [right / total for right, total in counts if total]
        if rates or name == "steps_fully_right":
            figures[f"{name}_per_task"] = rate(math.fsum(rates), len(rates))
    splits = {verdict.split for verdict in own}
    listed = [count for _, _, count, _ in splits]
    return figures | {
        "tasks": len(tasks) or None,
        "n_listed": sum(filter(None, listed)) if all(listed) else None,
        "n_skipped": sum(skipped for *_, skipped in splits),
    }


def listed_warnings(references: Sequence[Reference]) -> Iterator[str]:
    splits = defaultdict(list)
    for reference in references:
        splits[reference["config"], reference["split"]].append(reference)
    for (_, split), scored in splits.items():
        first = scored[0]
        if first.get("skipped"):
            whole = account(first["n_rows"], first["ids_listed"], first["skipped"])
            yield f"{len(scored):,} rows of {split} are scored. It has {whole}."
    kinds = {reference["data"] for reference in references}
    if any(kind.startswith("demo+") for kind in kinds):
        yield (
            "The steps come from your Mind2Web files, but the ID lists are the demo's. For "
            "nev-bench's own lists, leave out --demo (data_dir=DEMO)."
        )
    for data in sorted({kind.removeprefix("demo+") for kind in kinds} - {UPSTREAM_BUILT, "demo"}):
        yield (
            f"These records are our own rebuild ({data}), not upstream's, so the score is not "
            "comparable with the published ones. For that, pass the output of upstream's "
            "m2w_build.py as mind2web= (--mind2web)."
        )
