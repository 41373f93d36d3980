"""`crawl` in a real browser, on loopback servers of the test's own."""

import base64
import json
import subprocess
import sys
import time
from pathlib import Path

import pytest

import nev_bench
from nevkit.browser import chromium
from nevkit.browser.crawl import guard
from tools.fixtures.sites import answer, redirect, site

pytestmark = pytest.mark.browser

SHOP = {
    "/": """<title>Shop</title><h1>Garden tools</h1><a href=/a>Spades</a> <a href=/b>Rakes</a>
        <form action=/a><label>Search <input name=q></label><button>Find</button></form>
        <label>Size <select><option value="">Choose<option>Small<option>Large</select></label>""",
    "/a": "<title>Spades</title><h1>Spades</h1><a href=/>Home</a><input type=checkbox title=Sale>",
    "/b": "<h1>Rakes</h1><button onclick=\"window.open('/c')\">Ask</button><a href=/>Home</a>",
    "/c": "<label>Question <input></label>",
}
CHAIN = {f"/{n or ''}": f"<h1>Page {n}</h1><a href=/{n + 1}>Next</a>" for n in range(40)}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def crawl(sites, out="crawl.jsonl", **options):
    return nev_bench.crawl(sites, out, **{"delay": 0} | options)


def lines(name="crawl.jsonl"):
    return list(map(json.loads, Path(name).read_text().splitlines()))


def effects(name="crawl.jsonl"):
    """By the name of each element that was acted on."""
    moves = [(line, line["move"]) for line in lines(name) if "move" in line]
    return {line["elements"][int(m["index"]) - 1]["name"]: m["effect"] for line, m in moves}


def buttons(**scripts):
    return "".join(f'<button onclick="{code}">{name}</button>' for name, code in scripts.items())


def test_a_walk_tries_everything_once_and_is_seeded():
    with site(SHOP) as shop:
        outcome = crawl(shop.origin, steps=14)
        crawl([shop.origin], "again.jsonl", steps=14)
        crawl(shop.origin, "other.jsonl", steps=14, seed=1)
    assert Path("crawl.jsonl").read_bytes() == Path("again.jsonl").read_bytes()
    assert [its.get("move") for its in lines()] != [its.get("move") for its in lines("other.jsonl")]
    assert effects() == {
        **dict.fromkeys(("Spades", "Rakes", "Home", "Find"), "url+dom"),
        **dict.fromkeys(("Search", "Size", "Sale", "Question"), "value"),
        "Ask": "url+page+dom",
    }
    first = lines()[0]
    assert " ".join(list(first)[:8]) == "elements page position site targets title url move"
    assert (first["choices"], first["position"]) == ({"5": ["Small", "Large"]}, 0)
    assert (outcome["actions"], outcome["pages"], outcome["failed"]) == (14, len(lines()), 0)


WRITING = {
    "/": answer(
        "<form method=post action=/form><button>Send</button></form><a href=/ ping=/ping>Ping</a>"
        + "<object data=/refused></object>"
        + buttons(
            Script="document.forms[0].submit()",
            Fetch="fetch('/fetch', {method: 'PUT'})",
            Request="x = new XMLHttpRequest(); x.open('DELETE', '/xhr'); x.send()",
            Worker="new Worker('/worker.js')",
            Shared="new SharedWorker('/shared.js')",
            Socket="new WebSocket(`ws://${location.host}/socket`)",
        )
        + "<script>onpagehide = () => (navigator.sendBeacon('/beacon'),"
        " fetch('/last', {method: 'POST', keepalive: true}))</script>",
        Content_Type="text/html",
        Content_Security_Policy="object-src 'none'; report-uri /violation",
    ),
    **{
        f"/{name}.js": answer(
            f"fetch('/{name}', {{method: 'POST'}})", Content_Type="text/javascript"
        )
        for name in ("worker", "shared")
    },
}


def test_it_sends_only_get_unless_writes_are_allowed():
    with site(WRITING) as careful, site(WRITING) as free:
        crawl(careful.origin, steps=10)
        crawl(free.origin, "free.jsonl", steps=12, allow_writes=True)
    assert (careful.written, "/socket" in careful.asked) == ([], False)
    assert {"/worker.js", "/shared.js"} <= set(careful.asked)
    assert effects()["Script"] == effects()["Fetch"] == f"failed: the crawl blocked {guard.WRITE}"
    paths = {"form", "ping", "fetch", "xhr", "worker", "shared", "beacon", "last", "violation"}
    assert {its.partition("/")[2] for its in free.written} == paths
    assert "/socket" in free.asked


