"""Reading and writing upstream's reports, and its leaderboards."""

import gzip
import json
from functools import cache

import pytest

from nevkit.benchmarks.wci.benchmark import BENCHMARK
from nevkit.benchmarks.wci.leaderboard import board
from nevkit.benchmarks.wci.protocol import APPROACHES, PROTOCOLS, data_file
from nevkit.core.errors import BenchError
from nevkit.hf.api import leaderboard, score
from tests.support.scoring import score_pairs
from tests.support.wci import DEMO, REPORTS, TASK, cached_rows, plan, report_path, upstream
from tools.fixtures.steps import write_lines

COLUMNS = (*APPROACHES[:3], "standard", *APPROACHES[3:])


def made_up_report(*names):
    """Every model is right but for `seed-shop`."""
    results = {}
    for row in cached_rows(DEMO).values():
        columns = row.columns
        answer = "#café" if columns["scenario"] == "seed-shop" else columns["expected"]
        result = {"taskId": columns["task_id"], "rawResponse": plan(answer), "tokenEstimate": 100}
        results.setdefault(columns["approach"], []).append(result)
    models = [{"modelId": name.lower(), "modelName": name, "results": results} for name in names]
    return json.loads(json.dumps({"generatedAt": "2026-06-01T00:00:00.000Z", "models": models}))


def saved(tmp_path, content):
    path = tmp_path / "report.json"
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return path


def test_every_model_of_a_report_is_scored(tmp_path, cli):
    path = saved(tmp_path, made_up_report("Small", "Large"))
    status, out, _ = cli("score", "wci", path, "--demo", "--format", "json")
    assert status == 0
    rates = {name: (r["pass_rate"], r["reported_tokens"]) for name, r in json.loads(out).items()}
    assert rates == {"Small": (0.75, 100), "Large": (0.75, 100)}
    assert score("wci", path, data_dir=DEMO, model="large").name == "Large"
    with pytest.raises(BenchError, match="several models"):
        score("wci", path, data_dir=DEMO)


def indented(report, **options):
    return json.dumps(report, indent=2, ensure_ascii=False, **options)


