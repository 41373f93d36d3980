"""The config `webchain`, on made-up traces and pages. Every server is on loopback."""

import hashlib
import json
import shutil
import subprocess
import sys
from collections import Counter

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from datasets import get_dataset_split_names, load_dataset

import nev_bench
from nev_bench import BenchError
from nevkit.benchmarks.nev.webchain import convert, files
from nevkit.benchmarks.nev.webchain.sites import site_of
from nevkit.predictions.selection import Selection
from nevkit.sources import attempts
from tests.support.hub import Hub, HubHandler

pytestmark = pytest.mark.filterwarnings("ignore::nev_bench.BenchWarning")
NAMES = files.upstream()["files"]
PAGE = b"""<!doctype html><title>Tea shop</title><a id=7up href=/tea><b>Teas</b></a>
<label for=q>Search</label><input id=q><div id=box onclick="f()">Code <input id=code></div>
<select id=size aria-label=Size><option>Small<option>Large</select>
<button class=twin>Buy</button><button class=twin>Save</button><p>Prose</p>"""


class Handler(HubHandler):
    def do_GET(self):  # noqa: N802
        if (answer := getattr(self.server, "answers", {}).get(self.path)) is None:
            return super().do_GET()
        self.server.requests.append((self.command, self.path, dict(self.headers)))
        return self.send(answer[0], b"", {"Location": answer[1]}, 0)


@pytest.fixture(autouse=True)
def host(monkeypatch, cache):
    """Stands for the pages' host, so that no test can reach the real one."""
    with Hub(handler=Handler) as server:
        server.answers = {}
        monkeypatch.setitem(files.upstream(), "pages", server.url)
        monkeypatch.setattr(attempts, "TRIES", 1)
        yield server


@pytest.fixture
def data(tmp_path):
    """nev-bench's held-out files."""
    shutil.copytree(f"{nev_bench.DEMO}/heldout", tmp_path / "nev/heldout")
    return tmp_path / "nev"


def act(kind="click", selector="#7up b", **more):
    return {"action_type": kind, "selector": selector, **more}


def write(folder, traces, about=None):
    """`traces` has each trace's actions, and `about` its other columns."""
    actions, heads = [], []
    for uid, steps in traces.items():
        head = {"uid": uid, "primary_host": "www.tea.test", "query": 'Task 4: "Buy tea"'}
        heads.append(head | (about or {}).get(uid, {}))
        for number, step in enumerate(steps):
            (page := folder / f"pages/dom/{uid}-{number}.html").parent.mkdir(0o777, True, True)
            page.write_bytes(PAGE)
            plain = {
                "trace_uid": uid,
                "source_step_index": number,
                "included_in_sft": True,
                "html_dom_url": f"{files.upstream()['pages']}/dom/{page.name}",
                "href": "https://tea.test/",
                "title": "CAPTION",
            }
            actions.append(plain | dict.fromkeys(("value", "input_text", "attributes")) | step)
    for name in NAMES.values():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.Table.from_pylist(heads), folder / NAMES["traces"])
    pq.write_table(pa.Table.from_pylist(actions[::-1]), folder / NAMES["actions"])
    (folder / NAMES["test_traces"]).write_text("n\ttrace_uid\n1\texam\n")
    return folder


