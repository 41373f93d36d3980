"""What the page says, read without a browser."""

import json
import shutil
from collections import Counter

import pytest
from lxml import html

from nevkit.analysis.report import mistakes
from nevkit.core.errors import BenchError, BenchWarning
from nevkit.core.prediction import Run
from nevkit.hf.api import compare, report
from tests.support.benchmarks import (
    demo,
    fair_records,
    labels_of,
    restated,
    rows_of,
    scored,
    target_of,
    write_records,
)
from tests.support.scoring import score_pairs

ROWS = rows_of("nev")


def page_of(benchmark, *runs, **keywords):
    return html.fromstring(report(benchmark, *runs, **keywords).html)


def words(element):
    return " ".join(" ".join(element.itertext()).split())


def lines_of(page, selector):
    return [[words(cell) for cell in line] for line in page.cssselect(f"{selector} tr")]


def data_of(page):
    return json.loads(page.get_element_by_id("data").text)


@pytest.mark.parametrize(
    ("benchmark", "config", "sections"),
    [
        ("nev", None, "calibration operations breakdowns"),
        ("web4", None, "calibration breakdowns pages"),
        ("wci", "all", "breakdowns"),
    ],
)
def test_each_benchmark_gets_its_sections_and_its_figures(benchmark, config, sections):
    result = scored(rows_of(benchmark, config=config), "lexical")
    page = page_of(benchmark, result)
    assert [its.get("id") for its in page.iter("section")] == [
        "headline", "runs", *sections.split(), "mistakes",
    ]  # fmt: skip
    cards = {card.get("data-rate"): words(card) for card in page.cssselect(".card")}
    assert list(cards) == [name for name in result.task.info.rates if result.get(name) is not None]
    for name, text in cards.items():
        low, high = result[f"{name}_ci"]
        assert f"{result[name]:.1%} {low * 100:.1f} to {high * 100:.1f}, of" in text
    assert "demo" in words(page.find(".//h1"))
    assert "demo" in page.findtext(".//title")
    assert result["signature"] in words(page.find(".//footer"))


def test_runs_are_compared_with_the_first():
    runs = {name: scored(ROWS, name) for name in ("random", "lexical")}
    found = compare("nev", runs["lexical"], runs["random"])
    page = page_of("nev", runs)
    name, verdict, _, points, *_, won, lost = lines_of(page, ".differences tbody")[0]
    assert (name, verdict, points) == ("lexical", "better", f"{found['difference'] * 100:+.1f}")
    assert (int(won), int(lost)) == (found["won"], found["lost"])
    assert "not comparable" not in words(page.find(".//main"))


def test_every_significant_difference_is_shown_and_of_the_others_only_the_main_ones():
    rows = rows_of("nev", records=fair_records(60))
    runs = {
        "right": scored(rows, labels_of),
        "hasty": scored(rows, lambda row: labels_of(row) | {"done": True}),
    }
    lines = lines_of(page_of("nev", runs), ".differences tbody")
    assert {line[2]: line[1] for line in lines} == {
        **dict.fromkeys(
            ["Steps fully right", "Operation accuracy", "Target accuracy"], "not distinguishable"
        ),
        **dict.fromkeys(["Done too early", "Question accuracy", "Done accuracy"], "worse"),
    }


def test_runs_that_cannot_be_compared_are_said_to_be():
    other = rows_of("nev", split="calibration")
    page = page_of("nev", {"a": scored(ROWS, "first"), "b": scored(other, "first")})
    assert lines_of(page, ".differences tbody")[0][:2] == ["b", "not comparable"]
    assert "These runs differ in their rows" in words(page.find(".//main"))


def test_web4_s_raw_accuracy_and_engine_share_stand_beside_each_decision_accuracy():
    rows = rows_of("web4")
    runs = {name: scored(rows, name) for name in ("rules", "random")}
    page = page_of("web4", runs)
    assert [line[2] for line in lines_of(page, ".differences tbody")][:3] == [
        "Decision accuracy", "Raw accuracy", "Engine share",
    ]  # fmt: skip
    for site, _, *cells in lines_of(page, "#breakdowns .panel:last-child tbody"):
        for cell, result in zip(cells, runs.values(), strict=True):
            its = result["by_site"][site]
            assert cell.startswith(f"{its['decision_accuracy']:.1%}")
            assert cell.endswith(
                f"Raw accuracy {its['raw_accuracy']:.1%} Engine share {its['engine_share']:.1%}"
            )