SAVINGS = {
    "one line": lambda report: json.dumps(report).encode(),
    "CRLF and a BOM": lambda report: indented(report).replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": lambda report: indented(report).encode("utf-16"),
    "CR": lambda report: indented(report).replace("\n", "\r").encode(),
    "blank lines": lambda report: f"\n\n{indented(report)}\n\n".replace("\n", "\n\n").encode(),
    "sorted keys": lambda report: indented(report, sort_keys=True).encode(),
    "models first": lambda report: indented(dict(reversed(report.items()))).encode(),
    "gzip": lambda report: gzip.compress(indented(report).encode()),
    "old alias": lambda report: indented(report).replace("grounding", "distilled").encode(),
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_a_report_is_read_however_it_was_saved(tmp_path, saving):
    report = made_up_report("Small")
    clean = score("wci", saved(tmp_path, report), data_dir=DEMO, per_row=True)
    for listed in report["models"][0]["results"].values():
        listed.reverse()
    assert (
        score("wci", saved(tmp_path, SAVINGS[saving](report)), data_dir=DEMO, per_row=True) == clean
    )


def test_predictions_that_carry_a_reports_keys_are_no_report(tmp_path):
    lines = [
        json.dumps({"generatedAt": "today", "id": id, "prediction": row.columns["expected"]})
        for id, row in cached_rows(DEMO).items()
    ]
    result = score("wci", saved(tmp_path, "\n".join(lines).encode()), data_dir=DEMO)
    assert result["final_action_accuracy"] == 1


def test_cut_and_lost_replies_are_counted_and_warned_about(tmp_path):
    report = made_up_report("Small")
    cut, lost, failed, _ = report["models"][0]["results"]["wci-full"]
    cut |= {"rawResponse": '{"actions": ["'.ljust(1200, "x"), "correctFinalAction": True}
    lost |= {"rawResponse": "HTTP 502", "validationError": "HTTP 502"}
    failed |= {"rawResponse": None, "validationError": "timed out"}
    result = score("wci", saved(tmp_path, report), data_dir=DEMO)
    assert (result["n_replies_cut"], result["n_replies_lost"], result["n_unanswered"]) == (1, 1, 1)
    assert result["by_approach"]["wci-full"]["n_passed"] == 1
    said = " ".join(result["warnings"])
    assert "cut short" in said
    assert "error message" in said


def test_a_report_of_a_part_is_scored_on_that_part(tmp_path):
    report = made_up_report("Small")
    model = report["models"][0]
    model["results"] = {"raw-html": model["results"]["raw-html"][:2]}
    model["rawHtmlMaxChars"] = 40_000
    result = score("wci", saved(tmp_path, report), data_dir=DEMO)
    assert (result["pass_rate"], result["n_rows"]) == (1, 2)
    assert "config:raw-html|split:test|protocol:current" in result["signature"]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda r, _: r.update(models=[]), "`models` is empty"),
        (lambda r, _: r.update(modelOrder=[]), "summary figures and no replies"),
        (lambda r, _: r["models"].append(r["models"][0]), "same `modelName`"),
        (lambda _, results: results.update(xml=[]), "no approach 'xml'"),
        (lambda _, results: results.clear(), "has no rows"),
        (lambda _, results: results["raw-html"].append(results["raw-html"][0]), "is also at"),
        (lambda _, results: results["raw-html"][1].pop("rawResponse"), r"raw-html\[1\].*missing"),
        (lambda _, results: results["raw-html"][1].update(taskId="other"), "has the id 'other/"),
    ],
)
def test_a_broken_report_is_explained(tmp_path, spoil, message):
    report = made_up_report("Small")
    spoil(report, report["models"][0]["results"])
    with pytest.raises(BenchError, match=rf"report\.json.*{message}"):
        score("wci", saved(tmp_path, report), data_dir=DEMO)


def test_a_report_cut_short_exits_2(tmp_path, cli):
    path = saved(tmp_path, indented(made_up_report("Small"))[:900].encode())
    status, out, messages = cli("score", "wci", path, "--demo")
    assert (status, out) == (2, "")
    assert "not valid JSON" in messages


def test_a_run_is_written_as_a_report_that_scores_the_same(tmp_path, cli):
    run = tmp_path / "run.jsonl"
    assert (
        cli("run", "wci", "--demo", "--config", "all", "--engine", "lexical", "--out", run)[0] == 0
    )
    report = cli("score", "wci", run, "--demo", "--format", "upstream")[1]
    ours, again = (
        score("wci", path, data_dir=DEMO, per_row=True)
        for path in (run, saved(tmp_path, report.encode()))
    )
    assert again["rows"] == ours["rows"]
    assert again["pass_rate_as_published"] == ours["pass_rate"] > 0
    assert json.loads(report)["approaches"] == list(APPROACHES)
    refused = cli("score", "wci", run, "--demo", "--format", "upstream", "--scoring", "corrected")
    assert refused[0] == 2


def test_a_run_stands_among_the_published_rows_in_the_papers_layout(tmp_path):
    table = str(leaderboard("wci", saved(tmp_path, made_up_report("Small")), data_dir=DEMO))
    lines = {line.split("  ")[0]: line for line in table.splitlines()}
    assert lines["model"].split()[1:7] == list(COLUMNS)
    assert "31% (2,387)" in lines["GPT-5"]
    assert next(line for name, line in lines.items() if "Small" in name).count("75% (100)") == 6


@cache
def archived(reference, model, scoring):
    rows = list(cached_rows(upstream(reference), "test", "paper").values())
    runs = BENCHMARK.upstream_format.read(
        report_path(reference, model), lambda *_: [row.reference for row in rows]
    )
    run = next(run for run in runs if run.meta["model"] == model)
    replies = [run.predictions[row.id] for row in rows]
    return score_pairs(TASK, [r.reference for r in rows], replies, {"scoring": scoring}, run=run)


