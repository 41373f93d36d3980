"""`score --fail-under`."""

import json

import pytest

from tests.support.benchmarks import rows_of
from tests.support.gates import CARRIED, Steps, web4_case
from tests.support.wci import plan
from tools.fixtures.steps import write_lines


@pytest.fixture
def steps(tmp_path):
    return Steps(tmp_path)


@pytest.fixture
def gate(cli, steps):
    def run(file, *bounds):
        flags = [f"--fail-under={bound}" for bound in bounds]
        return cli("score", "nev", file, *steps.flags, "--format", "json", *flags)

    return run


@pytest.mark.parametrize(
    ("bound", "status"),
    [
        ("steps_fully_right=0.57", 0),
        ("steps_fully_right=57%", 0),
        ("steps_fully_right=0.58%", 0),
        ("steps_fully_right=0.58", 1),
        ("steps_fully_right=1", 1),
        ("done_too_early=7%", 0),
        ("done_too_early=0.5", 0),
        ("done_too_early=0.06", 1),
        ("n_unanswered=0", 0),
        ("n_rows=101", 1),
        ("ece=0.9", 1),
    ],
)
def test_a_bound_goes_by_its_figures_direction(bound, status, gate, steps):
    run = steps.run("a", 57, done=7)
    found, out, said = gate(run, bound)
    assert (found, "gate failed" in said, "gate passed" in said) == (status, status, not status)
    assert out == gate(run)[1]
    assert json.loads(out)["steps_fully_right"] == 0.57


def test_every_miss_is_named(gate, steps):
    bounds = ("steps_fully_right=0.570001", "done_too_early=5%", "ece=0.1", "accuracy=0.1")
    said = gate(run := steps.run("a", 57, done=7), *bounds)[2]
    assert [line for line in said.splitlines() if line.startswith("gate")] == [
        f"gate failed: {run}: steps_fully_right is 57%, and must be at least 57.0001%.",
        f"gate failed: {run}: done_too_early is 7%, and must be at most 5%.",
        f"gate failed: {run}: ece has no value for this run, so it cannot meet its bound.",
    ]


@pytest.mark.parametrize(
    ("bound", "message"),
    [
        ("accuracy=80", "Write 80% or 0.8"),
        ("done_too_early=5", "Write 5% or 0.05"),
        ("done_too_early=1", "Write 1% or 100%"),
        ("ece=5", "Write 5% or 0.05"),
        ("accuracy=120%", "goes from 0 to 1"),
        ("nll=50%", "leave out the %"),
        *((f"accuracy={bad}", "must be a number") for bad in ("nan", "inf", "-0.1", "", "0,8")),
        ("0.8", "write NAME=VALUE"),
        ("acuracy=0.8", "Choose from: steps_fully_right"),
        ("pass_rate=0.8", "no figure 'pass_rate'"),
    ],
)
def test_a_bad_bound_is_refused_before_the_file_is_read(bound, message, gate):
    status, out, said = gate("no-such-file", bound)
    assert (status, out, message in said) == (2, "", True)


def test_a_figure_of_another_config_is_bad_input(gate, steps):
    status, _, said = gate(steps.run("a", 100), "task_success=0.1")
    assert (status, "no figure 'task_success'" in said) == (2, True)


def test_a_run_that_stopped_half_way_fails(gate, steps):
    status, _, said = gate(steps.run("a", 100, lines=50), "steps_fully_right=0.4")
    assert (status, "no prediction for 50 of 100 rows" in said) == (1, True)


def test_failed_requests_fail_the_figures_that_they_flatter(gate, steps):
    broken = steps.run("broken", 100, answered=50)
    assert gate(broken, "steps_fully_right=0.4")[0] == 0
    for bound in ("steps_fully_right_answered=0.9", "done_too_early=0.1"):
        status, _, said = gate(broken, bound)
        assert (status, "left 50 of 100 rows unanswered" in said) == (1, True)
        assert gate(steps.run("mostly", 100, answered=90), bound)[0] == 0


def test_every_file_must_pass(cli, steps):
    files = steps.run("bad", 50), steps.run("good", 90)
    status, _, said = cli("score", "nev", *files, *steps.flags, "--fail-under", "accuracy=0.9")
    assert (status, f"failed: {files[0]}" in said, f"passed: {files[1]}" in said) == (1, True, True)


def test_every_model_of_a_file_must_pass(cli, tmp_path):
    rows = rows_of("wci")

    def model(name, answer):
        replies = [{"taskId": r.columns["task_id"], "rawResponse": plan(answer(r))} for r in rows]
        return {"modelId": name, "modelName": name, "results": {"wci-grounding": replies}}

    models = [model("good", lambda row: row.columns["expected"]), model("bad", lambda row: "#no")]
    report = write_lines(tmp_path / "report.json", [{"models": models}])
    status, _, said = cli("score", report, "--demo", "--fail-under", "pass_rate=50%")
    assert status == 1
    assert f"passed: {report} (good)" in said
    assert f"failed: {report} (bad)" in said


@pytest.mark.parametrize("bound", ["decision_accuracy=0.9", "raw_accuracy=0"])
@pytest.mark.parametrize("case", CARRIED)
def test_a_run_that_the_rules_carried_fails(case, bound, cli, reference):
    status, _, said = cli("score", "web4", *web4_case(reference, case), "--fail-under", bound)
    assert (status, "the run was carried by the rules" in said) == (1, True)


@pytest.mark.parametrize(("case", "status"), [("near-oracle", 0), ("calibration-edges", 1)])
def test_a_bound_may_not_be_met_through_the_rules(case, status, cli, reference):
    flags = ("--fail-under", "decision_accuracy=0.9")
    found, _, said = cli("score", "web4", *web4_case(reference, case), *flags)
    assert (found, "only with the help of the rules" in said) == (status, status)


def test_the_rules_carry_an_engine_that_decides_less_than_they_do(cli, tmp_path):
    cli("run", "web4", "--demo", "--engine", "lexical", "--out", tmp_path / "a")
    flags = ("--demo", "--format", "json", "--fail-under", "decision_accuracy=0.1")
    status, out, said = cli("score", "web4", tmp_path / "a", *flags)
    assert json.loads(out)["engine_share"] < json.loads(out)["rules_share"] < 0.5
    assert (status, "was carried by the rules" in said) == (1, True)
