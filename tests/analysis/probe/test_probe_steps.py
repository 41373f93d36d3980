"""Planted habits on browser steps, and the mechanism: saving, resuming, failures and dry runs."""

import asyncio
import json
import random
import re

import pytest

import nev_bench
from nev_bench import BenchError, BenchWarning
from tools.fixtures.model_server import ModelServer
from tools.fixtures.steps import read_lines, write_lines

pytestmark = pytest.mark.filterwarnings("ignore::nev_bench.BenchWarning")
NAMES = ["Save", "Cancel", "Help", "Search", "Print", "Share", "Export", "Archive"]
ALL = ["shuffled", "no_instruction", "no_history", "no_page", "lexical_wrong", "repeated"]


def made_up_step(number):
    """One in three names its button, one in three its position, and the rest need the page."""
    draw = random.Random(number)
    names, target = draw.sample(NAMES, 6), draw.randrange(6)
    step = [
        f'Click "{names[target]}".',
        f"Click the {target + 1}th button.",
        "Do as the page says.",
    ]
    html = f"<p>Press {names[target]}</p>" + "".join(f"<button>{its}</button>" for its in names)
    record = nev_bench.step(
        step[number % 3],
        html,
        recent_actions=['CLICK [2] button "Help" → effect: dom'],
        target=f"button:nth-of-type({target + 1})",
        meta={"id": f"step-{number}"},
    )
    return json.loads(json.dumps(record))


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    return write_lines(tmp_path_factory.mktemp("steps") / "r.jsonl", map(made_up_step, range(60)))


@pytest.fixture(scope="module")
def ds(records):
    return nev_bench.load(split="test", records=records)


def reads(request):
    step, elements = (
        request["questions"]["operation"]["instructions"]["step"],
        request["state"]["elements"],
    )
    if place := re.search(r"(\d)th", step):
        return {"operation": "CLICK", "click_target": elements[int(place[1]) - 1]["index"]}
    text = str(request["state"]["page"]["content"]) if "page says" in step else step
    named = [its["index"] for its in elements if its["name"] in text]
    return {"operation": "CLICK" if named else "BLOCKED", "click_target": (named or ["1"])[0]}


def ignores_the_instruction(request):
    state = request["state"]
    named = (e["index"] for e in state["elements"] if e["name"] in str(state["page"]["content"]))
    return {"operation": "CLICK", "click_target": next(named, "1")}


def takes_number_one(request):
    return {"operation": "CLICK", "click_target": "1"}


def test_a_model_that_reads_is_exposed_by_nothing(ds):
    found = nev_bench.probe(ds, reads)
    probes = found["probes"]
    assert (found["raised"], list(probes)) == ([], ALL)
    assert (probes["shuffled"]["rate"], probes["shuffled"]["changed"]) == (1, 0)
    assert probes["no_instruction"]["rate"] == 0
    assert probes["no_history"]["difference"] == 0
    low, high = probes["no_page"]["difference_ci"]
    assert low < probes["no_page"]["difference"] == pytest.approx(-1 / 3)
    assert -1 / 3 < high < 0


@pytest.mark.parametrize("engine", ["first", takes_number_one])
def test_going_by_position_or_number_is_exposed(ds, engine):
    found = nev_bench.probe(ds, engine)
    assert "shuffled" in found["raised"]
    assert found["probes"]["shuffled"]["changed"] > 0.2
    assert "position or number" in found["probes"]["shuffled"]["sentence"]


def test_ignoring_the_instruction_is_exposed_however_high_the_score(ds):
    found = nev_bench.probe(ds, ignores_the_instruction)
    assert found["raised"] == ["no_instruction"]
    assert found["probes"]["no_instruction"]["rate"] == 1


def test_a_model_that_reads_and_is_always_wrong_does_not_ignore_the_instruction(ds):
    found = nev_bench.probe(
        ds, lambda r: reads(r) | {"operation": "BLOCKED"}, only="no_instruction"
    )
    assert (found["probes"]["no_instruction"]["unchanged_rate"], found["raised"]) == (0, [])


def test_noise_is_measured_and_not_taken_for_a_habit(ds):
    draw = random.Random(0)

    def unsteady(request):
        slip = {"click_target": draw.choice("123456")} if draw.random() < 0.4 else {}
        return reads(request) | slip

    found = nev_bench.probe(ds, unsteady)
    assert min(found["probes"][name]["changed"] for name in ("repeated", "shuffled")) > 0.15
    assert found["raised"] == []


def test_the_rate_where_lexical_is_wrong(ds):
    rows = nev_bench.score(nev_bench.predict(ds, "lexical"), per_row=True)["rows"]
    hard = ds.select([at for at, row in enumerate(rows) if not row["fully_right"]])
    on_hard, on_all = (
        nev_bench.score(nev_bench.predict(its, takes_number_one))["steps_fully_right"]
        for its in (hard, ds)
    )
    found = nev_bench.probe(ds, takes_number_one, only="lexical_wrong")
    (its,) = found["probes"].values()
    assert (its["n_rows"], its["rate"], its["unchanged_rate"]) == (len(hard), on_hard, on_all)
    assert its["difference_ci"][0] < on_hard - on_all < its["difference_ci"][1]
    assert 0 < len(hard) < len(ds) == found["run"]["asked"]


def test_few_rows_prove_nothing(ds):
    found = nev_bench.probe(ds, ignores_the_instruction, sample=3)
    assert (found["n_rows"], found["raised"]) == (3, [])
    assert "too few" in found["probes"]["no_instruction"]["sentence"]


