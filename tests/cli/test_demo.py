import json

from nevkit import catalog


def test_the_demo_scores_every_benchmark_and_leaves_nothing(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, out, err = cli("demo")
    assert (status, err, list(tmp_path.iterdir())) == (0, "", [])
    titles = [line for line in out.splitlines() if "demo data)" in line]
    assert [title.split()[0] for title in titles] == list(catalog.ROOMS)


def test_the_demos_figures_are_those_of_the_files_that_it_keeps(cli, tmp_path):
    _, out, _ = cli("demo", "--out", tmp_path)
    for benchmark, short in catalog.ROOMS.items():
        kept = tmp_path / f"{short}-random.jsonl"
        figures = json.loads(cli("score", short, kept, "--demo", "--format", "json")[1])
        rate = figures[catalog.benchmark(benchmark).task().headline[0]]
        assert ["random", f"{rate:.1%}"] in [line.split()[:2] for line in out.splitlines()]
        assert "demo data" in (tmp_path / f"{short}.html").read_text(encoding="utf-8")
    assert cli("demo", "--out", tmp_path)[:2] == (0, out)


def test_the_demo_replaces_no_file_of_the_users(cli, tmp_path):
    (tmp_path / "nev.html").write_text("mine")
    status, _, err = cli("demo", "--out", tmp_path)
    assert (status, (tmp_path / "nev.html").read_text()) == (2, "mine")
    assert "nev.html" in err
