"""What a Mind2Web score says."""

import warnings

import evaluate
import pytest

import nev_bench
from nev_bench import BenchWarning
from nevkit.analysis.published import mismatches
from nevkit.benchmarks.nev.benchmark import BENCHMARK
from tests.support.mind2web_folders import load, upstream_record, write_built
from tools.fixtures.mind2web import row_of, write_shard

PAGE = "<a href=# data-is=target>Here</a><button data-is=target>Go</button><a href=#>Help</a>"
IDS = ["a0", "a1", "a2", "b0"]


def clicks(*targets):
    return [{"operation": "CLICK", "click_target": target} for target in targets]


@pytest.fixture
def ds(tmp_path):
    write_shard(tmp_path / "m2w", [row_of(PAGE, id=id, annotation_id=id[0]) for id in IDS])
    return load(tmp_path, [*IDS, "gone"])


def test_any_positive_counts_and_tasks_weigh_alike(ds):
    metric = evaluate.load("nev-bench")
    result = metric.compute(predictions=clicks(1, 3, 3, 2), references=ds["reference"])
    assert result["steps_fully_right"] == result["accuracy_target"] == 2 / 4
    assert result["steps_fully_right_per_task"] == pytest.approx((1 / 3 + 1) / 2)
    assert result["accuracy_target_per_task"] == pytest.approx((1 / 3 + 1) / 2)
    assert result["accuracy_operation_per_task"] == 1
    assert [result[key] for key in ("tasks", "n_rows", "n_listed", "n_skipped")] == [2, 4, 5, 1]


def test_a_score_says_what_it_rests_on(ds):
    with pytest.warns(BenchWarning) as caught:
        result = nev_bench.score(clicks(1, 1, 1, 1), ds)
    said = " ".join(str(warning.message) for warning in caught)
    assert "4 rows from 5 listed IDs; 1 missing or skipped (1 not in the source)" in said
    assert "our own rebuild (rebuilt-2)" in said
    assert "success rate" not in f"{said} {result}".lower()


def test_only_upstreams_records_stand_beside_the_published_figures(ds, tmp_path):
    published = BENCHMARK.published(BENCHMARK.task("mind2web-explicit"))[0]
    assert list(mismatches(nev_bench.score(clicks(1, 1, 1, 1), ds), published)) == [
        "rebuilt-2 data"
    ]
    write_built(tmp_path / "theirs", [upstream_record(id, _meta={"id": id}) for id in IDS])
    theirs = load(tmp_path / "theirs", IDS)
    with warnings.catch_warnings():
        warnings.simplefilter("error", BenchWarning)
        result = nev_bench.score([{"operation": "CLICK"}] * 4, theirs)
    assert list(mismatches(result, published)) == []
