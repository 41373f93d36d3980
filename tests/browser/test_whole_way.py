"""From a site to a served model that plays episodes, by the commands alone."""

import json

import pytest

from tests.support.running import scored
from tools.fixtures.saved_sites import saved_sites
from tools.fixtures.served import served
from tools.fixtures.sites import site

pytestmark = [pytest.mark.browser, pytest.mark.model]


def episodes(path):
    _, *lines = map(json.loads, path.read_text().splitlines())
    traces = {line["id"]: line["prediction"] for line in lines}
    return {id_: (its["stop"], its["reward"], len(its["turns"])) for id_, its in traces.items()}


def test_crawl_generate_train_calibrate_serve_and_play(tmp_path, cli, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    pages = saved_sites(tmp_path / "pages", 1, 24, rows=2) / "shop0"
    with site({}, pages) as shop:
        (tmp_path / "sites.txt").write_text("".join(f"{shop.origin}/{n}.html\n" for n in range(24)))
        scored(cli, "crawl", "sites.txt", "--out", "crawl.jsonl", "--steps", 1, "--delay", 0)
    scored(cli, "generate", "crawl.jsonl", "--out", "steps")
    own = ["nev", "--records", "steps"]
    trained = scored(cli, "train", *own, "--out", "model", "--max-steps", 40)

    for split in ("calibration", "test"):
        scored(cli, "run", *own, "--split", split, "--engine", "hf:model", "--out", split)
    calibrated = scored(cli, "calibrate", *own, "test", "--fit", "calibration")
    assert trained["temperature"] != 1
    assert calibrated["temperature"] == pytest.approx(1, abs=0.05), "it is calibrated already"

    (tmp_path / "ids").write_text("click-button/0\nclick-link/0\n")
    live = ["nev", "--config", "miniwob", "--ids", "ids"]
    with served("--engine", "hf:model") as server:
        scored(cli, "run", *live, "--engine", server.url, "--out", "served")
    scored(cli, "run", *live, "--engine", "hf:model", "--out", "in-process")
    played = episodes(tmp_path / "served")
    assert played == episodes(tmp_path / "in-process")
    # So short a training leaves winning to luck, but no episode may break down.
    assert set(played) == {"click-button/0", "click-link/0"}
    for stop, _, turns in played.values():
        assert stop in ("finished", "done", "blocked", "exhausted")
        assert turns > 0
