"""Which rows may be trained on."""

from dataclasses import replace
from pathlib import Path

from nevkit.core import registry
from nevkit.core.errors import BenchError, quoted
from nevkit.core.row import Reference
from nevkit.predictions.selection import Selection
from nevkit.training.records import export_mark

_TRAIN = "train"


def training_rows(asked: Selection, job: str, allow_test: bool | None) -> Selection:
    """Chosen before any data is read: a test split may be gigabytes away.

    `allow_test` is None for a job that has no such option.
    """
    task = asked.task
    if task.info.request_format != "systemone":
        names = (t.config for t in asked.benchmark.tasks if t.info.request_format == "systemone")
        raise BenchError(
            f"{task} has no System One questions to {job}. Choose a "
            f"config that has: {', '.join(names) or 'there is none'}."
        )
    asked = replace(asked, config=task.config, unlabelled=True)
    training = [
        split
        for split in dict.fromkeys((_TRAIN, task.info.tuning_split or _TRAIN))
        if split in task.splits(replace(asked, split=(split,)).data_options)
    ]
    if not asked.split:
        asked = replace(asked, split=tuple(training[:1]) or asked.splits)
    tests = [split for split in asked.splits if split not in training]
    options = asked.data_options
    # A single set of the user's own records is called `test`, but is held out from nothing.
    if tests and not allow_test and (options.records is None or options.has_own_splits):
        harm = f"{task.benchmark}: training on it disqualifies an entry and voids its score"
        if options.has_own_splits:
            harm = "your records: training on it voids its score"
        ways = [f"{job} `{split}` instead" for split in training[:1]]
        if allow_test is not None:
            ways.append(
                "pass --allow-test (allow_test=True) if the model will never be scored there"
            )
        advice = ", or ".join(ways) or "choose data that has a `train` split"
        raise BenchError(
            f"`{tests[0]}` is a test split of {harm}. {advice[0].upper()}{advice[1:]}."
        )
    return asked


def check_is_no_test_file(records: object) -> None:
    path = Path(records) if isinstance(records, str) else None
    if path and path.name.lower().startswith("test.") and path.is_file():
        raise BenchError(
            f"{path} is named as a test split: training on it voids its score. Pass its folder, "
            "whose `train` is then used. If it holds no test rows, rename it."
        )


def check_is_no_test_row(reference: Reference) -> None:
    """A test row stays one when it comes back among the user's own records."""
    meta = reference.get("meta", {})
    mark = export_mark(meta) or {}
    is_test = reference["private"] or mark.get("private")
    if mark and mark.get("data") != "custom" and mark["benchmark"] in registry.BENCHMARKS:
        tuning = (task.info.tuning_split for task in registry.benchmark(mark["benchmark"]).tasks)
        is_test = is_test or mark.get("split") not in (_TRAIN, *tuning)
    if is_test or meta.get("split") == "test":
        raise BenchError(
            f"The record {quoted(reference['id'], 120)} is from a test split, as its `_meta` says. "
            "Training on it voids every score there. Leave such records out."
        )
