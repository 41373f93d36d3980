"""A score of other requests than the benchmark's says so, on every route that can know."""

import json

import pytest

import wci_bench
import web4_bench


def with_hint(row):
    request = json.loads(row["request"])
    request["messages"][-1]["content"] += " The answer is the second one."
    return {"request": json.dumps(request)}


@pytest.fixture(scope="module")
def ds():
    return wci_bench.load(split="test", data_dir=wci_bench.DEMO)


def test_every_route_signs_them_alike(ds, tmp_path):
    edited, path, saved = ds.map(with_hint), tmp_path / "run.jsonl", tmp_path / "saved.parquet"
    plain, run = (
        wci_bench.predict(ds, "goal-blind"),
        wci_bench.predict(edited, "goal-blind", out=path),
    )
    by_hand = edited.add_column("prediction", list(run["prediction"]))
    by_hand.to_parquet(saved)
    results = [
        wci_bench.score(run),
        wci_bench.score(run.remove_columns("request")),
        wci_bench.score(run.to_pandas()),
        wci_bench.score(by_hand),
        wci_bench.score(by_hand, data_dir=wci_bench.DEMO),
        wci_bench.score(list(run["prediction"]), edited),
        wci_bench.score(path, data_dir=wci_bench.DEMO),
        wci_bench.score(path, ds),
        wci_bench.score(saved),
    ]
    (signature,) = {result["signature"] for result in results}
    assert signature != wci_bench.score(plain)["signature"]
    assert signature == json.loads(path.read_text().split("\n")[0])["meta"]["signature"].replace(
        "|requests:", "|scoring:paper|min_coverage:0.6|requests:"
    )
    for result in results:
        assert result["faults"] == {"edited_requests": len(ds)}
        assert "edited requests" in str(result).split("\n")[0]
    assert "Asked edited requests" in wci_bench.report(run).html
    assert "different requests" in wci_bench.compare(run, plain)["warnings"][0]


def test_other_spacing_is_no_edit_and_other_edits_sign_otherwise(ds):
    def signature(change):
        return wci_bench.score(wci_bench.predict(ds.map(change), "goal-blind"))["signature"]

    spaced = signature(lambda row: {"request": json.dumps(json.loads(row["request"]), indent=1)})
    assert spaced == signature(lambda row: {})
    assert (
        len({spaced, signature(with_hint), signature(lambda row: with_hint(with_hint(row)))}) == 3
    )


@pytest.mark.slow
def test_on_official_data_it_gets_no_rank(reference):
    ds = wci_bench.load(split="test", data_dir=reference / "wci/upstream")
    runs = {"plain": ds, "hinted": ds.map(with_hint)}
    runs = {name: wci_bench.predict(its, "goal-blind") for name, its in runs.items()}
    rows = {row["name"]: row for row in wci_bench.leaderboard(runs, config="wci-grounding")["rows"]}
    assert rows["plain"]["rank"] is not None
    assert rows["hinted"]["rank"] is None
    assert [wci_bench.score(run)["data"] for run in runs.values()] == ["official", "edited"]
    with pytest.raises(wci_bench.BenchError, match="edited requests"):
        wci_bench.compare(runs["hinted"], "published:gpt-5")


def test_a_report_survives_requests_that_lost_their_questions():
    ds = web4_bench.load(split="test", data_dir=web4_bench.DEMO, sample=3)

    def shortened(row):
        request = json.loads(row["request"])
        request["questions"] = dict(list(request["questions"].items())[:2])
        return {"request": json.dumps(request)}

    assert "edited" in web4_bench.report(web4_bench.predict(ds.map(shortened), "first")).html


def test_tidying_the_replies_does_not_hide_the_edit(ds):
    run = wci_bench.predict(ds.map(with_hint), "goal-blind")
    tidied = run.map(lambda row: {"prediction": row["prediction"] + "\n"}, remove_columns="request")
    assert wci_bench.score(tidied)["faults"] == {"edited_requests": len(ds)}


def test_predict_says_that_it_applies_no_transform(ds):
    with pytest.warns(wci_bench.BenchWarning, match="transform is not applied"):
        wci_bench.predict(ds.with_transform(dict), "goal-blind")
