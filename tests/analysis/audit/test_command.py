"""What `nev-bench audit` prints."""

import json

import pytest

from nevkit.core.errors import BenchError
from nevkit.hf.api import audit
from tests.support.benchmarks import demo, fair_records, write_records

pytestmark = pytest.mark.slow


def flowing(text):
    return " ".join(text.split())


@pytest.mark.parametrize("benchmark", ["nev", "web4", "wci"])
def test_the_table_and_the_json_say_the_same(cli, benchmark):
    status, table, _ = cli("audit", benchmark, "--demo")
    found = json.loads(cli("audit", benchmark, "--demo", "--format", "json")[1])
    assert status == 0
    assert (found["format"], found["data"]) == (1, "demo")
    assert "demo data" in table.splitlines()[0]
    assert [line[9:] for line in table.splitlines() if "[RAISED]" in line] == found["raised"]
    for finding in found["findings"]:
        if finding["raised"] or not finding["check"].startswith("baseline:"):
            assert flowing(finding["summary"]) in flowing(table)


def test_a_corrected_score_stands_beside_the_official_one():
    assert "official_pass_rate" in str(audit("wci", scoring="corrected", **demo("wci")))


def test_names_from_the_data_cannot_steer_a_terminal(tmp_path, cli):
    records = fair_records(80)
    for number, record in enumerate(records):
        record["_meta"]["source"] = f"\x1b]0;{number % 2}\x07"
        record["questions"]["\x1b[2J"] = {"type": "noul", "label": True}
    _, out, _ = cli("audit", "nev", "--records", write_records(tmp_path / "r.jsonl", records))
    assert r"\x1b[2J" in out
    assert r"\x1b]0;1" in out
    assert not {"\x1b", "\x07"} & set(out)


def test_bad_keywords_are_refused():
    with pytest.raises(BenchError, match=r"does not take `trian`\. It takes: config,"):
        audit("nev", trian="train.jsonl", **demo("nev"))
    with pytest.raises(BenchError, match="is for browsing"):
        audit("wci", config="scenarios", **demo("wci"))


def test_wci_s_known_flaws_are_printed(reference, cli):
    out = flowing(cli("audit", "wci", "--data", reference / "wci/upstream")[1])
    for figure in (
        "paper 2 1 41 50 50 current 50 1 41 50 50 single_shot 45 11 48 50 50",
        "In 48 of 50 WCI prompts",
        "[RAISED] baseline:goal-blind",
        "96.0% (86.3 to 99.5) on wci-grounding",
        "'admin-dashboard'",
    ):
        assert figure in out


def test_web4_s_known_flaws_are_printed(reference, cli):
    out = flowing(cli("audit", "web4", "--data", reference / "web4/data/v1")[1])
    for figure in (
        "decision_accuracy 95% interval raw_accuracy engine_share",
        "always wrong 100.0% (raw 0.0%)",
        "85.7%",
        "17 of 25 groups",
    ):
        assert figure in out
