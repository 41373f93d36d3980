import re
import sys
from pathlib import Path
from types import ModuleType

import huggingface_hub
import pytest
import yaml

from nevkit.core import registry
from nevkit.core.errors import BenchError
from nevkit.hf.api import score
from nevkit.predictions.selection import Selection


def scored(benchmark, **keywords):
    chosen = {"data_dir": registry.demo_folder(benchmark), "split": "test"}
    selection = Selection.of(benchmark, chosen)
    baseline = next(iter(selection.benchmark.baselines(selection.task).values()))
    return score(benchmark, {r.id: baseline(r) for r in selection.rows()}, **chosen, **keywords)


def entries(text):
    return huggingface_hub.parse_eval_result_entries(yaml.safe_load(text))


def test_a_huggingface_hub_without_the_types_is_named(monkeypatch):
    result = scored("nev")
    monkeypatch.setitem(sys.modules, "huggingface_hub", ModuleType("huggingface_hub"))
    with pytest.raises(BenchError, match=r"too old.*--upgrade huggingface_hub"):
        result.to_eval_results("me/data")


class TestWithTheHubsTypes:
    # The oldest huggingface_hub that we support has none, and there the test above is all.
    __test__ = hasattr(huggingface_hub, "EvalResultEntry")

    @pytest.mark.parametrize(
        ("benchmark", "config", "rate"),
        [
            ("nev", "heldout", "steps_fully_right"),
            ("web4", "v1", "decision_accuracy"),
            ("wci", "wci-grounding", "pass_rate"),
        ],
    )
    def test_the_hubs_own_parser_reads_it(self, benchmark, config, rate):
        result = scored(benchmark)
        found = entries(result.to_eval_results("me/data"))
        assert (found[0].dataset_id, found[0].task_id) == ("me/data", f"{config}_test_{rate}")
        assert len({entry.task_id for entry in found}) == len(found) > 1
        for entry in found:
            name = entry.task_id.removeprefix(f"{config}_test_")
            assert entry.value == result[name]
            assert entry.notes.startswith("demo data; ")
            assert f"{result[name + '_ci'][1]:.4f}" in entry.notes
            assert entry.notes.endswith(result["signature"])

    @pytest.mark.parametrize("benchmark", ["nev-bench", "web4-bench", "wci-bench"])
    def test_the_documented_eval_yaml_lists_the_default_ids(self, benchmark):
        page = (Path(__file__).parents[3] / "docs/hub.md").read_text("utf-8")
        files = map(yaml.safe_load, re.findall(r"(?s)```yaml\n(.*?)```", page))
        (tasks,) = (file["tasks"] for file in files if file["name"] == benchmark)
        result = scored(benchmark)
        # Some rates need other data or options, and a task must be there for each.
        result.figures.update(dict.fromkeys(result.task.info.rates, 0.5))
        written = entries(result.to_eval_results("me/data"))
        assert [task["id"] for task in tasks] == [entry.task_id for entry in written]
        assert all(task["id"].startswith(f"{task['config']}_{task['split']}_") for task in tasks)

    def test_a_task_id_gives_one_entry_with_its_revision_and_source(self):
        result = scored("nev", flat=True)
        text = result.to_eval_results(
            "me/data", task_id="steps", revision="ab12", source_url="https://x"
        )
        (entry,) = entries(text)
        assert (entry.task_id, entry.value) == ("steps", result["steps_fully_right"])
        assert (entry.dataset_revision, entry.source_url) == ("ab12", "https://x")

    def test_the_dataset_needs_its_owner(self):
        with pytest.raises(BenchError, match="owner/name"):
            scored("nev").to_eval_results("nev-bench")

    def test_the_command(self, cli, tmp_path):
        out = tmp_path / "run.jsonl"
        assert cli("run", "nev", "--demo", "--engine", "first", "--out", out)[0] == 0
        flags = ["--demo", "--format", "eval-results", "--dataset-id", "me/data"]
        status, printed, _ = cli("score", "nev", out, *flags)
        expected = score("nev", out, data_dir=registry.demo_folder("nev"))["steps_fully_right"]
        assert (status, entries(printed)[0].value) == (0, expected)
