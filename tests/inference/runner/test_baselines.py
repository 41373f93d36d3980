"""The baselines through `nev-bench run`, on upstream's real data."""

import json

from tests.support.running import scored


def test_goal_blind_passes_all_but_two_grounding_tasks(reference, tmp_path, cli):
    out, data = tmp_path / "out.jsonl", ["--data", reference / "wci/upstream"]
    result = scored(cli, "run", "wci", *data, "--engine", "goal-blind", "--out", out)
    assert (result["pass_rate"], result["n_rows"]) == (48 / 50, 50)


def test_rules_gives_web4s_published_row(reference, tmp_path, cli):
    out, data = tmp_path / "out.jsonl", ["--data", reference / "web4/data"]
    scored(cli, "run", "web4", *data, "--engine", "rules", "--out", out)
    _, printed, _ = cli("score", "web4", out, *data, "--format", "upstream")
    published = json.loads((reference / "web4/leaderboard/rules.json").read_text())["score"]
    for part in ("dataset", "answers", "splits", "sites"):
        assert json.loads(printed)[part] == published[part]
