"""What a benchmark declares is checked when it is imported."""

from dataclasses import replace

import pytest

from nevkit.core import registry
from nevkit.core.errors import BenchError
from nevkit.core.info import Metric, TaskInfo
from nevkit.core.options import Option
from nevkit.core.task import Config, Task

RATE = Metric("hits", "Hits", "Rows that are right")
WCI = registry.benchmark("wci")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"metrics": []}, "needs a metric"),
        ({"metrics": [replace(RATE, meaning="")]}, "a label and a meaning"),
        ({"metrics": [RATE, RATE]}, "declared twice"),
        ({"scoring_options": [Option("data_dir", help="again")]}, "declared twice"),
        ({"ranking": ["misses"]}, "only rates can rank"),
    ],
)
def test_a_faulty_task_is_refused(changes, message):
    with pytest.raises(TypeError, match=message):
        TaskInfo(**{"rule": "mine-1", "metrics": [RATE]} | changes)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"citation": ""}, "a citation"),
        ({"name": "other"}, "names another benchmark"),
        ({"overview": "every"}, "a config that it lacks"),
        ({"configs": WCI.configs[::-1]}, "first config must be a task"),
        ({"configs": [*WCI.configs, WCI.configs[0]]}, "its own name"),
    ],
)
def test_a_faulty_benchmark_is_refused(changes, message):
    with pytest.raises(TypeError, match=message):
        replace(WCI, **changes)


def test_a_faulty_option_is_refused():
    with pytest.raises(TypeError, match="Python name"):
        Option("min-coverage", help="a share")
    with pytest.raises(TypeError, match="no flag can take"):
        Option("seeds", list, help="some seeds")
    with pytest.raises(BenchError, match="no mode 'c'"):
        Option("mode", choices=("a", "b"), default="c", help="a mode")


@pytest.mark.parametrize(("name", "config"), [("nev", "mind2web-ids"), ("wci", "scenarios")])
def test_a_config_that_is_only_browsed_is_no_task(name, config, cli):
    found = registry.benchmark(name).config(config)
    assert (isinstance(found, Config), isinstance(found, Task), hasattr(found, "judge")) == (
        True,
        False,
        False,
    )
    status, _, err = cli("run", name, "--demo", "--config", config, "--dry-run")
    assert (status, "is for browsing" in err) == (2, True)
