"""A fair benchmark raises nothing, and each fault planted in it is found."""

import copy

import pytest

from nevkit.hf.api import audit
from tests.support.benchmarks import fair_records, target_of, write_records

pytestmark = pytest.mark.slow


@pytest.fixture
def audited(tmp_path):
    def run(test, calibration):
        write_records(tmp_path / "heldout/test.jsonl", test)
        write_records(tmp_path / "heldout/calibration.jsonl", calibration)
        return audit("nev", data_dir=str(tmp_path))

    return run


def finding(found, check):
    return next(its for its in found["findings"] if its["check"] == check)


@pytest.mark.parametrize(("n", "seed"), [(n, seed) for n in (12, 300) for seed in range(6)])
def test_a_fair_benchmark_raises_nothing(audited, n, seed):
    found = audited(fair_records(n, seed=seed), fair_records(40, "calibration", seed))
    assert found["raised"] == []
    assert len(found["findings"]) == 11


def one_option(test, _):
    target = target_of(test[7])
    target["criteria"] = {target["label"]: target["criteria"][target["label"]]}


def alike_options(test, _):
    target = target_of(test[7])
    other = next(option for option in target["criteria"] if option != target["label"])
    name = target["criteria"][target["label"]].partition(" ")[2]
    target["criteria"][other] = f"[{other}]  {name.upper()}"


def unlisted_targets(test, _):
    del test[7]["state"]["elements"][int(target_of(test[7])["label"]) - 1]


def duplicates_within(test, _):
    test[7] = copy.deepcopy(test[2]) | {"_meta": test[7]["_meta"]}
    test[7]["state"] = dict(reversed(test[7]["state"].items()))


def duplicates_across(test, calibration):
    calibration[0] = copy.deepcopy(test[7]) | {"_meta": calibration[0]["_meta"]}


def shared_sites(test, _):
    test[7]["_meta"]["website"] = "www.Calibration1.example"


@pytest.mark.parametrize(
    "plant",
    [
        one_option,
        alike_options,
        unlisted_targets,
        duplicates_within,
        duplicates_across,
        shared_sites,
    ],
)
def test_a_fault_in_one_row_is_found_and_the_row_named(audited, plant):
    test, calibration = fair_records(100), fair_records(40, "calibration")
    plant(test, calibration)
    found = audited(test, calibration)
    assert found["raised"] == [plant.__name__]
    assert finding(found, plant.__name__)["ids"] == ["test7"]
    assert f"[RAISED] {plant.__name__}" in str(found)


@pytest.mark.parametrize(("at", "place"), [(0, "first"), (1, "second"), (-1, "last")])
def test_labels_that_favour_a_position_are_found(at, place):
    records = fair_records(200)
    for target in map(target_of, records[::2]):
        target["label"] = list(target["criteria"])[at]
    found = audit("nev", records=records)
    assert found["raised"] == ["label_position"]
    skew = finding(found, "label_position")["figures"]["by_kind"]["target"]
    assert skew["position"] == f"the {place} option"
    hits = [t["label"] == list(t["criteria"])[at] for t in map(target_of, records)]
    assert skew["share"] == sum(hits) / 200


def test_an_unbalanced_class_is_found():
    records = fair_records(200)
    for number, record in enumerate(records):
        record["questions"]["done"]["label"] = number < 20
    found = audit("nev", records=records)
    assert found["raised"] == ["class_balance"]
    assert "done: 'false' has 90% of 200 labels, where chance gives 50%" in " ".join(
        str(found).split()
    )


def test_a_skew_that_one_task_explains_is_not_raised():
    records = fair_records(160)
    for record in records[:100]:
        record["questions"]["done"]["label"] = True
    assert audit("nev", records=records)["raised"] == ["class_balance"]
    for record in records[:100]:
        record["_meta"]["annotation_id"] = "one task"
    assert audit("nev", records=records)["raised"] == []


def give_away(record):
    operation, target = record["questions"]["operation"], target_of(record)
    step = f"{operation['criteria'][operation['label']]} {target['criteria'][target['label']]}"
    operation["instructions"] = target["instructions"] = {"step": step}


def test_steps_that_word_matching_solves_are_found():
    records = fair_records(100)
    for record in records:
        give_away(record)
    found = audit("nev", records=records)
    assert found["raised"] == ["baseline:lexical"]
    assert finding(found, "baseline:lexical")["figures"]["steps_fully_right"] == 1


def test_a_part_that_is_given_away_is_found_under_a_low_pooled_score():
    records = fair_records(200)
    for number, record in enumerate(records):
        record["_meta"]["source"] = "easy" if number < 40 else "hard"
        if number < 40:
            give_away(record)
    found = audit("nev", records=records)
    assert found["raised"] == ["baseline:lexical"]
    lexical = finding(found, "baseline:lexical")
    assert lexical["figures"]["steps_fully_right"] < 0.4
    assert "but 100.0% (91.2 to 100.0) on easy." in lexical["summary"]


def test_copies_whose_labels_contradict_each_other_are_counted():
    records = fair_records(30)
    duplicates_within(records, None)
    records[7]["questions"]["done"]["label"] ^= True
    figures = finding(audit("nev", records=records), "duplicates_within")["figures"]
    assert figures == {"rows": 1, "of": 30, "contradictions": 1}


def test_alike_options_are_no_fault_when_both_are_accepted():
    records = fair_records(30)
    target = target_of(records[0])
    target["criteria"] |= {"1": '[1] link "More"', "2": '[2] link "More"'}
    target |= {"label": "1", "accept": ["1", "2"]}
    assert audit("nev", records=records)["raised"] == []


def test_sites_are_read_from_addresses_and_not_compared_when_unknown(audited):
    test, calibration = fair_records(20), fair_records(20, "calibration")
    for record in (*test, *calibration):
        del record["_meta"]["website"]
    test[7]["state"]["page"]["url"] = "https://calibration1.example/other"
    assert finding(audited(test, calibration), "shared_sites")["ids"] == ["test7"]
    for record in calibration:
        del record["state"]["page"]
    assert "shared_sites" not in [its["check"] for its in audited(test, calibration)["findings"]]