def test_the_published_rows_appear_beside_a_comparable_run():
    official = restated(rows_of("nev", records=fair_records(40)), data="official")
    runs = {"whole": scored(official, labels_of), "part": scored(official[:9], labels_of)}
    assert [line[0] for line in lines_of(page_of("nev", runs), "#leaderboard tbody")] == [
        "whole", "Nev-0.8B published", "Jev published", "Laya published",
        "part not comparable: only a part of the rows", "first blind baseline, not ranked",
    ]  # fmt: skip


def test_the_confusion_matrix_counts_operations_and_missing_answers():
    records = fair_records(30)
    labels = [record["questions"]["operation"]["label"] for record in records]
    rows = rows_of("nev", records=records)
    result = scored(rows, lambda row: None if row.id == "test0" else {"operation": "FILL"})
    header, *lines = lines_of(page_of("nev", result), ".matrix")
    found = {(line[0], header[at]): int(line[at]) for line in lines for at in range(1, len(line))}
    wanted = Counter([(labels[0], "(missing)"), *((label, "FILL") for label in labels[1:])])
    assert +Counter(found) == wanted


def test_the_charts_plot_the_answers():
    records = [
        {"state": n, "questions": {"done": {"type": "noul", "label": n % 4 != 0 or n < 4}}}
        for n in range(12)
    ]
    result = scored(
        rows_of("nev", records=records),
        lambda row: {"done": {"type": "noul", "noul": 0.95 if row.request["state"] < 4 else 0.65}},
    )
    reliability, risk = page_of("nev", result).cssselect("svg.chart")
    assert [tip.text.partition(": ")[2] for tip in reliability.iter("title")] == [
        "8 answers at 65.0% confidence, 75.0% right",
        "4 answers at 95.0% confidence, 100.0% right",
    ]

    def points(selector):
        drawn = " ".join(line.get("points") for line in risk.cssselect(selector))
        return [tuple(map(float, point.split(","))) for point in drawn.split()]

    (left, bottom), *_, (right, top) = points(".grid")
    curve = [
        ((x - left) / (right - left), (bottom - y) / (bottom - top)) for x, y in points(".curve")
    ]
    # The risk axis ends at 25%.
    wanted = [(0, 0), (4 / 12, 0), (1, 2 / 12 / 0.25)]
    assert curve == [pytest.approx(point, abs=0.002) for point in wanted]


def test_bare_right_answers_have_no_charts_and_no_mistakes():
    page = page_of("nev", scored(ROWS, labels_of))
    assert not page.cssselect("#calibration")
    assert words(page.get_element_by_id("mistakes")) == "Mistakes There are none."


@pytest.mark.parametrize("by", ["operation", ["operation"], ("operation", "done")])
def test_a_finished_score_can_be_broken_down_further(by):
    page = page_of("nev", scored(ROWS, "first"), by=by)
    assert "By operation" in [title.text for title in page.iter("h3")]


def test_a_score_without_requests_still_lists_its_mistakes():
    result = scored(ROWS, "first")
    bare = score_pairs(result.task, result.references, result.predictions, {})
    page = page_of("nev", bare)
    assert len(data_of(page)["mistakes"]) == len(data_of(page_of("nev", result))["mistakes"])
    assert "scored without requests" in words(page.get_element_by_id("mistakes"))


def test_past_its_limits_the_page_says_what_it_left_out(monkeypatch):
    monkeypatch.setattr(mistakes, "MAX_MISTAKES", 10)
    monkeypatch.setattr(mistakes, "VIEW_BUDGET", 1)
    records = fair_records(8)
    target_of(records[0])["instructions"] = "x" * 10**6
    written = report("nev", scored(rows_of("nev", records=records), lambda _: None)).html
    assert "the first 10 of 24 are listed" in written
    assert "the last 7 are listed without their whole row" in written
    assert "999,000 more characters" in written
    assert len(written) < 100_000


