"""A long warning is shown once in a process, unless the user asks for more."""

import subprocess
import sys
import warnings

import pytest

from nevkit.core.errors import LONG_WARNING, BenchWarning, warn

LONG = "x" * (LONG_WARNING + 1)


@pytest.fixture
def shown():
    """What reaches a user who has Python's default filter."""
    messages = []
    with warnings.catch_warnings(action="default"):
        original = warnings._showwarnmsg_impl
        warnings._showwarnmsg_impl = lambda its: messages.append(str(its.message))
        yield messages
        warnings._showwarnmsg_impl = original


def test_a_long_one_is_shown_once_and_a_short_one_again(shown):
    warn(LONG, "short")
    warn(LONG, "short", LONG + "y")
    assert shown == [LONG, "short", "short", LONG + "y"]


def test_one_that_was_ignored_or_recorded_has_not_been_shown(shown):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "xx", module=__name__)
        warn(LONG)
    with warnings.catch_warnings(record=True):
        warn(LONG)
    assert shown == []
    warn(LONG)
    assert shown == [LONG]


def test_a_filter_for_other_warnings_changes_nothing(shown):
    for other in ({"message": "y"}, {"module": "other"}, {"category": FutureWarning}):
        warnings.filterwarnings("always", **other)
    warn(LONG)
    warn(LONG)
    assert shown == [LONG]


def test_whoever_raises_records_or_asks_always_gets_it_again(shown):
    warn(LONG)
    for _ in range(2):
        with warnings.catch_warnings(action="error"), pytest.raises(BenchWarning):
            warn(LONG)
        with warnings.catch_warnings(record=True) as caught:
            warn(LONG)
        assert len(caught) == 1
        with warnings.catch_warnings(action="always"):
            warn(LONG)
    assert shown == [LONG] * 3


@pytest.mark.slow
def test_scoring_twice_shows_it_once_and_keeps_it_in_both_results():
    script = f"""
import web4_bench
run = web4_bench.predict(web4_bench.load(split="test", data_dir=web4_bench.DEMO), "random")
first = web4_bench.score(run)
second = web4_bench.score(run)
assert first["warnings"] == second["warnings"]
print(next(text for text in second["warnings"] if len(text) > {LONG_WARNING}))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr.count(done.stdout.strip())) == (0, 1), done.stderr
