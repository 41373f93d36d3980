"""The rule `fast-loop-1`, in a real browser."""

import json
import time

import pytest

import nev_bench
from tests.support.live import answers_for, following, history, play_page, played, write_flow
from tools.fixtures.sites import site

pytestmark = pytest.mark.browser
FINISH = "<button onclick=\"document.body.append('Finished')\">Finish</button>"
TWO_STEPS = ("First. Done when: one.", "Second. Done when: two.")


def decisions(trace):
    return [(turn["step"], turn["decision"]) for turn in trace["turns"]]


def ending(result):
    return result["rows"][0]["ending"]


def acting(name, done):
    return lambda request: answers_for(request, name) | {"done": {"noul": done}}


def test_done_needs_more_confidence_before_an_action_than_after(tmp_path):
    moves = acting("Finish", 0.89), acting("Finish", 0.49), 0.5, 0.9
    trace, result = play_page(tmp_path, FINISH, *moves, steps=TWO_STEPS)
    assert decisions(trace) == [(1, "act"), (1, "act"), (1, "done"), (2, "done")]
    assert (ending(result), result["actions_mean"]) == ("success", 2)


def test_the_models_word_is_not_enough(tmp_path):
    trace, result = play_page(tmp_path, FINISH, 1.0)
    assert (trace["stop"], ending(result), result["task_success"]) == ("done", "done_too_early", 0)


def test_answers_about_the_next_step_are_acted_on_and_count_as_its_first_request(tmp_path):
    def both(request):
        assert request["questions"]["next_operation"]["instructions"]["step"] == "Second."
        return answers_for(request, 1.0) | answers_for(request, "Finish", "next_")

    trace, result = play_page(tmp_path, FINISH, both, *["Finish"] * 9, steps=TWO_STEPS)
    assert decisions(trace) == [(1, "done"), *[(2, "act")] * 5]
    assert trace["turns"][0]["action"]["step"] == 2
    assert "next_done" not in trace["turns"][1]["request"]["questions"]
    assert ending(result) == "out_of_budget"


def test_a_next_step_that_seems_done_is_asked_about_again(tmp_path):
    def both(request):
        return answers_for(request, "Finish", "next_") | {"done": True, "next_done": 0.9}

    trace, _ = play_page(tmp_path, FINISH, both, steps=TWO_STEPS)
    assert (decisions(trace), history(trace)) == ([(1, "done"), (2, "done")], [])


def test_blocked_twice_without_an_action_between_ends_it(tmp_path):
    unlisted = {"operation": "CLICK", "click_target": "99"}
    trace, result = play_page(tmp_path, FINISH, "BLOCKED", "Finish", unlisted, "BLOCKED")
    assert [its for _, its in decisions(trace)] == ["blocked", "act", "no target", "blocked"]
    assert (ending(result), result["faults"]) == ("blocked", {"missing_targets": 1})


@pytest.mark.parametrize(
    ("answer", "counted"), [("no JSON", "n_invalid"), ({}, "n_invalid"), (None, "n_unanswered")]
)
def test_an_answer_that_cannot_be_used_is_an_error(tmp_path, answer, counted):
    _, result = play_page(tmp_path, FINISH, lambda request: answer)
    assert (ending(result), result[counted], result["n_harness_failures"]) == ("error", 1, 0)


def test_the_history_has_upstreams_lines_and_effects(tmp_path):
    html = """<button>Idle</button><input aria-label="Name">
      <select aria-label="City" id="c"><option>Oslo<option>Rome</select>
      <button onclick="c.focus()">Focus</button><a href="index.html?2">Again</a>"""
    moves = "Idle", ("Name", "b"), ("City", "a"), ("City", "b"), "Focus", 1.0, "Again", "Name"
    inputs = {"a": "Paris", "b": "Rome"}
    trace, _ = play_page(tmp_path, html, *moves, inputs=inputs, steps=TWO_STEPS)
    assert [*trace["turns"][2]["request"]["state"]["recent_actions"][:1], *history(trace)] == [
        'CLICK [1] button "Idle" → effect: none',
        'FILL [2] textbox "Name" ← "Rome" → effect: value',
        'SELECT [3] combobox "City" ← "Paris" → failed: it has no such option',
        'SELECT [3] combobox "City" ← "Rome" → effect: value',
        'CLICK [4] button "Focus" → effect: focus+value',
        'CLICK [5] link "Again" → effect: url+dom',
        'FILL [2] textbox "Name" ← "" → effect: none',
    ]


@pytest.mark.parametrize(
    "late",
    [
        "setTimeout(() => setTimeout(finish, 400), 400)",
        "fetch('/slow').then(() => setTimeout(finish, 100))",
        "this.animate({opacity: 0}, 600).finished.then(finish)",
        "setTimeout(() => (location = '/slow'), 200)",
    ],
)
def test_it_waits_for_what_an_action_has_set_going(tmp_path, late):
    pages = {
        "/": f"""<button onclick="{late}">Go</button>
          <script>finish = () => document.body.append("Finished")</script>""",
        "/slow": lambda _: time.sleep(0.8) or "Finished",
    }
    with site(pages) as served:
        trace, _ = played(write_flow(tmp_path, start=served.origin), following("Go"))
    assert trace["turns"][1]["request"]["state"]["page"]["content"] == ["text: Finished"]


