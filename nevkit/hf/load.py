"""`load`: a benchmark as a dataset, with no need for the registered names."""

import re
from typing import Any

import datasets

from nevkit import catalog
from nevkit.errors import BenchError
from nevkit.hf.names import builder_module
from nevkit.rows import read_reference
from nevkit.selection import Ids, choose, list_places
from nevkit.task import Task

_PREPARING = ("download_mode", "num_proc", "verification_mode", "download_config")


def load(
    benchmark: str,
    config: str | None,
    split: str | None,
    sample: int | None,
    ids: Ids | None,
    keywords: dict[str, Any],
) -> Any:
    task = catalog.benchmark(benchmark).task(config)
    streaming, in_memory = keywords.pop("streaming", False), keywords.pop("keep_in_memory", False)
    preparing = {name: keywords.pop(name) for name in _PREPARING if name in keywords}
    # A split may be sliced or joined, as in `test[:10]+calibration`.
    named = [] if split in (None, "all") else re.findall(r"(?:^|\+)\s*([^[+\s]+)", str(split))
    if named and "mind2web_splits" in task.keywords:
        keywords["mind2web_splits"] = tuple(dict.fromkeys(named))
    where = catalog.where(task, {name: keywords.get(name) for name in catalog.DATASET_KEYWORDS})
    for name in named:
        task.check_split(where, name)

    builder = datasets.load.import_main_class(builder_module(benchmark))(task.config, **keywords)
    builder.check_has_rows(named)
    if streaming:
        if sample is not None or ids is not None:
            raise BenchError("A stream cannot be sampled by id. Leave out streaming=True.")
        return builder.as_streaming_dataset(split=split)
    builder.download_and_prepare(**preparing)
    ds = builder.as_dataset(split=split, in_memory=bool(in_memory))
    if sample is None and ids is None:
        return ds
    if split is not None:
        return ds.select(_choose(ds, task, sample, ids))
    return _from_each_split(ds, task, sample, ids)


def _choose(ds: Any, task: Task, sample: int | None, ids: Ids | None) -> list[int]:
    places = list_places(task, map(read_reference, ds["reference"]))
    return choose(ds["id"][:], places, sample, ids)


def _from_each_split(ds: Any, task: Task, sample: int | None, ids: Ids | None) -> Any:
    """A sample is of each split; ids may be of any, and a split with none of them is dropped."""
    own = {name: part["id"][:] for name, part in ds.items()}
    everything = [id for found in own.values() for id in found]
    wanted = None
    if ids is not None:
        places = range(len(everything)) if task.listed else None
        wanted = [everything[n] for n in choose(everything, places, None, ids)]
    parts = {}
    for name, found in own.items():
        here = wanted and list(filter(set(found).__contains__, wanted))
        if here != []:
            parts[name] = ds[name].select(_choose(ds[name], task, sample, here))
    return datasets.DatasetDict(parts)
