"""`rebuilt-2` lists only what was rendered, and runs made under `rebuilt-1` keep their rows."""

import json

import pytest

import nev_bench
from tools.fixtures.mind2web import row_of, write_shard

PAGE = """<nav title=unseen><a href=# title=unseen>Cart</a><button title=unseen>Menu</button></nav>
<a href=# title=unseen><b>Offers</b></a>
<input type=checkbox title=unseen><label>Gift</label>
<p role="heading button">Lamps</p><a href=# data-is=target>Cart</a>"""
FIRST = ["Cart", "Menu", "Offers", "Gift", "Lamps", "Cart"]
CHOSEN = ("--config", "mind2web-goal", "--split", "train")


def folder_of(tmp_path, negatives=True):
    row = row_of(PAGE, id="a")
    row["neg_candidates"] = [c for c in row["neg_candidates"] if negatives and "unseen" not in c]
    return write_shard(tmp_path / "m2w", [row], "train")


def only_row(folder, **keywords):
    (row,) = nev_bench.load("mind2web-goal", "train", mind2web=folder, **keywords)
    return row, [element["name"] for element in json.loads(row["request"])["state"]["elements"]]


def test_only_candidates_and_what_holds_or_labels_one_are_listed(tmp_path):
    row, names = only_row(folder_of(tmp_path))
    assert names == ["Offers", "Gift", "Cart"]
    assert (row["target"], row["ambiguous"]) == ('[3] link "Cart"', False)
    assert "Menu" not in row["request"]


def test_without_negatives_the_list_does_not_shrink_to_the_target(tmp_path):
    _, names = only_row(folder_of(tmp_path, negatives=False))
    assert names == ["Cart", "Menu", "Offers", "Gift", "Cart"]


def test_the_first_rule_can_be_asked_for(tmp_path):
    row, names = only_row(folder_of(tmp_path), mind2web_rule="rebuilt-1")
    assert (names, row["ambiguous"]) == (FIRST, True)


def test_a_file_is_scored_on_the_rows_of_its_own_rule(tmp_path):
    folder = folder_of(tmp_path)
    for rule, target in (("rebuilt-1", "6"), ("rebuilt-2", "3")):
        meta = {"benchmark": "nev-bench", "config": "mind2web-goal", "split": "train", "data": rule}
        answer = {"operation": "CLICK", "click_target": target}
        lines = [{"meta": meta}, {"id": "a", "prediction": answer}]
        (path := tmp_path / "run.jsonl").write_text("\n".join(map(json.dumps, lines)))
        result = nev_bench.score(path, mind2web=folder)
        assert (result["steps_fully_right"], result["data"]) == (1, rule)


def test_a_run_on_the_demo_that_names_no_rule_is_of_the_first(cli, tmp_path):
    path = tmp_path / "run.jsonl"
    rule = ("--mind2web-rule", "rebuilt-1")
    assert cli("run", "nev", "--demo", *CHOSEN, *rule, "--engine", "first", "--out", path)[0] == 0
    first, *answers = path.read_text().splitlines(keepends=True)
    meta = json.loads(first)["meta"]
    assert meta.pop("mind2web_rule") == "rebuilt-1"
    path.write_text("".join([json.dumps({"meta": meta}) + "\n", *answers]))
    assert nev_bench.score(path, data_dir=nev_bench.DEMO)["signature"] == meta["signature"]


def test_the_real_page_loses_its_unrendered_controls(reference, tmp_path):
    whole = (reference / "mind2web" / "whole_page_train_0.json").read_bytes()
    (tmp_path / "train_0.json").write_bytes(whole)
    _, names = only_row(tmp_path)
    assert (len(names), "null" in names) == (41, False)
    assert len(only_row(tmp_path, mind2web_rule="rebuilt-1")[1]) == 52


@pytest.mark.parametrize("own_files", [True, False])
def test_the_demo_with_real_files_says_both(cli, tmp_path, own_files):
    folder = folder_of(tmp_path) if own_files else f"{nev_bench.DEMO}/mind2web"
    data, path = ("--demo", "--mind2web", folder), tmp_path / "run.jsonl"
    assert cli("run", "nev", *data, *CHOSEN, "--engine", "first", "--out", path)[0] == 0
    result = nev_bench.score(path, data_dir=nev_bench.DEMO, mind2web=folder)
    said = " ".join(result["warnings"])
    assert result["data"] == ("demo+rebuilt-2" if own_files else "demo")
    assert ("not comparable" in said, "the ID lists are the demo's" in said) == (own_files,) * 2