def test_it_stays_on_its_host_unless_another_is_allowed():
    with site({"/": "<a href=/>Elsewhere</a>"}) as other:
        there = other.origin
        page = (
            f"<a href={there}/>Link</a><a href=/away>Redirect</a><img src={there}/img alt=''>"
            f"<iframe src={there}/frame></iframe><link rel=prefetch href={there}/prefetch>"
        ) + buttons(
            Script=f"location = '{there}/'",
            Popup=f"window.open('{there}/')",
            Fetch=f"fetch('{there}/fetch')",
            Socket=f"new WebSocket('ws{there[4:]}/socket')",
        )
        with site({"/": page, "/away": redirect(f"{there}/")}) as own:
            with pytest.warns(nev_bench.BenchWarning, match=there[7:]):
                crawl(own.origin, steps=7)
            assert other.asked == []
            assert {line["url"] for line in lines()} == {f"{own.origin}/"}
            blocked = {name for name, effect in effects().items() if guard.OTHER_HOST in effect}
            assert blocked == {"Redirect", "Script", "Popup"}
            crawl(own.origin, "wider.jsonl", steps=1, allow_hosts=there[7:])
        assert {"/robots.txt", "/img"} <= set(other.asked)


def test_a_public_name_is_looked_up_once(monkeypatch):
    """A name that no resolver knows, with loopback standing in for a public address."""
    asked = []
    monkeypatch.setattr(guard, "look_up", lambda name: asked.append(name) or ["127.0.0.1"])
    monkeypatch.setattr("nevkit.browser.crawl.addresses.is_private", lambda address: False)
    with site(CHAIN) as own:
        outcome = crawl(own.origin.replace("127.0.0.1", "shop.invalid"), steps=2)
    assert (outcome["pages"], asked, own.asked[0]) == (3, ["shop.invalid"], "/robots.txt")


def test_it_obeys_robots_txt_and_its_delay():
    times = []
    rules = (
        "\ufeffUser-agent: *\r\nDisallow: /private\r\nDisallow: /*?sort=\r\nCrawl-delay: 0.4\r\n"
    )
    page = "<a href=/private/a>A</a><a href=/open?sort=1>B</a><a href=/hop>C</a><a href=/open>D</a>"
    page += buttons(E="location = '/private/e'") + "<img src=/private/img alt=''>"

    def timed(handler):
        times.append(time.monotonic())
        return page

    pages = {
        "/": timed,
        "/open": timed,
        "/hop": redirect("/private/c"),
        "/robots.txt": answer(rules),
    }
    with site(pages) as own:
        crawl(own.origin, steps=3)
        assert set(own.asked) - {"/favicon.ico"} == {"/robots.txt", "/", "/open", "/hop"}
        assert times[1] - times[0] >= 0.4
        assert guard.ROBOTS in effects()["C"]
        crawl(own.origin, "all.jsonl", steps=1, ignore_robots=True)
        assert ("/private/img" in own.asked, own.asked.count("/robots.txt")) == (True, 1)


def test_it_avoids_what_deletes_pays_signs_out_downloads_or_is_a_password():
    page = (
        """<a href=/did>Sign out</a><a href=/item/1/delete/>Go</a><a href=/did download>Get</a>
        <a href=/did.zip>Zip</a><a href=mailto:a@example.com>Mail</a><a href=/file>File</a>
        <a href=/did aria-label=x><i class="fa fa-trash"></i></a><a href=/hop>Hop</a>
        <a href=/did>×</a><input title=Пароль oninput="fetch('/did')">
        <input type=password oninput="fetch('/did')"><input title=PIN oninput="fetch('/did')">
        <select title=Action onchange="this.selectedIndex == 1 && fetch('/did')">
        <option>None<option>Delete all<option>Star</select>"""
    ) + buttons(Pay="fetch('/did')", Tidy="confirm('Sure?') && fetch('/did')")
    file = answer("a,b", Content_Type="text/csv")
    with site({"/": page, "/file": file, "/hop": redirect("/logout")}) as own:
        crawl(own.origin, steps=7)
        assert set(own.asked) - {"/favicon.ico"} == {"/robots.txt", "/", "/file", "/hop"}
    assert effects().keys() == {"File", "Hop", "Action", "Tidy"}
    assert guard.DOWNLOAD in effects()["File"]
    with site({"/": "<input type=password><a href=/logout>Log out</a>"}) as own:
        crawl(own.origin, "risky.jsonl", steps=2, allow_risky=True)
    assert effects("risky.jsonl").keys() == {"Log out"}


def test_it_keeps_to_an_open_dialog():
    links = "".join(f"<a href=/{n}>Page {n}</a> " for n in range(1, 9))
    dialog = """<div role=dialog aria-modal=true style="position: fixed; inset: 0">
        <button onclick="this.parentNode.remove()">×</button></div>"""
    with site(CHAIN | {"/": links + dialog}) as own:
        outcome = crawl(own.origin, steps=2)
    assert (next(iter(effects())), outcome["failed"]) == ("×", 0)


def test_a_sign_in_page_and_a_finished_walk_are_warned_of():
    with site({"/": "<input type=password><input title=Name>"}) as own:
        with pytest.warns(nev_bench.BenchWarning, match="pass a saved login"):
            crawl(own.origin, steps=1)
        with pytest.warns(nev_bench.BenchWarning, match="Nothing was done"):
            crawl(own.origin, steps=1, storage_state={"cookies": []})
        with pytest.warns(nev_bench.BenchWarning, match="has expired"):
            crawl(own.origin, "new.jsonl", steps=1, storage_state={"cookies": []})


