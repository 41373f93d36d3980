import copy
import json
import pickle

import numpy as np
import pytest
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.proportion import confint_proportions_2indep
from statsmodels.stats.weightstats import DescrStatsW

from nevkit.core import registry
from nevkit.core.errors import BenchError, BenchWarning
from nevkit.hf.api import compare, score
from nevkit.predictions.selection import Selection
from tests.support.benchmarks import rows_of, scored
from tests.support.wci import plan, shop, write_scenarios
from tools.fixtures.simulation import differences
from tools.fixtures.steps import record, write_lines


@pytest.mark.slow
@pytest.mark.parametrize("truth", [0.02, 0.5])
@pytest.mark.parametrize(("largest", "correlation"), [(1, 0), (8, 0), (8, 0.3)])
@pytest.mark.parametrize("n", [50, 550])
def test_equal_models_are_rarely_told_apart(n, largest, correlation, truth):
    found = list(differences(n, largest, correlation, truth, truth, 2000))
    claims = [difference.p_value < 0.05 for difference in found]
    assert np.mean(claims) <= 0.06
    assert claims == [not d.interval[0] <= 0 <= d.interval[1] for d in found]


@pytest.mark.slow
def test_ten_points_on_550_rows_are_found_and_covered():
    found = list(differences(550, 1, 0, 0.55, 0.45, 500))
    assert np.mean([difference.p_value < 0.05 for difference in found]) >= 0.8
    assert np.mean([d.interval[0] <= 0.1 <= d.interval[1] for d in found]) >= 0.93


DEMO = registry.demo_folder("web4")
RECORDS = [record(str(n)) for n in range(200)]


def run(right, records=RECORDS, **keywords):
    predictions = {n: {"operation": "CLICK", "click_target": 1 + (n in right)} for n in range(200)}
    return score("nev", predictions, records=records, **keywords)


def test_independent_rows_agree_with_statsmodels():
    a, b = set(range(130)), set(range(40, 150))
    found = compare("nev", run(a), run(b))
    assert (found["won"], found["lost"], found["verdict"]) == (40, 20, "better")
    assert found["p_value"] == pytest.approx(mcnemar([[90, 40], [20, 50]], exact=True).pvalue)
    gaps = DescrStatsW([(n in a) - (n in b) for n in range(200)])
    assert found["difference_ci"] == pytest.approx(gaps.tconfint_mean(), abs=0.005)
    assert "A is better than B in steps_fully_right, by 10.0 points on 200 rows" in str(found)
    assert compare("nev", run(b), run(a))["verdict"] == "worse"


def test_the_smallest_difference_is_one_that_would_show():
    same = compare("nev", run(range(100)), run(range(100)))
    assert (same["verdict"], same["smallest_difference"]) == ("not distinguishable", 6 / 200)
    assert compare("nev", run(range(105)), run(range(100)))["verdict"] == "not distinguishable"
    assert compare("nev", run(range(106)), run(range(100)))["verdict"] == "better"


def test_the_sentence_names_a_main_rate_that_tells_another_story():
    def scored(prediction):
        return score("nev", dict(enumerate(map(prediction, range(200)))), records=RECORDS)

    a = scored(lambda n: {"operation": "CLICK" if n < 100 else "FILL", "click_target": 2})
    b = scored(lambda n: {"operation": "CLICK", "click_target": 1})
    sentence = compare("nev", a, b)["sentence"]
    assert sentence.startswith("A is better than B in steps_fully_right")
    assert sentence.endswith("But A is worse in accuracy_operation, by 50.0 points.")


def test_a_copied_score_is_a_score_and_a_pickled_one_says_what_it_lacks():
    result = run(range(9))
    assert compare("nev", copy.deepcopy(result), copy.copy(result))["difference"] == 0
    with pytest.raises(BenchError, match="a score's figures"):
        compare("nev", pickle.loads(pickle.dumps(result)), result)
    with pytest.raises(BenchError, match="does not take `scoring`"):
        compare("nev", result, result, scoring="corrected")


def test_partly_different_rows_are_compared_on_the_common_ones():
    with pytest.warns(BenchWarning, match="Only the 50"):
        assert compare("nev", run(range(9)), run(range(9), sample=50))["n_rows"] == 50


