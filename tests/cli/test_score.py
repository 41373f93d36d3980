"""`score` over several files and benchmarks, and as Markdown."""

import json
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import nev_bench
from nevkit.core import registry
from tests.support.benchmarks import rows_of
from tests.support.gates import Steps, web4_case
from tools.fixtures.steps import read_lines, write_lines

NAMES = ("nev", "web4", "wci")
MARKDOWN = ("--format", "markdown")
PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def made(name, *flags, engine="lexical"):
        flags = ("--demo", "--engine", engine, "--overwrite", "--out", f"{name}.jsonl", *flags)
        assert cli("run", name, *flags)[0] == 0
        return tmp_path / f"{name}.jsonl"

    return made


def runs_in(markdown):
    """The first line of each run, as a reader sees it."""
    lines = []
    for token in PARSER.parse(markdown):
        if token.type == "table_close":
            break
        if token.type == "tr_open":
            lines.append([])
        elif token.type == "inline":
            assert {child.type for child in token.children} <= {"text"}
            lines[-1].append("".join(child.content for child in token.children))
    return [dict(zip(lines[0], line, strict=True)) for line in lines[1:] if line[0]]


def test_files_of_several_benchmarks_score_as_each_does_alone(cli, run):
    files = [str(run(name)) for name in NAMES]
    flags = ("--demo", "--format", "json")
    alone = [json.loads(cli("score", n, f, *flags)[1]) for n, f in zip(NAMES, files, strict=True)]
    assert json.loads(cli("score", *files, *flags)[1]) == dict(zip(files, alone, strict=True))
    assert json.loads(cli("score", files[2], *flags)[1]) == alone[2]
    assert json.loads(cli("score", "wci", *flags, files[2])[1]) == alone[2]
    out = cli("score", *files, "--demo", *MARKDOWN)[1]
    rates = ("steps_fully_right", "decision_accuracy", "pass_rate")
    for n, (line, score, rate) in enumerate(zip(runs_in(out), alone, rates, strict=True), 1):
        low, high = score[f"{rate}_ci"]
        assert line["Value"] == f"{score[rate]:.1%}"
        assert line["95% interval"] == f"{low * 100:.1f} to {high * 100:.1f}"
        assert line["ECE"] == (f"{score['ece']:.3f}" if "ece" in score else "–")
        assert line["Notes"].startswith("demo data")
        assert f"\n{n}  {score['signature']}\n" in out


def test_a_flag_or_a_bound_goes_to_the_benchmarks_that_have_it(cli, run):
    files = (run("nev"), run("wci"), "--demo")
    nev, wci = runs_in(cli("score", *files, "--min-coverage", 0.1, *MARKDOWN)[1])
    assert (nev["Notes"], wci["Notes"]) == ("demo data", "demo data; scored with min_coverage 0.1")
    assert cli("score", files[0], "--demo", "--min-coverage", 0.1)[0] == 2
    status, _, said = cli("score", *files, "--fail-under", "pass_rate=1%")
    assert (status, "nev.jsonl has none of the figures" in said) == (0, True)
    assert cli("score", *files, "--fail-under=pass_rate=1%", "--fail-under=accuracy=1")[0] == 1


def test_each_benchmark_has_its_own_data(cli, run):
    files = run("nev"), run("wci")
    data = [f"--data={name}={registry.demo_folder(name)}" for name in ("nev", "wci")]
    assert cli("score", *files, *data)[:2] == cli("score", *files, "--demo")[:2]
    assert "say whose data" in cli("score", *files, "--data", nev_bench.DEMO)[2]
    assert "no file is of wci-bench" in cli("score", files[0], *data)[2]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("nev", "Name the predictions"),
        ("nevv nev.jsonl", "no benchmark 'nevv'"),
        ("nev.jsonl bare.jsonl", "bare.jsonl does not say which benchmark"),
        ("gone.jsonl", "cannot be read"),
        ("web4 nev.jsonl", "not for web4-bench"),
        ("nev nev.jsonl bare.jsonl --format upstream", "is for one file"),
    ],
)
def test_mistakes(given, message, cli, run, tmp_path):
    write_lines(tmp_path / "bare.jsonl", read_lines(run("nev"))[1:])
    status, out, said = cli("score", *given.split(), "--demo")
    assert (status, out, message in said) == (2, "", True)