def test_it_does_not_wait_for_what_is_far_off_or_endless(tmp_path):
    html = """<button onclick="setTimeout(() => this.append('late'), 60000)">Go</button>
      <button onclick="setInterval(() => this.append('.'), 20)">Tick</button>"""
    trace, result = play_page(tmp_path, html, "Go", "Tick")
    assert [line.rpartition(" ")[2] for line in history(trace)] == ["none", "dom"]
    assert result["n_harness_failures"] == 0


def test_a_click_lands_on_the_chosen_element_or_fails(tmp_path):
    html = """<style>div { position: absolute; width: 100px; height: 100px } </style>
      <div style="cursor: pointer" onclick="say(event.target.localName)">Row
        <button style="position: absolute; inset: 20px">Inner</button></div>
      <button style="margin-left: 300px" onclick="say('covered')">Covered</button>
      <div style="left: 290px; top: 0"></div>
      <iframe style="display: block; margin-top: 2000px; border: 30px solid"
        srcdoc="<button onclick='parent.say(`framed`)'>Framed</button>"></iframe>
      <script>say = (text) => (document.title += ` ${text}`)</script>"""
    trace, _ = play_page(tmp_path, html, "Row Inner", "Covered", "Framed")
    assert trace["last_page"]["page"]["title"] == "div framed"
    assert history(trace)[1].endswith("failed: it is covered or out of reach")


def test_a_long_page_keeps_the_controls_in_view_and_is_checked_whole(tmp_path):
    rows = "".join(f"<p>{'word ' * 30}<a href='#{n}'>{n}</a> end{n}</p>" for n in range(400))
    html = f"{rows}<button style='position: fixed; top: 0'>Floating</button>"
    trace, result = play_page(tmp_path, html, must_have=["word 399 end399"])
    names = [element["name"] for element in trace["turns"][0]["request"]["state"]["elements"]]
    assert names == [*map(str, range(254)), "Floating"]
    assert trace["turns"][0]["left_out"] == 146
    assert (ending(result), result["faults"]) == ("success", {"shortened_requests": 1})


def test_the_check_sees_what_a_person_sees(tmp_path):
    html = """<span aria-hidden="true">Declined</span><input disabled value="a@b.test">
      <table><tr><td>Ada<td>Admin</table><select><option>Shown<option>Folded</select>
      <div style="position: fixed; left: 110%">Parked <button>Undo</button></div>"""
    seen, unseen = ["Declined", "a@b.test", "Ada Admin", "Shown"], ["Folded", "Parked", "Undo"]
    trace, _ = play_page(tmp_path, html, must_have=seen, must_not_have=unseen)
    assert trace["found"] == dict.fromkeys(seen, True) | dict.fromkeys(unseen, False)


def test_a_text_goes_into_the_chosen_field_or_nowhere(tmp_path):
    html = """<input aria-label="Email" onfocus="other.focus()"><input id="other">
      <input aria-label="Day" type="date" value="2020-01-01">"""
    trace, _ = play_page(tmp_path, html, ("Email", "a"), ("Day", "a"), inputs={"a": "01/02/2024"})
    assert [its.get("value") for its in trace["last_page"]["elements"]] == [
        None,
        None,
        "2020-01-01",
    ]
    assert [line.partition("failed: ")[2] for line in history(trace)] == [
        "it did not keep the focus",
        "it takes only values like 2024-12-31",
    ]


def test_a_single_page_application_may_start_at_any_address(tmp_path):
    assert ending(play_page(tmp_path, "Finished", start="orders/1")[1]) == "success"


def test_a_secret_is_typed_and_never_written_down(tmp_path, monkeypatch, cli):
    secret, asked = "c0rrect horse", []
    pages = {
        "/": '<form action="/in"><input aria-label="Key" name="key"><button>Enter</button></form>',
        "/in": """Finished <script>const key = new URLSearchParams(location.search).get("key");
          document.write(key); alert(key)</script>""",
    }
    moves = following(("Key", "key"), "Enter")
    with site(pages) as served:
        steps = ["Enter with {{key}}. Done when: you are in."]
        flow = write_flow(tmp_path, steps, start=served.origin, secrets=["key"])
        with pytest.raises(nev_bench.BenchError, match="Set NEV_BENCH_SECRET_KEY"):
            played(flow, moves)
        monkeypatch.setenv("NEV_BENCH_SECRET_KEY", secret)
        out = tmp_path / "run.jsonl"
        trace, result = played(
            flow, lambda request: asked.append(request) or moves(request), out=out
        )
    assert "/in?key=c0rrect+horse" in served.asked
    assert ending(result) == "success"
    assert trace["turns"][1]["action"]["dialogs"] == ["alert: [secret]"]
    rows = nev_bench.load("flows", "test", flows=flow)[:]
    assert "c0rrect" not in json.dumps([asked, rows]) + out.read_text()


def test_async_and_batched_functions_play_too(tmp_path):
    (tmp_path / "index.html").write_text(FINISH)
    flow, first, second = write_flow(tmp_path, folder="."), *(following("Finish") for _ in "12")

    async def asynchronous(request):
        return first(request)

    assert ending(played(flow, asynchronous)[1]) == "success"
    assert (
        ending(played(flow, lambda batch: list(map(second, batch)), batch_size=4)[1]) == "success"
    )