def test_a_stopped_probe_resumes_with_the_same_result(ds, tmp_path):
    asked, out = [], tmp_path / "probe.jsonl"

    def counted(request):
        asked.append(request)
        if len(asked) == 100:
            raise KeyboardInterrupt
        return reads(request)

    with pytest.raises(KeyboardInterrupt):
        nev_bench.probe(ds, counted, out=out, model="mine")
    resumed = nev_bench.probe(ds, counted, out=out, model="mine")
    planned = nev_bench.probe(ds, counted, dry_run=True)
    assert resumed["run"]["reused"] == 99
    assert len(asked) - 1 == planned["requests"] == sum(planned["requests_by_probe"].values())
    assert resumed["probes"] == nev_bench.probe(ds, reads)["probes"]
    again = nev_bench.probe(ds, counted, out=out, model="mine")
    assert (again["run"]["asked"], again["probes"]) == (0, resumed["probes"])
    with pytest.raises(BenchError, match="another model's answers"):
        nev_bench.probe(ds, "first", out=out)


def test_its_file_never_passes_for_a_run(ds, tmp_path):
    out, run = tmp_path / "probe.jsonl", tmp_path / "run.jsonl"
    found = nev_bench.probe(ds, "lexical", out=out)
    assert found["official"] is False
    assert "|probe:1|" in found["signature"]
    assert "not official" in str(found)
    for use in (nev_bench.score, nev_bench.leaderboard, nev_bench.calibrate):
        with pytest.raises(BenchError, match="`probe` wrote this file"):
            use(out, ds=ds)
    with pytest.raises(BenchError, match="written by `probe`"):
        nev_bench.predict(ds, "lexical", out=out)
    nev_bench.predict(ds, "lexical", out=run)
    saved = run.read_bytes()
    with pytest.raises(BenchError, match="not by `probe`"):
        nev_bench.probe(ds, "lexical", out=run)
    assert run.read_bytes() == saved


def test_a_report_shows_a_result_its_file_or_its_json(ds, tmp_path):
    out, printed = tmp_path / "probe.jsonl", tmp_path / "probe.json"
    found = nev_bench.probe(ds, takes_number_one, model="<b>one</b>", out=out, only="shuffled")
    printed.write_text(json.dumps(found, indent=2), "utf-8-sig")
    run = nev_bench.predict(ds, "first", out=tmp_path / "run.jsonl")
    (page,) = {nev_bench.report(run, probes=its).html for its in (found, out, [printed])}
    assert "Probes of &lt;b&gt;one" in page
    assert "position or number" in page
    assert 'id="probes"' not in nev_bench.report(run).html
    for given, cause in [
        (tmp_path / "run.jsonl", "is not from `probe`"),
        ({"format": 1, "official": False}, "holds no whole result"),
        ({**found, "format": 2}, "Upgrade nev-bench"),
        ({**found, "benchmark": "wci-bench"}, "not nev-bench"),
    ]:
        with pytest.raises(BenchError, match=cause):
            nev_bench.report(run, probes=given)


def test_a_timeout_is_left_out_and_a_refusal_is_wrong(ds):
    async def picky(request):
        if not request["state"]["recent_actions"] and "th button" in str(request):
            await asyncio.sleep(60)
        return reads(request) if request["state"]["page"]["content"] else None

    with pytest.warns(BenchWarning) as told:
        found = nev_bench.probe(ds, picky, timeout=0.2, concurrency=32)["probes"]
    assert [found["no_history"][key] for key in ("n_failed", "n_rows", "rate")] == [20, 40, 1]
    assert [found["no_page"][key] for key in ("n_unanswered", "rate")] == [60, 0]
    said = " ".join(str(its.message) for its in told)
    assert "no_history: 20 rows are left out" in said
    assert "no_page: the engine refused 60" in said


def test_the_command_probes_a_server(cli, records, tmp_path):
    out = tmp_path / "probe.jsonl"
    with ModelServer() as server:
        command = ["probe", "nev", "--records", records, "--engine", server.url, "--sample", 10]
        command += ["--shuffles", 2, "--out", out, "--format", "json"]
        planned = json.loads(cli(*command, "--dry-run")[1])
        assert not out.exists()
        status, printed, _ = cli(*command)
    found = json.loads(printed)
    assert (status, found["n_rows"]) == (0, 10)
    assert len(read_lines(out)) - 1 == planned["requests"] == 10 * 7
    for its in found["probes"].values():
        assert {"rate", "difference", "difference_ci", "changed", "sentence"} <= its.keys()


def test_any_labelled_questions_can_be_probed():
    question = {"type": "choice", "criteria": {"tax": None, "fee": None, "goods": None}}
    records = [
        {"state": f"line {n}", "questions": {"kind": {**question, "label": "tax"}}}
        for n in range(30)
    ]
    with pytest.warns(BenchWarning, match="nothing for 'no_page' to change"):
        found = nev_bench.probe(engine="first", records=records, only=["shuffled", "no_page"])
    assert found["raised"] == list(found["probes"]) == ["shuffled"]
    assert found["probes"]["shuffled"]["metric"] == "accuracy"


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"only": "no_marks"}, "Choose from: shuffled, no_instruction"),
        ({"shuffles": 0}, "Give 1 to 100"),
        ({"config": "flows"}, "has no probes"),
        ({"resume": True}, "nothing to resume"),
    ],
)
def test_bad_arguments_are_refused_before_any_data_is_read(keywords, cause):
    with pytest.raises(BenchError, match=cause):
        nev_bench.probe(engine="first", **keywords)