def contents(folder, prefix="/"):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {prefix + path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def rows(data, source, **keywords):
    given = {"config": "webchain", "data_dir": data, "webchain": source, **keywords}
    return {row.id: row for row in Selection.of("nev-bench", given).rows()}


def skipped(found):
    return next(iter(found.values())).reference["skipped"]


def pages_asked(server):
    return [path for _, path, _ in server.requests if path.endswith(".html")]


@pytest.fixture
def mirror(tmp_path):
    folder = write(tmp_path / "w", {f"t{n}": [act(), act()] for n in range(6)})
    with Hub(static=contents(folder), handler=Handler) as server:
        server.answers = {}
        yield server


def test_a_trace_becomes_labelled_steps(tmp_path, data):
    marked = json.dumps({"data": {"aria-label": "ATTRIBUTE", "node": {"name": "INPUT"}}})
    trace = [
        act(value="VALUE", attributes=json.dumps({"data": {"node": {"name": "A"}}})),
        act(selector="#q", value="FOCUS"),
        act("type", "#q", input_text="TYPED", attributes=marked),
        act("select", "#size > option:nth-child(2)", value="CHOSEN", attributes="{"),
    ]
    found = rows(data, write(tmp_path / "w", {"t": trace}))
    assert {id: (r.columns["operation"], r.columns["target"]) for id, r in found.items()} == {
        "t/0": ("CLICK", '[1] link "Teas"'),
        "t/2": ("FILL", '[2] textbox "Search"'),
        "t/3": ("SELECT", '[5] combobox "Size"'),
    }
    assert skipped(found) == {"click on a field": 1}
    words = ("CAPTION", "VALUE", "FOCUS", "TYPED", "ATTRIBUTE", "CHOSEN")
    assert {id: [w for w in words if w in str(row.request)] for id, row in found.items()} == {
        "t/0": [],
        "t/2": ["VALUE"],
        "t/3": ["VALUE", "TYPED", "ATTRIBUTE"],
    }
    last = found["t/3"]
    assert last.request["state"]["recent_actions"] == [
        'CLICK link "VALUE" → effect: unknown',
        'FILL textbox "ATTRIBUTE" ← "TYPED" → effect: unknown',
    ]
    assert (last.columns["step"], last.columns["website"]) == ("Buy tea", "tea.test")
    assert last.reference["meta"]["rule"] == last.reference["data"] == "webchain-1"
    assert {row.reference["cluster"] for row in found.values()} == {"group t"}


def test_every_skipped_step_is_counted(tmp_path, data, host, monkeypatch, capsys):
    monkeypatch.setattr(files, "MAX_PAGE", 1000)
    (tmp_path / "private.html").write_bytes(PAGE)
    cases = [
        ("other action", act("hover")),
        ("left out by the authors", act(included_in_sft=False)),
        ("nothing typed", act("type", "#q", input_text="no input text")),
        ("no page", act(html_dom_url=None)),
        ("no selector", act(selector="")),
        ("selector matches nothing", act(selector=".gone")),
        ("selector matches nothing", act(selector="a[")),
        ("selector matches several", act(selector=".twin")),
        ("target not interactive", act(selector="p")),
        ("operation mismatch", act("type", "a", value="x")),
        ("click on a field", act(selector="label")),
        ("page on another host", act(html_dom_url=(tmp_path / "private.html").as_uri())),
        ("dead link", act(html_dom_url=f"{host.url}/%2e%2e/../private.html")),
        ("dead link", act(html_dom_url=f"{host.url}/gone.html")),
        ("too large", act(html_dom_url=f"{host.url}/large.html")),
        ("unreadable page", act(html_dom_url=f"{host.url}/pdf.html")),
    ]
    traces = {f"t{n}": [step] for n, (_, step) in enumerate(cases)}
    traces |= {"exam": [act()], "mute": [act()], "twice": [act(source_step_index=1), act()]}
    traces["box"] = [act(selector="#box"), act("type", "#code", value="x")]
    folder = write(tmp_path / "w", traces, {"mute": {"query": " "}})
    (folder / "pages/large.html").write_bytes(PAGE * 9)
    (folder / "pages/pdf.html").write_bytes(b"%PDF-1.4")
    found = rows(data, folder)
    others = ["test trace", "no goal", "click on a field", *["missing or repeated index"] * 2]
    assert list(found) == ["box/1"]
    assert skipped(found) == Counter([why for why, _ in cases] + others)
    assert capsys.readouterr().err.count("1 rows from 22 steps; 21 missing or skipped") == 1
    assert host.requests == []


@pytest.mark.parametrize(
    "same", ["Shop", "WWW.SHOP.COM.", "https://u@m.shop.com:8/a.b", "a.b.shop.co.uk", "shop.de/x"]
)
def test_a_site_has_many_spellings(same):
    assert site_of(same) == site_of("help.shop.com") != site_of("shop.workshop.com")


def test_the_held_out_sites_are_left_out(tmp_path, data):
    for split, record in {
        "test": {"_meta": {"website": "WWW.One.test"}},
        "calibration": {"state": {"page": {"url": "https://en.two.test/a"}}},
    }.items():
        (data / f"heldout/{split}.jsonl").write_text(json.dumps(record))
    traces = {"a": [act()], "b": [act(), act(href="http://de.TWO.test/")], "c": [act()]}
    folder = write(tmp_path / "w", traces, {"a": {"primary_host": "shop.one.test"}})
    found = rows(data, folder)
    assert (list(found), skipped(found)) == (["c/0"], {"held-out site": 3})
    (data / "heldout/calibration.jsonl").write_text("")
    with pytest.raises(BenchError, match=r"calibration\.jsonl: no record names its site"):
        rows(data, folder)
    (data / "heldout/calibration.jsonl").unlink()
    with pytest.raises(BenchError, match=r"calibration\.jsonl: no such file"):
        rows(data, folder)


def test_unexpected_metadata_is_refused(tmp_path, data):
    folder = write(tmp_path / "w", {"t": [act(source_step_index="0")]})
    with pytest.raises(BenchError, match="column `source_step_index` holds '0', not int"):
        rows(data, folder)
    pq.write_table(pa.table({"uid": ["t"], "goal": ["x"]}), folder / NAMES["traces"])
    with pytest.raises(BenchError, match="no column 'primary_host', 'query', only 'uid', 'goal'"):
        rows(data, folder)
    (folder / NAMES["traces"]).write_text("<html>")
    with pytest.raises(BenchError, match="not a Parquet file"):
        rows(data, folder)
    (folder / NAMES["test_traces"]).write_text("uid\nexam\n")
    with pytest.raises(BenchError, match="lists no `trace_uid`"):
        rows(data, folder)
    with pytest.raises(BenchError, match="no such folder"):
        rows(data, tmp_path / "gone")
    with pytest.raises(BenchError, match="no demo data"):
        rows(nev_bench.DEMO, None)


def test_a_changed_folder_is_converted_again(tmp_path, data):
    folder = write(tmp_path / "w", {"t": [act(), act()]})
    assert len(rows(data, folder)) == 2
    (folder / "pages/dom/t-0.html").unlink()
    assert list(rows(data, folder)) == ["t/1"]


@pytest.mark.slow
def test_a_sample_fetches_only_its_pages(tmp_path, data, mirror, host, cli):
    given = {"data_dir": str(data), "webchain": mirror.url}
    flags = ("nev", "--config", "webchain", "--data", data, "--webchain", mirror.url)
    assert get_dataset_split_names("nev-bench", "webchain", **given) == ["train"]
    assert mirror.requests == []
    small = nev_bench.load("webchain", "train", sample=2, **given)
    assert len(small) == len(pages_asked(mirror)) == 2
    ds = load_dataset("nev-bench", "webchain", split="train", webchain_sample=3, **given)
    assert (ds["id"][:2], len(pages_asked(mirror))) == (small["id"][:], 3)

    answered = nev_bench.predict(ds, "first", out=tmp_path / "ds.jsonl")
    assert nev_bench.score(tmp_path / "ds.jsonl", **given)["n_rows"] == 3
    assert nev_bench.score(answered, config="webchain", sample=2)["n_rows"] == 2
    run = tmp_path / "run.jsonl"
    for size in (4, 5):
        status, out, said = cli("run", *flags, "--sample", size, "--engine", "first", "--out", run)
        assert (status, "data:webchain-1" in out, len(pages_asked(mirror))) == (0, True, size), said
    assert nev_bench.score(run, **given)["n_rows"] == 5
    status, _, said = cli("score", *flags[:1], run, *flags[1:], "--sample", 2)
    assert (status, "prompts" in said) == (0, False), said
    assert cli("export", *flags, "--sample", 6, "--out", tmp_path / "train.jsonl")[0] == 0
    assert len(nev_bench.load(split="test", records=tmp_path / "train.jsonl")) == 6
    assert len(pages_asked(mirror)) == 6

    whole = nev_bench.load(split="train", **given)
    assert (len(whole), len(pages_asked(mirror)), host.requests) == (12, 12, [])
    assert Selection.of("nev", {"sample": 3}).choose(whole["id"][:], ()) == [0, 1, 2]


@pytest.mark.slow
def test_final_failures_are_skipped_and_passing_ones_stop(data, mirror, host, monkeypatch):
    monkeypatch.setattr(files, "MAX_PAGE", 1000)
    page = "/pages/dom/t{}-0.html".format
    del mirror.static[page(0)]
    mirror.static[page(1)] = PAGE * 9
    mirror.answers = {
        page(2): (302, f"{host.url}/a.html"),
        page(3): (302, page(3)),
        page(4): (302, "/pages/dom/t4-1.html"),
        page(5): (503, ""),
    }
    with pytest.raises(ConnectionError, match="HTTP 503"):
        rows(data, mirror.url)
    del mirror.answers[page(5)]
    mirror.cuts[page(5)] = 1
    with pytest.raises(ConnectionError, match="cut off"):
        rows(data, mirror.url)
    found = rows(data, mirror.url)
    assert skipped(found) == {"dead link": 2, "redirect to another host": 1, "too large": 1}
    assert ({"t4/0", "t5/0"} <= found.keys(), host.requests) == (True, [])
    assert set(Counter(p for p in pages_asked(mirror) if "t0-1" in p).values()) == {1}
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert rows(data, mirror.url).keys() == found.keys()


@pytest.mark.slow
def test_a_host_that_refuses_every_page_is_not_asked_for_all(data, mirror, monkeypatch):
    monkeypatch.setattr(convert, "MAX_IN_A_ROW", 3)
    mirror.answers = {path: (403, "") for path in mirror.static if path.endswith(".html")}
    with pytest.raises(BenchError, match=r"no step gives a record \(3 dead link\)"):
        rows(data, mirror.url, sample=1)
    mirror.answers = {}
    assert len(rows(data, mirror.url, sample=1)) == 1


@pytest.mark.slow
def test_the_hub_gives_the_metadata_and_the_host_the_pages(tmp_path, data, host, monkeypatch):
    facts = files.upstream()
    with Hub() as hub:
        folder = write(tmp_path / "w", {"t": [act(), act(html_dom_url=f"{hub.url}/a.html")]})
        host.static = contents(folder / "pages")
        hub.repos[f"datasets/{facts['repo']}"] = contents(folder / "data", "data/")
        hub.patch(monkeypatch, tmp_path)
        with pytest.raises(BenchError, match="checksum"):
            rows(data, None, token="hf_secret")
        listed = (folder / NAMES["test_traces"]).read_bytes()
        monkeypatch.setitem(facts["sha256"], "test_traces", hashlib.sha256(listed).hexdigest())
        found = rows(data, None, token="hf_secret")
    assert (list(found), skipped(found)) == (["t/0"], {"page on another host": 1})
    assert pages_asked(host) == ["/dom/t-0.html"]
    assert ("hf_secret" in str(hub.requests), "hf_secret" in str(host.requests)) == (True, False)
    assert all(facts["revision"] in path for _, path, _ in hub.requests if "webchain" in path)
    assert pages_asked(hub) == []


@pytest.mark.slow
def test_only_naming_it_loads_it(tmp_path, monkeypatch):
    monkeypatch.setattr(files.Files, "stamp", lambda self: pytest.fail("it was opened"))
    assert "train" not in load_dataset("nev-bench", data_dir=nev_bench.DEMO)
    built = nev_bench.build(tmp_path / "built", data_dir=nev_bench.DEMO)
    assert "webchain" not in {file["config"] for file in built["files"]}
    with pytest.raises(BenchError, match="none of its ids"):
        nev_bench.score({"t/0": None}, data_dir=nev_bench.DEMO)
    code = "import sys, nevkit.benchmarks.nev.benchmark; sys.exit('pyarrow' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
