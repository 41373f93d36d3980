"""The engines without a model, and the settings for those with one."""

import json

import pytest

from nevkit.benchmarks.wci.benchmark import BENCHMARK
from nevkit.benchmarks.wci.protocol import SPLITS
from nevkit.core.row import Row
from tests.support.wci import (
    DEMO,
    TASK,
    cached_rows,
    judge,
    load_rows,
    shop,
    upstream,
    write_scenarios,
)

BASELINES = BENCHMARK.baselines(TASK)


@pytest.mark.parametrize("split", SPLITS)
@pytest.mark.parametrize("name", ["random", "first", "lexical", "goal-blind"])
def test_a_baseline_names_a_real_control_from_the_request_alone(name, split):
    for row in cached_rows(DEMO, split).values():
        reply = BASELINES[name](Row(row.request, {}))
        assert reply == BASELINES[name](row)
        assert judge(row, reply).reason in ("passed", "matched another element", "decoy"), row.id


def test_first_takes_the_first_control_and_lexical_follows_the_goal(tmp_path):
    plums = shop("north", target=2)
    plums["meta"]["tasks"]["multiStep"][0]["goal"] = "Order some plums."
    rows = load_rows(write_scenarios(tmp_path, plums, shop("south")))
    for id, row in rows.items():
        if id.startswith("north"):
            assert judge(row, BASELINES["lexical"](row)).passed, id
        if "wci" not in id:
            assert judge(row, BASELINES["first"](row)).passed == id.startswith("south"), id


def test_random_spreads_over_the_options(tmp_path):
    folder = write_scenarios(tmp_path, *(shop(f"shop{n}") for n in range(30)))
    rows = load_rows(folder, config="interactive-candidates").values()
    assert {json.loads(BASELINES["random"](row))["final_action"] for row in rows} == set("012")


@pytest.mark.parametrize("protocol", ["paper", "current"])
def test_goal_blind_passes_48_of_the_50_grounding_tasks(reference, protocol):
    rows = cached_rows(upstream(reference), "test", protocol)
    grounding = [row for id, row in rows.items() if id.endswith("/wci-grounding")]
    failed = [r for r in grounding if not judge(r, BASELINES["goal-blind"](r)).passed]
    assert len(grounding) == 50
    assert [row.columns["scenario"] for row in failed] == ["flight-booking", "social-feed"]


@pytest.mark.parametrize(("split", "kind"), [("test", "multistep"), ("single_shot", "singleShot")])
def test_chat_settings_are_upstreams(reference, split, kind):
    config = json.loads((reference / "wci/upstream/demo/public/eval-config.json").read_bytes())
    own = config["inference"][kind]
    assert TASK.info.settings(next(iter(cached_rows(DEMO, split).values()))) == {
        "temperature": own["temperature"],
        "max_tokens": own["maxTokens"],
        "reasoning": own["reasoning"],
    }