def private_run():
    records = fair_records(12)
    for number, record in enumerate(records):
        record["_meta"] |= {"website": f"secret{number % 3}", "confirmed_task": f"secret {number}"}
        record["state"]["page"]["title"] = "secret"
        target = target_of(record)
        target["instructions"] = {"step": f"secret {number}"}
        target["criteria"] = dict.fromkeys(target["criteria"], "secret")
        options = {"secret a": None, "secret b": None}
        record["questions"]["value"] = {"type": "choice", "criteria": options, "label": "secret b"}
    rows = restated(rows_of("nev", records=records), private=True)
    result = scored(
        rows,
        lambda row: {"operation": "secret", "value": "secret a" if row.id < "test5" else "secret"},
        Run("mine", "mine.jsonl", {}),
    )
    result.figures["warnings"].append("The server refused: secret")
    return result


def test_private_text_stays_out_unless_asked_for():
    result = private_run()
    written = report("nev", result, result, by=("confirmed_task", "step", "target")).html
    assert "secret" not in written
    page = html.fromstring(written)
    assert {"website 1", "website 3", "test0", "value"} < set(map(str, data_of(page)["values"]))
    with pytest.warns(BenchWarning, match="Do not publish"):
        written = report("nev", result, include_private=True).html
    assert "secret 11" in written
    assert "Do not publish it." in written


def test_a_private_mistake_is_explained_without_its_text():
    records = fair_records(1)
    records[0]["questions"]["operation"]["criteria"] |= {"HOVER": "secret"}
    target_of(records[0])["criteria"] = dict.fromkeys(target_of(records[0])["criteria"], "secret")
    rows = restated(rows_of("nev", records=records), private=True)
    odds = {"probabilities": {"CLICK": 0.1, "FILL": 0.1, "SELECT": 0.1, "HOVER": 0.7}}
    written = report("nev", scored(rows, lambda row: labels_of(row) | {"operation": odds})).html
    assert "only the operation is wrong; the right answer tied for rank 2 of 4" in written
    assert "secret" not in written


def test_mind2web_s_own_rows_are_private(tmp_path, cli):
    folder = shutil.copytree(demo("nev")["data_dir"], tmp_path / "data")
    data = {"config": "mind2web-explicit", "data_dir": folder, "mind2web": folder / "mind2web"}
    rows = rows_of("nev", split="test_website", **data)
    run = write_records(tmp_path / "run.jsonl", [{"id": r.id, "prediction": {}} for r in rows])
    flags = ["--config", data["config"], "--data", folder, "--mind2web", data["mind2web"]]
    texts = {row.columns["website"] for row in rows} | {row.columns["step"] for row in rows}
    for more, shown in (([], set()), (["--include-private"], texts)):
        assert cli("report", "nev", run, *flags, *more, "--out", tmp_path / "r.html")[0] == 0
        page = html.fromstring((tmp_path / "r.html").read_bytes())
        said = " ".join([words(page.find(".//main")), *map(str, data_of(page)["values"])])
        assert {text for text in texts if text in said} == shown


def test_the_command_writes_the_same_page_each_time(tmp_path, cli):
    lines = [{"id": row.id, "prediction": {"operation": "CLICK"}} for row in ROWS]
    run, out = write_records(tmp_path / "run.jsonl", lines), tmp_path / "new/report.html"
    assert cli("report", "nev", run, "--demo", "--out", out)[:2] == (0, f"Wrote {out}\n")
    first = out.read_bytes()
    assert cli("report", "nev", "--demo", "--out", out, run)[0] == 0
    assert out.read_bytes() == first
    assert cli("report", "nev", tmp_path / "absent.jsonl", "--demo", "--out", out)[0] == 2
    assert (out.read_bytes(), list(out.parent.iterdir())) == (first, [out])


def test_another_file_is_never_overwritten(tmp_path):
    (path := tmp_path / "index.html").write_text("<!doctype html><p>Mine")
    for out in (path, tmp_path):
        with pytest.raises(BenchError, match="exists and is not a report"):
            report("nev", scored(ROWS, "first"), out=out)
    assert path.read_text() == "<!doctype html><p>Mine"


def test_no_run_and_a_mistyped_keyword_are_refused():
    with pytest.raises(BenchError, match="needs a run"):
        report("nev")
    with pytest.raises(BenchError, match="`output`"):
        report("nev", scored(ROWS, "first"), output="report.html")