def test_a_login_is_used_and_never_written_down(cli):
    token, basic = "made-up-session-0123456789", base64.b64encode(b"me:made up").decode()

    def private(handler):
        if handler.headers["Authorization"] != f"Basic {basic}":
            return answer(status=401, WWW_Authenticate="Basic")(handler)
        cookie = handler.headers["Cookie"]
        return f"<p>Your key is {cookie}, made up</p><a href='/?{cookie}'>Again</a>"

    cookie = {"name": "id", "value": token, "domain": "127.0.0.1", "path": "/"}
    Path("login.json").write_text(json.dumps({"cookies": [cookie], "origins": []}))
    with site({"/": private}) as own:
        start = own.origin.replace("//", "//me:made%20up@")
        flags = "--out crawl.jsonl --steps 1 --delay 0 --storage-state login.json --format json"
        status, out, err = cli("crawl", start, *flags.split())
    assert (status, lines()[1]["page"]) == (0, ["paragraph: Your key is id=[secret], [secret]"])
    assert not any(its in Path("crawl.jsonl").read_text() + out + err for its in (token, "made"))


def endless(handler):
    answer("<h1>More</h1>", Content_Type="text/html")(handler)
    while True:
        handler.wfile.write(b"<p>more</p>" * 100)
        time.sleep(0.01)


def test_a_bad_site_or_page_costs_only_its_own_work(monkeypatch):
    monkeypatch.setattr(chromium, "LOAD_SECONDS", 5.0)
    bad = {
        "/loop": redirect("/loop"),
        "/endless": endless,
        "/huge": answer("<p>", Content_Type="text/html", Content_Length=str(2**30)),
        "/wide": "<div hidden>" + "<i></i>" * 300_000,
        "/busy": "<script>for (;;);</script>",
    }
    index = "".join(f"<a href={path}>{path}</a> " for path in (*bad, "/1"))
    with site({}) as dead:
        pass
    with (
        site({"/": redirect("/")}) as looping,
        site({"/robots.txt": answer(status=503), **CHAIN}) as down,
        site({"/robots.txt": answer("User-agent: nev-bench\nDisallow: /"), **CHAIN}) as closed,
        site({"/": index, "/1": "<a href=/>Back</a>", **bad}) as mixed,
        pytest.warns(nev_bench.BenchWarning, match="was skipped"),
    ):
        outcome = crawl([its.origin for its in (dead, looping, down, closed, mixed)], steps=7)
    causes = ("connection was refused", "TOO_MANY_REDIRECTS", "HTTP 503", "robots.txt forbids")
    for found, cause in zip(outcome["sites"], causes, strict=False):
        assert cause in found["error"]
    assert down.asked == closed.asked == ["/robots.txt"]
    assert (outcome["sites"][-1]["error"], outcome["actions"]) == (None, 7)
    assert {name for name, effect in effects().items() if "failed" in effect} == set(bad)


def test_a_killed_crawl_is_resumed():
    with site(CHAIN) as first, site(CHAIN) as second:
        Path("sites").write_text(f"{first.origin}\n{second.origin}\n")
        flags = "crawl sites --out crawl.jsonl --steps 4 --delay 0.2"
        with subprocess.Popen([sys.executable, "-m", "nevkit", *flags.split()]) as process:
            while "/2" not in second.asked and process.poll() is None:
                time.sleep(0.01)
            with pytest.raises(nev_bench.BenchError, match="another run"):
                crawl("sites")
            process.kill()
        saved, n_asked = Path("crawl.jsonl").read_bytes(), len(first.asked)
        Path("crawl.jsonl").write_bytes(saved + saved[:40])
        outcome = crawl("sites", steps=4)
        whole = Path("crawl.jsonl").read_bytes()
        assert (whole.startswith(saved), len(first.asked)) == (True, n_asked)
        assert [its["actions"] for its in outcome["sites"]] == [4, 4]
        assert sum("move" in line for line in lines()) == 8
    assert crawl("sites", steps=4) == outcome
    assert Path("crawl.jsonl").read_bytes() == whole


def test_it_adds_to_no_file_but_its_own(cli):
    theirs = dict.fromkeys(("elements", "page"), ()) | {"position": 0, "targets": {}}
    theirs |= dict.fromkeys(("site", "title", "url"), "http://127.0.0.1:9/")
    for text in ("My notes", '{"id": 1}', json.dumps(theirs)):
        Path("out.jsonl").write_text(text)
        assert cli("crawl", "http://127.0.0.1:9/", "--out", "out.jsonl")[0] == 2
        assert Path("out.jsonl").read_text() == text
    status, _, err = cli("crawl", "http://127.0.0.1:9/", "--out", "new.jsonl")
    assert (status, "was skipped" in err, Path("new.jsonl").exists()) == (1, True, False)