def tables(reference, scoring):
    return json.loads((reference / "wci/expected/leaderboard.json").read_bytes())[scoring]


@pytest.mark.parametrize("scoring", PROTOCOLS)
@pytest.mark.parametrize("model", REPORTS)
def test_upstreams_leaderboard_is_reproduced_afresh_and_as_published(reference, model, scoring):
    result, known = archived(reference, model, scoring), tables(reference, scoring)
    (written,) = BENCHMARK.upstream_format.write([result])["models"]
    afresh = known["from_responses"][model]
    assert written["summary"] == {approach: afresh[approach] for approach in APPROACHES}
    standard = leaderboard("wci", {"ours": result}, scoring=scoring)
    line = next(line for line in str(standard).splitlines() if line.startswith("ours"))
    assert "{successRate}% ({avgTokens:,})".format(**afresh["standard"]) in line
    for approach, figures in result["by_approach"].items():
        percent = round(100 * figures["pass_rate_as_published"])
        assert percent == known["from_archived_flags"][model][approach]["passRate"]
        if model in known["published"]:
            assert percent == known["published"][model][approach]["successRate"]


@pytest.mark.parametrize("scoring", PROTOCOLS)
def test_the_shipped_rows_are_the_published_ones(reference, scoring):
    ids = {model["name"]: model["upstream_id"] for model in data_file("published.json")["models"]}
    table = board([s for s in BENCHMARK.published(TASK) if s.options["scoring"] == scoring])
    assert {ids[name]: cells for name, *cells in table.lines} == {
        model: ["{successRate}% ({avgTokens:,})".format(**cells[column]) for column in COLUMNS]
        for model, cells in tables(reference, scoring)["published"].items()
    }


def test_the_command_scores_an_archived_report(reference, cli):
    path, data = report_path(reference, "gpt5Nano"), upstream(reference)
    status, out, messages = cli("score", "wci", path, "--data", data, "--format", "json")
    result = json.loads(out)
    assert (status, result["n_replies_cut"], result["n_replies_lost"]) == (0, 2, 5)
    grounding = result["by_approach"]["wci-grounding"]
    assert (grounding["pass_rate"], grounding["pass_rate_as_published"]) == (0.84, 0.86)
    assert "document-sign" in messages


def own_run(tmp_path):
    counts = {"input_tokens": 100, "output_tokens": 7}
    replies = ({"id": id, "prediction": plan("#no"), **counts} for id in cached_rows(DEMO))
    return write_lines(tmp_path / "own.jsonl", [{"meta": {"config": "all"}}, *replies])


def test_a_run_s_tokens_are_counted_as_the_published_ones_are(tmp_path, cli):
    result = score("wci", own_run(tmp_path), data_dir=DEMO)
    assert (result["reported_tokens"], "n_replies_cut" in result) == (107, False)
    assert "0% (107)" in str(leaderboard("wci", result))
    report = json.loads(cli("score", "wci", own_run(tmp_path), "--demo", "--format", "upstream")[1])
    assert report["models"][0]["summary"]["raw-html"]["avgTokens"] == 107


def test_a_run_is_set_beside_one_model_of_a_report(tmp_path, cli):
    files = own_run(tmp_path), saved(tmp_path, made_up_report("Small", "Large"))
    flags = ("--demo", "--model", "large")
    found = json.loads(cli("compare", "wci", *files, *flags, "--format", "json")[1])
    assert (found["name_a"], found["name_b"], found["b"]) == ("own", "Large", 0.75)
    assert cli("report", "wci", *files, *flags, "--out", tmp_path / "r.html")[0] == 0
    assert "has no model 'large'" in cli("score", "wci", files[0], *flags)[2]