def test_a_saved_dataset_states_its_benchmark_and_its_edits(cli, tmp_path):
    ds = nev_bench.load(split="test", data_dir=nev_bench.DEMO)
    ds = ds.map(lambda row: {"request": row["request"].replace('"title":"', '"title":"A ')})
    nev_bench.predict(ds, "lexical").to_parquet(tmp_path / "run.parquet")
    (line,) = runs_in(cli("score", tmp_path / "run.parquet", *MARKDOWN)[1])
    assert line["Notes"] == "demo data; edited requests"


def test_a_part_and_a_broken_run_say_so(cli, run, tmp_path):
    steps = Steps(tmp_path)
    files = steps.run("a", 80), steps.run("b", 80, lines=61), steps.run("c", 80, answered=41)
    lines = runs_in(cli("score", "nev", *files, *steps.flags, *MARKDOWN)[1])
    assert [(line["Median latency"], line["Notes"]) for line in lines[1:]] == [
        ("30 ms", "custom data; incomplete: has no prediction for 39 of 100 rows; 39 unanswered"),
        ("20 ms", "custom data; 59 unanswered"),
    ]
    assert lines[0]["Notes"] == "custom data"
    assert "only a part" in cli("score", run("nev", "--sample", 5), "--demo", *MARKDOWN)[1]


def test_one_whole_site_is_a_part_of_web4(cli, run, tmp_path):
    site = [row.id for row in rows_of("web4", split="test") if row.id.startswith("ferry/")]
    (tmp_path / "ids").write_text("\n".join(site))
    given = ("score", run("web4"), "--demo", *MARKDOWN)
    assert "only a part" in cli(*given, "--ids", "ids")[1]
    assert "only a part" not in cli(*given)[1]


def test_a_run_that_the_rules_carried_says_so(cli, reference):
    (carried, *data), (own, *_) = (web4_case(reference, n) for n in ("uniform", "near-oracle"))
    first, second = runs_in(cli("score", carried, own, *data, *MARKDOWN)[1])
    assert ("carried by the rules" in first["Notes"], second["Notes"]) == (True, "")


def test_untrusted_text_stays_text(cli, tmp_path):
    steps, name = Steps(tmp_path), "a | <b>x</b> [y](z) **w** `v` ~~u~~"
    meta = {"model": name + "\n# h", "changed_settings": {"\n```\n<b>": "\r```"}}
    out = cli("score", "nev", steps.run("a", 80, meta=meta), *steps.flags, *MARKDOWN)[1]
    (line,) = runs_in(out)
    assert (line["Model"], line["Notes"]) == (name + " # h", "custom data; changed settings")
    last = PARSER.parse(out)[-1]
    assert (last.type, last.content.count("\n"), "|ids:" in last.content) == ("fence", 1, True)


def test_breakdowns_and_resampled_intervals_are_shown(cli, run):
    out = cli("score", run("nev"), "--demo", "--by", "operation", "--resample", *MARKDOWN)[1]
    assert " to " in runs_in(out)[0]["ECE"]
    assert "Run 1, by operation" in out


def test_an_episodes_latency_is_that_of_a_request(cli):
    sample = Path(__file__).parents[1] / "formats/samples/traces-1/nev_bench.flows"
    given = ("score", sample / "predictions.jsonl", "--demo")
    median = json.loads(cli(*given, "--format", "json")[1])["request_ms_median"]
    shown = runs_in(cli(*given, *MARKDOWN)[1])[0]["Median latency"]
    assert float(shown.removesuffix(" ms")) == pytest.approx(median, rel=0.06)
