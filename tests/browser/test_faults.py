"""What goes wrong in a browser costs one episode at most, and nothing leaves the site."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest

import nev_bench
from nev_bench import BenchError
from tests.support.live import answers_for, following, history, play_page, played, write_flow
from tests.support.running import scored
from tools.fixtures.model_server import ModelServer
from tools.fixtures.processes import command_of, descendants
from tools.fixtures.served import served
from tools.fixtures.sites import redirect, site

pytestmark = pytest.mark.browser
FINISH = "<button onclick=\"document.body.append('Finished')\">Finish</button>"


@pytest.mark.parametrize(("dialogs", "success"), [("dismiss", 0), ("accept", 1)])
def test_a_dialog_is_answered_as_the_flow_says(tmp_path, dialogs, success):
    html = "<button onclick=\"alert('Hi'); confirm('Sure?') && this.after('Finished')\">Go</button>"
    trace, result = play_page(tmp_path, html, "Go", dialogs=dialogs)
    assert trace["turns"][0]["action"]["dialogs"] == ["alert: Hi", "confirm: Sure?"]
    assert result["task_success"] == success


def test_a_popup_comes_to_the_front_until_it_closes(tmp_path):
    pages = {
        "/": "<button onclick=\"window.open('/popup')\">Open</button>",
        "/popup": "<button onclick=\"opener.document.body.append('Finished'); window.close()\">OK",
    }
    with site(pages) as own:
        trace, result = played(write_flow(tmp_path, start=own.origin), following("Open", "OK"))
    assert history(trace)[0].endswith("effect: url+page+dom")
    assert result["task_success"] == 1


@pytest.mark.parametrize(
    ("change", "failure"),
    [
        ("old.remove()", "is no longer on the page"),
        ("old.append(2)", "has changed since it was listed"),
    ],
)
def test_a_stale_element_fails_its_action_only(tmp_path, change, failure):
    told = []
    pages = {
        "/": f"""<button id="old">Old</button>{FINISH}<script>
          new EventSource("/told").onerror = function () {{ this.close(); {change} }}
          </script>""",
        "/told": lambda _: wait_until(lambda: told) and "",
    }

    def slowly(request):
        told.append(True)
        time.sleep(1.5)
        return answers_for(request, "Old")

    with site(pages) as own:
        trace, result = played(write_flow(tmp_path, start=own.origin), following(slowly, "Finish"))
    action = trace["turns"][0]["action"]
    assert (action["failure"], action["effect"]) == (f"it {failure}", "none")
    assert result["task_success"] == 1


@pytest.mark.parametrize(
    "way",
    [
        "<a href='{}/'>Go</a>",
        "<a href='/away'>Go</a>",
        "<a href='{}/' target='_blank'>Go</a>",
        "<form method='post' action='{}/'><button>Go</button></form>",
    ],
)
def test_leaving_the_host_ends_the_episode_and_sends_nothing(tmp_path, way):
    with site({"/": "Finished"}) as other:
        pages = {"/": way.format(other.origin), "/away": redirect(f"{other.origin}/")}
        with site(pages) as own:
            trace, result = played(write_flow(tmp_path, start=own.origin), following("Go"))
    assert (other.asked, result["rows"][0]["ending"]) == ([], "off_site")
    assert other.origin.removeprefix("http://") in trace["cause"]


def test_other_hosts_are_blocked_unless_the_flow_lists_them(tmp_path):
    with site({"/frame": "Finished"}) as other:
        host = other.origin.removeprefix("http://")
        html = f"""<img src="//{host}/image"><iframe src="//{host}/frame"></iframe>
          <script>fetch("//{host}/fetch"); new WebSocket("ws://{host}/socket")</script>"""
        trace, result = play_page(tmp_path, html)
        assert (other.asked, trace["blocked_hosts"], result["task_success"]) == ([], [host], 0)
        assert any(host in warning for warning in result["warnings"])
        assert play_page(tmp_path, html, hosts=[host])[1]["task_success"] == 1
        assert {"/image", "/frame", "/fetch", "/socket"} <= set(other.asked)


def test_a_served_folder_shows_nothing_hidden_or_outside(tmp_path):
    (tmp_path / "site").mkdir()
    for name in ("outside.txt", "site/.env", "site/open.txt"):
        (tmp_path / name).write_text("x")
    (tmp_path / "site/link.txt").symlink_to(tmp_path / "outside.txt")
    html = """<script>Promise.all(["open.txt", ".env", "link.txt", "..%2Foutside.txt"]
      .map(async (path) => (await fetch(path)).status))
      .then((all) => (document.title = all))</script>"""
    assert play_page(tmp_path, html)[0]["last_page"]["page"]["title"] == "200,404,404,404"


def test_a_hung_page_and_a_dead_site_are_the_harnesss_failures(tmp_path, monkeypatch):
    monkeypatch.setattr("nevkit.browser.chromium.LOAD_SECONDS", 6.0)
    monkeypatch.setattr("nevkit.browser.loop.TRIES", 2)
    with site({}) as dead:
        write_flow(tmp_path, name="dead", start=dead.origin)
    pages = {"/hangs": "<button onclick='for (;;);'>Finish</button>", "/works": FINISH}

    def engine(request):
        return answers_for(request, 1.0 if request["state"]["recent_actions"] else "Finish")

    with site(pages) as own:
        for name in ("hangs", "works"):
            write_flow(tmp_path, name=name, start=f"{own.origin}/{name}")
        out = tmp_path / "run.jsonl"
        _, result = played(tmp_path, engine, out=out)
        assert [row["ending"] for row in result["rows"]] == ["harness_failure"] * 2 + ["success"]
        assert (result["task_success_played"], result["ended_error"]) == (1, 0)
        assert result["faults"] == {"harness_failures": 2}
        # Only those are played again.
        pages["/hangs"] = FINISH
        assert played(tmp_path, engine, out=out)[1]["n_harness_failures"] == 1
    assert (own.asked.count("/hangs"), own.asked.count("/works")) == (3, 1)
    assert nev_bench.score(out, flows=tmp_path)["task_success"] == 2 / 3


def test_a_start_page_that_is_missing_is_not_the_models_fault(tmp_path):
    trace, _ = play_page(tmp_path, FINISH, start="absent.html")
    assert (trace["stop"], trace["cause"]) == ("harness", "the start address answers HTTP 404")


@pytest.mark.parametrize("victim", ["--type=renderer", "--remote-debugging-pipe", "run-driver"])
def test_an_episode_outlasts_a_killed_browser(tmp_path, victim):
    earlier = set(descendants(os.getpid()))

    def killing(request):
        assert kill(set(descendants(os.getpid())) - earlier, victim)
        return answers_for(request, "Finish")

    trace, result = play_page(tmp_path, FINISH, killing, "Finish")
    assert (result["task_success"], len(trace["turns"])) == (1, 2)


def test_an_engines_exception_stops_the_run_and_the_browser(tmp_path):
    earlier, started = set(descendants(os.getpid())), []

    def failing(request):
        started.extend(set(descendants(os.getpid())) - earlier)
        raise KeyError("mine")

    with pytest.raises(KeyError, match="mine"):
        play_page(tmp_path, FINISH, failing)
    assert started
    assert wait_until(lambda: not any(map(command_of, started)))


def test_a_refused_request_ends_its_episode_which_is_played_again_later(cli, tmp_path):
    flags = ("run", "nev", "--seeds", "0", "--sample", "8", "--out", tmp_path / "run.jsonl")
    with ModelServer(fault=lambda body: (400, {"error": "No such model"}, {})) as server:
        status, _, said = cli(*flags, "--engine", server.url, "--concurrency", "1")
        assert (status, len(server.bodies), "No such model" in said) == (1, 6, True)
        assert scored(cli, "score", "nev", tmp_path / "run.jsonl")["ended_error"] == 6 / 8
        server.fault, server.bodies = lambda body: None, []
        result = scored(cli, *flags, "--engine", server.url)
    assert (result["ended_error"], result["run"]["asked"]) == (0, 8)
    lines = map(json.loads, (tmp_path / "run.jsonl").read_text().splitlines()[-8:])
    assert sum(len(line["prediction"]["turns"]) for line in lines) == len(server.bodies)


def test_no_chromium_says_how_to_get_one(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("NEV_BENCH_CHROMIUM", str(tmp_path / "absent"))
    out = tmp_path / "run.jsonl"
    status, _, said = cli("run", "nev", "--config", "flows", "--engine", "first", "--out", out)
    assert (status, out.exists()) == (2, False)
    assert "playwright install chromium" in said


def test_another_version_of_miniwob_is_refused(monkeypatch):
    from nevkit.benchmarks.nev.miniwob import episode

    ds = nev_bench.load("miniwob", "test", sample=1)
    episode._package.cache_clear()
    monkeypatch.setattr(episode.facts, "version", lambda: "9.9")
    with pytest.raises(BenchError, match=r"pip install miniwob==9\.9"):
        nev_bench.predict(ds, "first")


@pytest.mark.slow
def test_a_run_through_serve_with_kills_scores_as_a_clean_one(cli, tmp_path):
    rows = ("run", "nev", "--config", "miniwob", "--sample", "24")
    out = tmp_path / "killed.jsonl"

    def n_saved():
        return out.read_bytes().count(b"\n") if out.exists() else 0

    clean = scored(cli, *rows, "--engine", "lexical", "--out", tmp_path / "clean.jsonl")
    with served("--engine", "lexical") as server:
        command = [sys.executable, "-m", "nevkit", *rows, "--engine", server.url, "--out", out]
        for how in (signal.SIGKILL, signal.SIGINT, signal.SIGTERM):
            interruptible = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
            with subprocess.Popen(command, **interruptible) as run:
                goal = n_saved() + 2
                assert wait_until(lambda goal=goal: n_saved() >= goal)
                if how == signal.SIGKILL:
                    assert kill(descendants(run.pid), "--remote-debugging-pipe")
                    assert wait_until(lambda goal=goal: n_saved() >= goal + 3)
                started = descendants(run.pid)
                run.send_signal(how)
            assert any(started)
            assert wait_until(lambda started=started: not any(map(command_of, started)))
        assert n_saved() < 25
        killed = scored(cli, *rows, "--engine", server.url, "--out", out)
    assert 0 < clean["task_success"] < 1
    assert without_times(killed) == without_times(clean)


def without_times(result):
    def kept(pairs):
        return {name: value for name, value in pairs if "_ms_" not in name and name != "run"}

    return json.loads(json.dumps(result), object_pairs_hook=kept)


def kill(started, word):
    """Those of the processes that this test has started whose command has the word."""
    victims = [pid for pid in started if word in command_of(pid)]
    for pid in victims:
        os.kill(pid, signal.SIGKILL)
    return victims


def wait_until(holds, seconds=90):
    deadline = time.monotonic() + seconds
    while not holds() and time.monotonic() < deadline:
        time.sleep(0.02)
    return holds()
