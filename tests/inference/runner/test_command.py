"""`nev-bench run`."""

import json
import sys

import numpy as np
import pytest

from nevkit.core import registry
from nevkit.inference.engines.base import EngineOptions
from nevkit.inference.engines.choose import choose_engine
from nevkit.inference.runner.plan import make_plan
from nevkit.inference.runner.preview import preview, preview_parts
from nevkit.inference.runner.tally import Tally
from nevkit.predictions.selection import Selection
from tests.support.running import hurry, number_of, scored
from tools.fixtures.made_up_rows import read_lines, step_rows, write_records
from tools.fixtures.model_server import ModelServer


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])


def demo_rows(benchmark):
    return list(Selection.of(benchmark, {"data_dir": registry.demo_folder(benchmark)}).rows())


@pytest.mark.slow
@pytest.mark.parametrize("benchmark", ["nev", "web4", "wci"])
def test_one_line_asks_saves_and_scores(benchmark, cli, tmp_path):
    rows = demo_rows(benchmark)
    with ModelServer(expected=[row.request for row in rows]) as server:
        result = scored(cli, "run", benchmark, "--demo", "--engine", server.url, "--out", "a.jsonl")
    run = result.pop("run")
    assert run["asked"] == run["answered"] == len(server.bodies) == len(rows)
    assert result == scored(cli, "score", benchmark, "a.jsonl", "--demo")
    meta, _ = read_lines(tmp_path / "a.jsonl")
    assert (meta["format"], meta["served_model"]) == (1, "made-up")
    assert meta["signature"].startswith(f"{benchmark}-bench|")


@pytest.mark.slow
@pytest.mark.parametrize("benchmark", ["nev", "web4", "wci"])
def test_every_baseline_is_an_engine(benchmark, cli):
    baselines = (found := registry.benchmark(benchmark)).baselines(found.task())
    assert baselines
    for name in baselines:
        result = scored(cli, "run", benchmark, "--demo", "--engine", name, "--out", name)
        assert result["n_unanswered"] == 0


def test_upstreams_habits(cli, monkeypatch, tmp_path):
    write_records(tmp_path / "records.jsonl", 9)
    (tmp_path / "ids.txt").write_text("r7\nr2\nr5\n")
    data = ["--records", "records.jsonl"]
    with ModelServer(key="made-up") as server:
        monkeypatch.setenv("JEV_URL", f"{server.url}/v1/systemone")
        monkeypatch.setenv("JEV_API_KEY", "made-up")
        part = ["--ids", "ids.txt", "--sample", 2]
        scored(cli, "run", "nev", *data, *part, "--model", "nev", "--out", "a.jsonl")
    assert {(number_of(body), body["model"]) for body in server.bodies} == {(7, "nev"), (2, "nev")}
    assert scored(cli, "score", "nev", "a.jsonl", *data)["n_rows"] == 2


def test_a_sample_grows_into_the_whole_run(cli):
    given = ["run", "nev", "--demo", "--engine", "random", "--out", "a.jsonl"]
    scored(cli, *given, "--sample", 3)
    assert scored(cli, "score", "nev", "a.jsonl", "--demo")["n_rows"] == 3
    assert scored(cli, *given)["run"]["reused"] == 3
    assert scored(cli, "score", "nev", "a.jsonl", "--demo")["n_rows"] == len(demo_rows("nev"))


def test_the_closing_table(cli, tmp_path):
    write_records(tmp_path / "records.jsonl", 9)
    with ModelServer(fault=lambda body: number_of(body) < 2 and (413, b"too long")) as server:
        given = ["run", "nev", "--records", "records.jsonl", "--engine", server.url]
        status, printed, said = cli(*given, "--out", "a.jsonl")
        server.fault = lambda body: (413, b"")
        assert cli(*given, "--out", "b.jsonl")[0] == 1
    words = " ".join(printed.split())
    assert status == 0
    for part in (
        "steps_fully_right",
        "(HTTP 413) 2, such as: too long",
        "95th",
        "63 input, 7 output",
    ):
        assert part in words
    assert "0 answers reused, 9 asked for (2 refused or failed)" in said


def test_the_closing_table_says_why_rows_failed(cli, monkeypatch):
    hurry(monkeypatch)
    with ModelServer(fault=lambda body: (200, {"done": {"noul": 1}})) as server:
        given = ["--demo", "--sample", 2, "--engine", server.url, "--out", "a.jsonl"]
        status, printed, _ = cli("run", "nev", *given)
    assert status == 1
    assert 'has no answers) 2, such as: expected {"answers"' in " ".join(printed.split())


