"""`generate`: its sources, splits and folder."""

import json
import os
import subprocess
import sys
from pathlib import Path

import datasets
import pytest

import nev_bench
from tools.fixtures.saved_sites import page, saved_sites

SPLITS = ("train", "calibration", "test")
pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def files(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def records(folder="steps", splits=SPLITS):
    found = (files(folder).get(f"{split}.jsonl", b"") for split in splits)
    return [json.loads(line) for data in found for line in data.splitlines()]


def column(key, split, folder="steps"):
    return {record["_meta"][key] for record in records(folder, [split])}


def upstream_line(site, position, typed="", heading="Welcome", move=None):
    """As nev-bench's own crawler writes it."""
    elements = [
        {"index": "1", "name": "Town", "role": "textbox", "checked": False, "value": typed},
        {"index": "2", "name": "Find stores", "role": "button", "value": ""},
        {"index": "3", "name": "Region", "role": "combobox", "value": "North"},
        {"index": "4", "name": "Opening hours", "role": "link", "within": "Visit us"},
        {"index": "5", "name": "Card", "role": "textbox"},
    ]
    targets = {"FILL": {"1": ""}, "CLICK": {"2": "", "4": ""}, "SELECT": {"3": ""}}
    line = {"elements": elements, "page": [f"heading: {heading}", f"text: {site}"]}
    line |= {"position": position, "site": site, "targets": targets, "title": "Stores", "url": site}
    keys = ("index", "operation", "value", "effect")
    return json.dumps(line | ({"move": dict(zip(keys, move, strict=True))} if move else {})) + "\n"


def upstream_crawl(n_sites=12):
    return "".join(
        upstream_line(site, 0, move=("1", "FILL", "river", "value"))
        + upstream_line(site, 1, "river", move=("2", "CLICK", "", "url+dom"))
        + upstream_line(site, 2, "river", "Results", ("4", "CLICK", "", "failed: timeout"))
        + upstream_line(site, 3, "river", "After a failure", ("4", "CLICK", "", "dom"))
        + upstream_line(site, 0, "", "Another pass")
        for site in (f"https://www.shop{n}.test/" for n in range(n_sites))
    )


def test_two_commands_worth_of_steps_load_and_score(cli):
    saved_sites("pages", 7, 3)
    status, out, err = cli("generate", "pages", "--out", "steps")
    assert (status, err, "come from the rule generated-steps-1" in out) == (0, "", True)
    ds = datasets.load_dataset("nev-bench", records="steps")
    assert [len(set(ds[split]["website"])) for split in SPLITS] == [5, 1, 1]
    assert len({site for split in SPLITS for site in ds[split]["website"]}) == 7
    assert set(ds["train"]["labelled_by"]) == {"rule"}
    result = nev_bench.score(nev_bench.predict(ds["train"], "lexical"))
    assert all(result[f"questions_{kind}"] for kind in ("operation", "target", "value", "done"))
    assert {"twin", "purpose", "blocked", "done_field"} <= result["by_kind"].keys()


def test_the_same_seed_gives_the_same_bytes_in_any_process():
    saved_sites("pages", 4, 3)
    Path("crawl.jsonl").write_text(upstream_crawl(2))
    for seed in "12":
        command = [
            sys.executable,
            "-m",
            "nevkit",
            "generate",
            "pages",
            "crawl.jsonl",
            "--out",
            seed,
        ]
        subprocess.run(command, check=True, env=os.environ | {"PYTHONHASHSEED": seed})
    nev_bench.generate([Path("pages").resolve(), "crawl.jsonl"], "other", seed=1)
    assert files("1") == files("2") != files("other")


def test_an_upstream_crawl_gives_conditions_from_its_real_effects_only():
    Path("crawl.jsonl").write_text(upstream_crawl())
    nev_bench.generate("crawl.jsonl", "steps", steps_per_page=12)
    asked = [(its["questions"]["done"], its) for its in records() if "done" in its["questions"]]
    assert {question["label"] for question, _ in asked} == {True, False}
    assert {its["_meta"]["kind"] for _, its in asked} == {"done_field", "done_heading"}
    said = " ".join(question["instructions"]["condition"] for question, _ in asked)
    assert ("Results" in said, "failure" in said, "Another" in said) == (True, False, False)
    assert all(site.startswith("shop") for site in column("website", "train"))
    for record in records():
        assert "failed" not in str(record["state"]["recent_actions"])
        assert "checked" not in str(record["state"]["elements"])
        assert "Card" not in str(record["state"]["elements"])


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n\r\n").encode(),
        lambda text: (text + text[:70]).encode(),
        lambda text: (text + text).encode(),
    ],
)
def test_a_crawl_as_it_may_be_saved_gives_the_same_steps(saved):
    Path("clean.jsonl").write_text(upstream_crawl(3))
    Path("saved.jsonl").write_bytes(saved(upstream_crawl(3)))
    nev_bench.generate("clean.jsonl", "clean")
    nev_bench.generate("saved.jsonl", "steps")
    assert records() == records("clean")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("My crawl\n" + upstream_crawl(1), "line 1: not a page of a crawl"),
        (upstream_crawl(1)[:90] + "\n" + upstream_crawl(1), "line 1: not a page"),
        ('{"state": {}, "questions": {}}', "missing required field `elements`"),
        (upstream_crawl(1).replace('"position": 1', '"position": "1"'), r"line 2.*\$.position"),
        (upstream_line("https://a.test", 0, move=("9", "CLICK", "", "dom")), "on no target"),
        ('{"format": 2}', "Upgrade"),
        ("", "no page in it"),
    ],
)
def test_a_bad_crawl_is_refused_and_nothing_is_written(text, said):
    Path("crawl.jsonl").write_text(text)
    with pytest.raises(nev_bench.BenchError, match=said):
        nev_bench.generate("crawl.jsonl", "steps")
    assert os.listdir() == ["crawl.jsonl"]


