"""`compare --fail-if-worse`."""

import json

import pytest

from nevkit.hf.api import compare
from tests.support.benchmarks import labels_of, restated, rows_of, scored
from tests.support.gates import CARRIED, Steps, web4_case
from tools.fixtures.simulation import gate_failure_rate
from tools.fixtures.steps import record, write_lines


@pytest.mark.parametrize("alike", [0, 0.9])
@pytest.mark.parametrize("largest", [1, 8])
def test_equal_runs_rarely_fail(largest, alike):
    assert gate_failure_rate(550, largest, alike, 0.5, 0.5, 300) <= 0.05


# Independent runs on clustered rows fall short at such rates: see docs/statistics.md.
@pytest.mark.parametrize(("largest", "alike"), [(1, 0), (1, 0.9), (8, 0.9)])
def test_ten_point_drops_fail(largest, alike):
    assert gate_failure_rate(550, largest, alike, 0.45, 0.55, 200) >= 0.8


@pytest.fixture
def steps(tmp_path):
    return Steps(tmp_path)


@pytest.fixture
def gate(cli, steps):
    return lambda *given: cli("compare", "nev", *given, *steps.flags, "--fail-if-worse")


def test_a_is_the_new_run(gate, steps, cli):
    worse, better = steps.run("worse", 70), steps.run("better", 80)
    status, out, said = gate(worse, better, "--format", "json")
    reason = "A is worse than B in steps_fully_right, by 10.0 points."
    assert (status, json.loads(out)["gate_failures"]) == (1, [reason])
    assert f"gate failed: {reason} A, the new run, is {worse}" in said
    assert gate(better, worse)[0] == gate(worse, worse)[0] == 0
    assert cli("compare", "nev", worse, better, *steps.flags, "--format", "json")[:2] == (0, out)


def test_a_drop_that_may_be_chance_passes(gate, steps):
    assert gate(steps.run("a", 77), steps.run("b", 80))[0] == 0


def test_a_drop_within_one_cluster_is_not_ten_pieces_of_evidence(gate, steps):
    write_lines(steps.records, [record(f"r{n}", group=f"g{n // 10}") for n in range(100)])
    assert gate(steps.run("a", 70), steps.run("b", 80))[0] == 0


@pytest.mark.parametrize(("margin", "status"), [("9.9", 1), ("0.2", 1), ("10", 0), ("12%", 0)])
def test_a_margin_is_in_points(margin, status, gate, steps):
    assert gate(steps.run("a", 70), steps.run("b", 80), "--margin", margin)[0] == status


@pytest.mark.parametrize("margin", ["nan", "inf", "-1", "100", "two"])
def test_a_bad_margin(margin, gate):
    status, _, said = gate("no-such", "files", "--margin", margin)
    assert (status, "--margin is" in said) == (2, True)


def test_a_margin_needs_its_gate(cli):
    status, _, said = cli("compare", "nev", "a", "b", "--margin", "0")
    assert (status, "without --fail-if-worse" in said) == (2, True)


def test_lower_may_be_better(gate, steps):
    hasty, patient = steps.run("hasty", 80, done=20), steps.run("patient", 80)
    assert gate(hasty, patient, "--figure", "done_too_early")[0] == 1
    assert gate(patient, hasty, "--figure", "done_too_early")[0] == 0


def test_a_run_that_stopped_half_way_fails_on_either_side(gate, steps):
    half, whole = steps.run("half", 100, lines=50), steps.run("whole", 80)
    for pair, who in (((half, whole), "A"), ((whole, half), "B"), ((half, half), "A")):
        status, _, said = gate(*pair)
        assert (status, f"{who} has no prediction for 50 of 100 rows" in said) == (1, True)


def test_a_sample_must_be_asked_for(gate, steps, cli, tmp_path):
    for name, more in (("part", ("--sample", 20)), ("whole", ())):
        cli("run", "nev", *steps.flags, "--engine", "first", "--out", tmp_path / name, *more)
    status, _, said = gate(tmp_path / "part", tmp_path / "whole")
    assert (status, "A was not asked 80 of B's 100 rows" in said) == (1, True)
    assert gate(tmp_path / "part", tmp_path / "whole", "--sample", 20)[0] == 0


@pytest.mark.parametrize("figure", ["steps_fully_right_answered", "done_too_early"])
def test_failed_requests_do_not_flatter(figure, gate, steps):
    broken, whole = steps.run("broken", 100, answered=50), steps.run("whole", 80)
    status, _, said = gate(broken, whole, "--figure", figure)
    assert (status, "A left 50 of 100 rows unanswered" in said) == (1, True)
    assert gate(broken, broken, "--figure", figure)[0] == 0


def test_against_a_published_row():
    rows = restated(rows_of("nev", records=[record(f"r{n}") for n in range(400)]), data="official")

    def failures(rows, engine):
        return " ".join(compare("nev", scored(rows, engine), "published:nev-0.8b")["gate_failures"])

    assert failures(rows, labels_of) == failures(rows[:350], labels_of) == ""
    assert "A is worse than B" in failures(rows, "first")
    assert "A covers only 10 rows" in failures(rows[:10], labels_of)
    assert "unanswered" in failures(rows, lambda row: labels_of(row) if "7" in row.id else None)


@pytest.mark.parametrize("case", CARRIED)
def test_a_run_that_the_rules_carried_fails(case, cli, reference):
    new, *data = web4_case(reference, case)
    for old in (new, "published:jev-1.13.0"):
        status, _, said = cli("compare", "web4", new, old, *data, "--fail-if-worse")
        assert (status, "gate failed: A was carried by the rules" in said) == (1, True)


def test_on_web4_the_engines_own_answers_are_compared_too(cli, reference):
    def failures(new, old):
        (a, *data), (b, *_) = web4_case(reference, new), web4_case(reference, old)
        found = json.loads(cli("compare", "web4", a, b, *data, "--format", "json")[1])
        return found["verdict"], " ".join(found["gate_failures"])

    verdict, said = failures("calibration-edges", "threshold-rounding")
    assert (verdict != "worse", "worse than B in raw_accuracy" in said) == (True, True)
    # B's decisions were the rules', so they are no bar.
    assert failures("near-oracle", "uniform") == ("worse", "")