def test_latency_percentiles_are_numpys():
    tally, values = Tally(), np.random.default_rng(0).exponential(100, 37).tolist()
    for value in values:
        tally.add({"prediction": "", "latency_ms": value})
    assert [tally.latency(50), tally.latency(95)] == np.percentile(values, [50, 95]).round(
        1
    ).tolist()


def test_set_changes_a_setting_and_the_score_says_so(cli):
    changes = ["--set", "max_tokens=2", "--set", "reasoning=null", "--set", "temperature=0"]
    with ModelServer() as server:
        given = ["run", "wci", "--demo", "--engine", server.url, "--out", "a.jsonl", *changes]
        result = scored(cli, *given)
    assert list(server.bodies[0].items())[2:] == [("temperature", 0), ("max_tokens", 2)]
    assert result["changed_settings"] == {"max_tokens": 2, "reasoning": None}
    assert result["run"]["cut_off"] == result["n_rows"]
    assert any("cut off by the token limit" in warning for warning in result["warnings"])


def test_a_dry_run_sends_and_writes_nothing(cli, tmp_path):
    rows = demo_rows("web4")
    with ModelServer() as server:
        given = [
            "run",
            "web4",
            "--demo",
            "--engine",
            server.url,
            "--repeats",
            2,
            "--out",
            "a.jsonl",
        ]
        figures = scored(cli, *given, "--dry-run")
        _, printed, _ = cli(*given, "--dry-run")
    assert not server.connections
    assert not list(tmp_path.iterdir())
    assert figures["requests"] == 2 * len(rows)
    characters = 2 * sum(len(json.dumps(row.request, separators=(",", ":"))) for row in rows)
    assert figures["estimated_input_tokens"] == pytest.approx(characters / 4, rel=0.05)
    assert json.loads(printed[printed.index("\n{") :]) == {"model": "jev-latest", **rows[0].request}


def test_a_dry_run_of_chat_prompts_needs_no_engine(cli):
    figures = scored(cli, "run", "wci", "--demo", "--dry-run")
    assert figures["max_output_tokens"] == 800 * len(demo_rows("wci"))


def test_a_dry_run_does_not_print_private_content():
    plan = make_plan(lambda: step_rows(2, private=True))
    figures = preview(plan, choose_engine("first", plan.task, EngineOptions()))
    assert "Caf" not in f"{figures} {preview_parts(figures)}"


@pytest.mark.parametrize("engine", ["engine_of_mine:Model.ask", "engine_of_mine.py:Model.ask"])
def test_a_function_by_name_resumes_only_on_request(engine, cli, tmp_path):
    source = "class Model:\n    async def ask(request):\n        return {'done': True}\n"
    (tmp_path / "engine_of_mine.py").write_text(source)
    given = ["run", "nev", "--demo", "--engine", engine, "--out", "a.jsonl"]
    try:
        assert scored(cli, *given)["accuracy_done"] > 0
        status, _, said = cli(*given)
        assert (status, "--resume" in said) == (2, True)
        assert scored(cli, *given, "--resume")["run"]["asked"] == 0
    finally:
        sys.modules.pop("engine_of_mine", None)


def test_what_a_function_prints_stays_out_of_the_result(cli, tmp_path):
    source = "print('loading')\ndef ask(request):\n    print('thinking')\n    return {}\n"
    (tmp_path / "talkative.py").write_text(source)
    given = ["--demo", "--sample", 1, "--engine", "talkative:ask", "--out", "a.jsonl"]
    _, printed, said = cli("run", "nev", *given, "--format", "json")
    del sys.modules["talkative"]
    assert json.loads(printed)["run"]["asked"] == 1
    assert "loading\nthinking\n" in said


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (["wci", "--set", "max_tokens"], "is not KEY=JSON"),
        (["wci", "--set", "stream=true"], "cannot be set"),
        (["wci", "--scoring", "kind"], "kind"),
        (["wci", "--config", "scenarios"], "browsing"),
        (["nev", "--min-coverage", "0.5"], "does not take `min_coverage`"),
        (["nev", "--key-env", "sk-made-up"], "names no environment variable"),
        (["nev", "--resume", "--overwrite"], "exclude each other"),
        (["web4", "--repeats", "4"], "1 to 3 repeats"),
    ],
)
def test_a_bad_option_stops_the_run_before_it_asks(given, message, cli, tmp_path):
    with ModelServer() as server:
        status, _, said = cli("run", *given, "--demo", "--engine", server.url, "--out", "a")
    assert (status, message in said, "sk-made-up" in said) == (2, True, False), said
    assert not server.connections
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("given", [["--dry-run"], []])
def test_an_option_without_effect_is_warned_of_once(given, cli, tmp_path):
    arguments = ["--engine", "first", "--timeout", 3, "--out", tmp_path / "p.jsonl", *given]
    assert cli("run", "nev", "--demo", *arguments)[2].count("has no effect on a baseline") == 1