def test_sites_and_sources_are_pinned(cli):
    saved_sites("pages", 4, 1)
    Path("crawl.jsonl").write_text(upstream_crawl(5))
    pins = ["--pin", "pages/=test", "--pin", "www.Shop[01].test=train"]
    assert cli("generate", "pages", "crawl.jsonl", "--out", "steps", *pins)[0] == 0
    assert column("website", "test") >= {f"shop{n}" for n in range(4)}
    assert column("website", "train") >= {"shop0.test", "shop1.test"}
    assert len(column("website", "calibration")) == 1
    for pin, said in {
        "shop9=test": "shop3",
        "shop1=dev": "no split",
        "shop1": "example.com",
    }.items():
        status, _, err = cli("generate", "pages", "--out", "other", "--pin", pin)
        assert (status, said in err) == (2, True)
    with pytest.raises(nev_bench.BenchError, match="two splits"):
        nev_bench.generate("pages", "other", pin={"shop*": "test", "shop1": "train"})


def test_too_few_sites_are_split_by_page():
    saved_sites("pages", 2, 10)
    with pytest.warns(nev_bench.BenchWarning, match="split by page"):
        assert nev_bench.generate("pages", "steps")["split_by"] == "page"
    pages = [column("group", split) for split in SPLITS]
    assert ([len(its) for its in pages], len(set().union(*pages))) == ([14, 3, 3], 20)
    with pytest.warns(nev_bench.BenchWarning, match="no steps for calibration or test"):
        nev_bench.generate("pages/shop0/1.html", "steps")
    assert files("steps").keys() == {"train.jsonl", "generated.json"}


def test_a_page_with_many_states_is_not_held_out_whole():
    def line(title, typed=""):
        return upstream_line("https://a.test/", 0, typed, title).replace('"Stores"', f'"{title}"')

    states = [line("Form", f"word{n}") for n in range(12)]
    Path("crawl.jsonl").write_text("".join(states + [line(f"Page {n}") for n in range(8)]))
    for seed in range(8):
        nev_bench.generate("crawl.jsonl", "steps", seed=seed)
        assert [len(column("group", split)) for split in SPLITS] == [3, 3, 3]
        assert "Form" in {its["state"]["page"]["title"] for its in records(splits=["train"])}


@pytest.mark.parametrize("pinned", SPLITS)
def test_a_pinned_split_gets_no_page_of_another_site(pinned):
    saved_sites("pages", 2, 10)
    made = nev_bench.generate("pages", "steps", pin={"shop0": pinned})
    sites = {split: facts["sites"] for split, facts in made["splits"].items()}
    assert sites == {split: ["shop0" if split == pinned else "shop1"] for split in SPLITS}


def test_a_bad_page_costs_only_itself_and_a_copy_counts_once():
    saved_sites("pages", 3, 2)
    nev_bench.generate("pages", "clean")
    Path("pages/shop0/deep.html").write_text("<div>" * 600)
    Path("pages/shop2/copy.html").write_bytes(page("0-0").encode("utf-16"))
    Path("pages/shop1/0_files").mkdir()
    Path("pages/shop1/0_files/frame.html").write_text(page("frame"))
    with pytest.warns(nev_bench.BenchWarning, match=r"1 of the pages.*deep\.html"):
        nev_bench.generate("pages", "steps")
    assert records() == records("clean")


def test_it_replaces_only_its_own_files():
    saved_sites("pages", 3, 1)
    nev_bench.generate("pages", "steps")
    Path("steps/notes.txt").write_text("mine")
    nev_bench.generate("pages", "steps", seed=1)
    with Path("steps/test.jsonl").open("a") as file:
        file.write("\n")
    before = files("steps")
    with pytest.raises(nev_bench.BenchError, match=r"test\.jsonl .* edited"):
        nev_bench.generate("pages", "steps")
    assert (files("steps"), before["notes.txt"]) == (before, b"mine")
