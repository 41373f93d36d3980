"""From two sites that others wrote to labelled steps: Django's admin and SQLite's manual."""

import json
from pathlib import Path

import pytest

import nev_bench
from tools.fixtures.django_admin import PASSWORD, USER, django_admin
from tools.fixtures.mind2web_chromium import chromium
from tools.fixtures.sites import site

pytestmark = pytest.mark.browser

MANUAL = Path("/usr/share/doc/sqlite3")


def saved_login(origin):
    with chromium(origin) as tab:
        tab.goto(f"{origin}/admin/")
        tab.fill("#id_username", USER)
        tab.fill("#id_password", PASSWORD)
        tab.click("[type=submit]")
        tab.wait_for_url("**/admin/")
        return tab.context.storage_state()


def test_a_crawl_changes_nothing_and_gives_steps(tmp_path):
    assert (MANUAL / "index.html").exists(), "install Debian's sqlite3-doc"
    out = tmp_path / "crawl.jsonl"
    with django_admin(tmp_path) as admin, site({}, MANUAL) as manual:
        login = saved_login(admin)
        before = (tmp_path / "db").read_bytes()
        starts = [f"{admin}/admin/auth/user/2/change/", manual.origin]
        outcome = nev_bench.crawl(starts, out, steps=15, delay=0, storage_state=login)
    assert (tmp_path / "db").read_bytes() == before
    assert [(its["actions"], its["error"]) for its in outcome["sites"]] == [(15, None)] * 2
    lines = list(map(json.loads, out.read_text().splitlines()))
    for start in outcome["sites"]:
        assert len({line["title"] for line in lines if line["site"] == start["site"]}) > 2
    assert not any("Log in" in line["title"] or "Logged out" in line["title"] for line in lines)
    assert {"CLICK", "FILL"} <= {line["move"]["operation"] for line in lines if "move" in line}

    made = nev_bench.generate(out, tmp_path / "steps", pin={manual.origin: "test"})
    assert made["splits"]["test"]["sites"] == [manual.origin.removeprefix("http://")]
    ds = nev_bench.load(records=tmp_path / "steps")
    assert set(ds) == {"train", "calibration", "test"}
    assert len(ds["train"]) > 30 < len(ds["test"])
