"""Calls in several threads leave the settings of the process alone."""

import csv
import gc
import logging
import os
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import datasets
import huggingface_hub.utils
import pytest

import nev_bench

pytestmark = pytest.mark.slow

CALLS = {
    "calibrate": lambda runs: nev_bench.calibrate(runs[0]),
    "compare": lambda runs: nev_bench.compare(*(run["test"] for run in runs)),
    "leaderboard": lambda runs: nev_bench.leaderboard([run["test"] for run in runs]),
    "score": lambda runs: nev_bench.score(runs[0]["test"]),
}


def settings():
    return (
        list(warnings.filters),
        warnings.showwarning,
        gc.isenabled(),
        csv.field_size_limit(),
        datasets.is_progress_bar_enabled(),
        huggingface_hub.utils.are_progress_bars_disabled(),
        [logging.getLogger(name).level for name in (None, "datasets", "huggingface_hub")],
        (sys.stdout, sys.stderr, os.getcwd(), dict(os.environ)),
    )


@pytest.fixture(scope="module")
def runs():
    ds = nev_bench.load(data_dir=nev_bench.DEMO)
    return [nev_bench.predict(ds, name) for name in ("lexical", "random")]


@pytest.mark.parametrize("name", CALLS)
def test_four_threads_touch_no_warning_filter(runs, name):
    # The first call imports libraries, which may add filters of their own.
    expected, touched_in = CALLS[name](runs), set()
    before, filters = settings(), warnings.filters

    def watch(frame, *_):
        """At every call, since the threads would show a filter that is put back only by luck."""
        if warnings.filters is not filters or filters != before[0]:
            touched_in.add(frame.f_code.co_qualname)

    with ThreadPoolExecutor(4, initializer=sys.setprofile, initargs=(watch,)) as pool:
        results = list(pool.map(CALLS[name], [runs] * 4))
    assert not touched_in
    assert settings() == before
    assert results == [expected] * 4
