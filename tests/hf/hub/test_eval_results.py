import sys
from types import ModuleType

import huggingface_hub
import pyarrow.parquet as pq
import pytest
import yaml

from nevkit.core import registry
from nevkit.core.errors import BenchError
from nevkit.hf.api import score
from nevkit.hf.manifest import read_manifest
from nevkit.predictions.selection import Selection
from tools.fixtures.steps import write_lines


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

    @pytest.mark.slow
    @pytest.mark.parametrize("benchmark", registry.BENCHMARKS)
    def test_a_builds_eval_yaml_lists_just_the_ids_of_its_scores(self, benchmark, built):
        listed = yaml.safe_load((built[benchmark] / "eval.yaml").read_text("utf-8"))
        assert list(listed) == ["name", "description", "evaluation_framework", "tasks"]
        tasks, written = [task.config for task in registry.benchmark(benchmark).tasks], []
        for shard in read_manifest(built[benchmark]).shards:
            if shard.config in tasks:
                rows = pq.read_table(built[benchmark] / shard.path).to_pylist()
                result = score(benchmark, [None] * len(rows), rows)
                # Some rates need other data or options, and a task must be there for each.
                result.figures.update(dict.fromkeys(result.task.info.rates, 0.5))
                written += [
                    {"id": entry.task_id, "config": shard.config, "split": shard.split}
                    for entry in entries(result.to_eval_results("me/data"))
                ]
        assert listed["tasks"] == written
        assert len({task["id"] for task in written}) == len(written) > 0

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

    def test_pooled_splits_are_said_to_have_no_task(self, cli, tmp_path):
        both = {"data_dir": registry.demo_folder("nev"), "split": ["calibration", "test"]}
        ids = Selection.of("nev", both).all_ids()
        run = write_lines(tmp_path / "run.jsonl", [{"id": id, "prediction": None} for id in ids])
        (tmp_path / "ids").write_text("\n".join(ids))
        flags = ["--demo", "--format", "eval-results", "--dataset-id", "me/data"]
        for rows, is_pooled in ((["--ids", tmp_path / "ids"], True), ([], False)):
            status, _, said = cli("score", "nev", run, *flags, *rows)
            assert (status, "No task of a built eval.yaml" in said) == (0, is_pooled)