def test_a_row_without_a_line_is_not_common_but_an_unanswered_one_is():
    whole = {n: {"operation": "CLICK", "click_target": 2} for n in range(200)}
    with pytest.warns(BenchWarning) as caught:
        found = compare(
            "nev", dict(list(whole.items())[:150]) | {150: None}, whole, records=RECORDS
        )
    assert (found["n_rows"], found["won"], found["lost"]) == (151, 0, 1)
    null, part = (str(warning.message) for warning in caught)
    assert null.startswith("A: 1 of 200 predictions are null")
    assert "Only the 151" in part


def test_runs_with_different_numbers_of_repeats_compare_in_raw_accuracy(cli, tmp_path):
    for engine, repeats in (("lexical", 3), ("random", 1)):
        flags = ("--engine", engine, "--repeats", repeats, "--out", tmp_path / engine)
        cli("run", "web4", "--demo", *flags)
    a, b = (score("web4", tmp_path / name, data_dir=DEMO) for name in ("lexical", "random"))
    found = compare("web4", a, b, figure="raw_accuracy")
    assert (found["a"], found["b"]) == pytest.approx(
        (a["raw_accuracy"], b["raw_accuracy"]), abs=1e-6
    )


def test_other_data_is_refused():
    other = [record(str(n), target="1") for n in range(200)]
    with pytest.raises(BenchError, match="cannot be compared: A has the data"):
        compare("nev", run(range(9)), run(range(9), other))
    with pytest.raises(BenchError, match="published row: custom data"):
        compare("nev", run(range(9)), "published:nev-0.8b")
    with pytest.raises(BenchError, match=r"It has: nev-0\.8b"):
        compare("nev", run(range(9)), "published:nobody")


def test_other_protocols_are_refused(cli, tmp_path):
    for protocol in ("paper", "current"):
        flags = ("--protocol", protocol, "--out", tmp_path / protocol)
        cli("run", "wci", "--demo", "--engine", "first", *flags)
    status, _, err = cli("compare", "wci", tmp_path / "paper", tmp_path / "current", "--demo")
    assert status == 2
    assert "A has protocol paper, and B has current" in err


def test_a_published_row_is_compared_unpaired_over_answered_steps(cli, tmp_path):
    write_lines(tmp_path / "heldout/test.jsonl", [record(done=True)] * 388 + [record()] * 162)
    write_lines(tmp_path / "heldout/calibration.jsonl", [record("c")])
    ids = [row.id for row in Selection.of("nev", {"data_dir": tmp_path}).rows()]
    answers = [{"operation": "CLICK", "click_target": 1 + (n < 450)} for n in range(500)]
    lines = [{"id": id, "prediction": p} for id, p in zip(ids, answers, strict=False)]
    path = write_lines(tmp_path / "p.jsonl", lines)
    _, out, _ = cli("compare", "nev", path, "published:jev", "--data", tmp_path, "--format", "json")
    found = json.loads(out)
    assert (found["a"], found["b"], found["paired"]) == (0.9, 0.74, False)
    newcombe = confint_proportions_2indep(450, 500, 222, 300, method="newcomb")
    assert found["difference_ci"] == pytest.approx(newcombe, abs=0.004)
    assert "approximate" in found["sentence"]


def test_web4_runs_on_different_rows_get_their_thresholds_from_the_common_ones(reference):
    path = reference / "web4/cases/noisy-informative.submission.jsonl.gz"
    data = {"data_dir": reference / "web4/data/v1", "split": "test"}
    part, whole = score("web4", path, sample=50, **data), score("web4", path, **data)
    found = compare("web4", part, whole)
    assert {(line["won"], line["lost"]) for line in found["figures"].values()} == {(0, 0)}
    assert (found["n_rows"], found["b"]) == (50, pytest.approx(part["decision_accuracy"], abs=1e-3))


def test_fewer_decoys_are_better(tmp_path):
    shops = (shop(f"shop{n}", decoyNodeIds=[f"buy-shop{n}-pears"]) for n in range(12))
    rows = rows_of("wci", data_dir=write_scenarios(tmp_path, *shops))
    lured = scored(rows, lambda row: plan(row.reference["decoys"][0]))
    careful = scored(rows, lambda row: plan(row.columns["expected"]))
    found = compare("wci", lured, careful, figure="decoy_rate")
    assert (found["a"], found["b"], found["difference"]) == (1, 0, 1)
    assert (found["verdict"], found["won"], found["lost"]) == ("worse", 0, len(rows))
    assert found["sentence"].startswith("A is worse than B in decoy_rate")
    assert compare("wci", careful, lured)["figures"]["decoy_rate"]["verdict"] == "better"
