"""Finding and reading scenarios: clones, zips, mirrors, changed pages and broken files."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

from nevkit.benchmarks.wci.protocol import fixed
from nevkit.core.errors import BenchError, BenchWarning
from nevkit.hf.api import score
from nevkit.sources import folders
from tests.support.hub import Hub
from tests.support.wci import DEMO, cached_rows, load_rows, plan, shop, upstream, write_scenarios


def files_of(folder, prefix=""):
    paths = (path for path in Path(folder).rglob("*") if path.is_file())
    return {prefix + path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return str(path)


def assert_is_the_demo(rows):
    """A copy is not marked as the demo, and is otherwise the same."""
    demo = cached_rows(DEMO)
    assert list(rows) == list(demo)
    for id, row in rows.items():
        assert row.request == demo[id].request
        assert row.reference == demo[id].reference | {"data": "custom"}


@pytest.fixture
def copy(tmp_path):
    return Path(shutil.copytree(DEMO, tmp_path / "clone/demo/scenarios"))


def test_a_clone_and_its_scenario_folder_give_the_same_rows(copy):
    clone = copy.parents[1]
    shutil.copytree(copy, clone / "docs/built")
    (clone / "docs/built/seed-shop/raw.html").write_text("<p>stale")
    (clone / "manifest.json").write_text('{"name": "a web app"}')
    for folder in (clone, clone / "demo", copy):
        assert_is_the_demo(load_rows(folder))


@pytest.mark.parametrize("top", ["", "scenarios/", "a/b/c/", "scenarios\\"])
def test_a_zip_may_hold_the_manifest_at_any_depth(tmp_path, top):
    files = files_of(DEMO, top) | {f"__MACOSX/{top}manifest.json": b"\0\5"}
    assert_is_the_demo(load_rows(zipped(tmp_path / "scenarios.zip", files)))


def test_the_default_source_is_the_pinned_archive_downloaded_once(tmp_path, cache, monkeypatch):
    commit = fixed()["commit"]
    archive = zipped(tmp_path / "a.zip", files_of(DEMO, f"upstream-{commit}/demo/scenarios/"))
    with Hub(static={f"/{commit}.zip": Path(archive).read_bytes()}) as server:
        monkeypatch.setitem(fixed(), "archive", server.url + "/{commit}.zip")
        assert_is_the_demo(load_rows(None))
        assert_is_the_demo(load_rows(None))
    assert len(server.requests) == 1


@pytest.mark.parametrize("top", ["/", "/demo/scenarios/"])
def test_a_mirror_serves_single_files(cache, top):
    with Hub(static=files_of(DEMO, top)) as server:
        assert_is_the_demo(load_rows(server.url))


@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8", "\r\n"), ("utf-8-sig", "\n"), ("utf-16", "\r\n")]
)
def test_files_as_windows_saves_them_give_the_clean_rows(copy, encoding, line_end):
    for name, data in files_of(copy).items():
        (copy / name).write_text(data.decode(), encoding, newline=line_end)
    assert_is_the_demo(load_rows(copy))


def test_a_crlf_checkout_of_upstream_is_still_the_pinned_one(reference, tmp_path):
    files = files_of(Path(upstream(reference), "demo/scenarios"))
    crlf = {name: data.replace(b"\n", b"\r\n") for name, data in files.items()}
    rows = load_rows(zipped(tmp_path / "crlf.zip", crlf))
    assert rows == cached_rows(upstream(reference), "test", "paper")


def test_a_changed_page_loads_and_says_so(reference, tmp_path):
    folder = Path(shutil.copytree(Path(upstream(reference), "demo/scenarios"), tmp_path / "s"))
    page = folder / "banking/raw.html"
    page.chmod(0o644)
    page.write_bytes(page.read_bytes() + b"<p>Changed")
    with pytest.warns(BenchWarning, match="changed or unknown: 'banking'"):
        rows = load_rows(folder, config="raw-html")
    assert [r.columns["scenario"] for r in rows.values() if not r.columns["pinned"]] == ["banking"]
    result = score("wci", dict.fromkeys(rows, plan("body")), data_dir=folder, config="raw-html")
    assert "data:changed" in result["signature"]
    assert any("not the pinned ones: 'banking'" in warning for warning in result["warnings"])
    assert any("judged with scripts off" in warning for warning in result["warnings"])


def test_own_scenarios_are_a_benchmark(tmp_path):
    folder = write_scenarios(tmp_path, shop("north"), shop("south", target=2))
    rows = load_rows(folder)
    replies = {id: plan(row.columns["expected"]) for id, row in rows.items()}
    result = score("wci", replies, data_dir=folder)
    assert (result["pass_rate"], result["n_rows"], result["data"]) == (1, 10, "custom")
    assert not any(row.columns["pinned"] for row in rows.values())


def test_a_limit_that_splits_an_emoji_still_gives_a_storable_row(tmp_path):
    start = len(shop("north")["raw"].partition("<main>")[0])
    folder = write_scenarios(tmp_path, shop("north", before="x" * (11_999 - start) + "🍐"))
    (row,) = load_rows(folder, config="raw-html").values()
    assert "x\ud83c\n<!-- TRUNCATED -->" in row.request["messages"][1]["content"]
    assert json.loads(row.stored()["request"].encode()) == row.request
    assert not row.columns["target_visible"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("seed-shop/raw.html", None, "no such file"),
        ("seed-shop/raw.html", b" \n", "empty"),
        ("seed-shop/raw.html", b"<div>" * 600, "levels deep"),
        ("seed-shop/annotated.html", b"<p>caf\xe9", "not valid UTF-8"),
        ("seed-shop/meta.json", b'{"task": ', "not valid JSON"),
        ("seed-shop/meta.json", b"[]", "expected a JSON object"),
        ("seed-shop/meta.json", b'{"task": {"goal": "Go"}}', "no task in `tasks.multiStep`"),
        ("seed-shop/meta.json", b'{"task": {"goal": 3}}', "`goal` is 3"),
        ("manifest.json", None, "no such file"),
        ("manifest.json", b'{"scenarios": []}', "List the folders' names"),
        ("manifest.json", b'{"scenarios": ["seed-shop", "seed-shop"]}', "listed twice"),
        ("ground-truth.generated.json", None, "no such file"),
        ("ground-truth.generated.json", b"{}", "`library-loans` is missing"),
        ("ground-truth.generated.json", b'{"library-loans": {}}', "`rawSelectors` is missing"),
    ],
)
def test_a_broken_file_is_named(copy, name, content, cause):
    (copy / name).unlink()
    if content is not None:
        (copy / name).write_bytes(content)
    with pytest.raises(BenchError, match=cause) as error:
        load_rows(copy)
    assert name in str(error.value)


def test_a_zip_that_is_none_is_named(tmp_path):
    (tmp_path / "scenarios.zip").write_text("<html>Too many requests</html>")
    with pytest.raises(BenchError, match=r"scenarios\.zip: not a folder, and not a zip"):
        load_rows(tmp_path / "scenarios.zip")


def test_nothing_is_read_or_written_outside_the_source(tmp_path, cache):
    files = files_of(DEMO) | {"../escaped.txt": b"x"}
    (tmp_path / "inner").mkdir()
    assert_is_the_demo(load_rows(zipped(tmp_path / "inner/a.zip", files)))
    assert not list(tmp_path.rglob("escaped.txt"))
    files["manifest.json"] = b'{"scenarios": ["../seed-shop"]}'
    with pytest.raises(BenchError, match="leads out of the source"):
        load_rows(zipped(tmp_path / "inner/b.zip", files))


def test_a_zip_that_unpacks_too_large_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(folders, "MAX_UNPACKED", 2**20)
    with pytest.raises(BenchError, match="unpacked: larger than the limit"):
        load_rows(zipped(tmp_path / "a.zip", files_of(DEMO) | {"padding": bytes(2**20)}))


def test_two_sets_of_scenarios_are_not_guessed_between(tmp_path):
    for name in ("old", "new"):
        write_scenarios(tmp_path / name, shop(name))
    with pytest.raises(BenchError, match="several sets of scenarios"):
        load_rows(tmp_path)


def test_tasks_need_ids_of_their_own(tmp_path):
    folder = write_scenarios(tmp_path, shop("north"), shop("south", meta=shop("north")["meta"]))
    with pytest.raises(BenchError, match="several tasks have the id"):
        load_rows(folder)
