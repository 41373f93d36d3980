import json
import re

import pytest

from nevkit.core import registry


def test_the_demo_scores_every_benchmark_and_leaves_nothing(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, out, err = cli("demo")
    assert (status, err, list(tmp_path.iterdir())) == (0, "", [])
    lines = out.splitlines()
    assert [line.split(":")[0] for line in lines if "-bench: " in line] == list(registry.BENCHMARKS)
    assert len(lines) <= 24
    assert max(map(len, lines)) <= 100
    assert "Steps fully right: operation and target both right" in out


def test_what_the_demo_says_of_random_on_web4_is_so(cli):
    out = cli("demo")[1]
    rates = [float(rate) for rate in re.findall(r"([\d.]+)%", re.search("Decision acc.*", out)[0])]
    assert rates[0] == max(rates)
    assert "why `random` leads" in " ".join(out.split())
    assert re.findall(r"[\d.]+%", re.search("Engine share.*", out)[0]) == ["0.0%"] * 4


@pytest.mark.slow
def test_the_demos_figures_are_those_of_the_files_that_it_keeps(cli, tmp_path):
    _, out, _ = cli("demo", "--out", tmp_path)
    for benchmark in registry.BENCHMARKS:
        short, main = (
            registry.short_name(benchmark),
            registry.benchmark(benchmark).task().info.metrics[0],
        )
        kept = tmp_path / f"{short}-random.jsonl"
        figures = json.loads(cli("score", short, kept, "--demo", "--format", "json")[1])
        assert re.search(rf"{main.label}: \D* {figures[main.name]:.1%}", out)
        assert "demo data" in (tmp_path / f"{short}.html").read_text(encoding="utf-8")
    assert cli("demo", "--out", tmp_path)[:2] == (0, out)


def test_the_demo_replaces_no_file_of_the_users(cli, tmp_path):
    (tmp_path / "nev.html").write_text("mine")
    status, _, err = cli("demo", "--out", tmp_path)
    assert (status, (tmp_path / "nev.html").read_text()) == (2, "mine")
    assert "nev.html" in err
