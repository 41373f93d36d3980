"""A benchmark as a dataset, with no need for the registered names."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import datasets

from nevkit.core.errors import BenchError
from nevkit.core.row import read_reference
from nevkit.hf.names import builder_module
from nevkit.predictions.selection import Selection

_PREPARING = ("download_mode", "download_config", "verification_mode", "num_proc")
_BUILDING = ("cache_dir", "features", "storage_options", "writer_batch_size", "dataset_name")
DATASETS_KEYWORDS = ("streaming", "keep_in_memory", *_BUILDING, *_PREPARING)
"""Those of `load_dataset` that `load` hands on."""


def load(asked: Selection, split: Any, theirs: Mapping[str, object]) -> Any:
    """`split` is as `datasets` takes it, and `theirs` has values of `DATASETS_KEYWORDS`."""
    building, preparing = ({k: theirs.get(k) for k in keys} for keys in (_BUILDING, _PREPARING))
    streaming = theirs.get("streaming")
    is_part = asked.sample is not None or asked.ids is not None
    if streaming and is_part:
        raise BenchError("A stream cannot be sampled by id. Leave out streaming=True.")
    # A split may be sliced or joined, as in `test[:10]+calibration`.
    named = [] if split in (None, "all") else re.findall(r"(?:^|\+)\s*([^[+\s]+)", str(split))
    builder_class = datasets.load.import_main_class(builder_module(asked.benchmark.name))
    builder = builder_class(asked.config, tuple(named), **building, **asked.given)
    builder.check_has_rows()
    if streaming:
        return builder.as_streaming_dataset(split=split)
    builder.download_and_prepare(**preparing)
    ds = builder.as_dataset(split=split, in_memory=bool(theirs.get("keep_in_memory")))
    if not is_part:
        return ds
    return _from_each_split(ds, asked) if split is None else _chosen(ds, asked)


def _chosen(ds: Any, asked: Selection) -> Any:
    references = (read_reference(text) for text in ds["reference"])
    return ds.select(asked.choose(ds["id"][:], references))


def _from_each_split(ds: Any, asked: Selection) -> Any:
    """A sample is of each split; ids may be of any, and a split with none of them is dropped."""
    own = {name: part["id"][:] for name, part in ds.items()}
    everything = [id for found in own.values() for id in found]
    wanted = None
    if asked.ids is not None:
        wanted = [everything[n] for n in replace(asked, sample=None).choose(everything, ())]
    parts = {}
    for name, found in own.items():
        here = wanted and list(filter(set(found).__contains__, wanted))
        if here != []:
            parts[name] = _chosen(ds[name], replace(asked, ids=here))
    return datasets.DatasetDict(parts)
