"""Reading and judging replies, on the demo's pages."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nevkit.benchmarks.wci.answers import find_element, find_node
from nevkit.benchmarks.wci.info import SCORINGS
from nevkit.benchmarks.wci.plans import Action, Plan, read_plan
from nevkit.core.errors import BenchError
from nevkit.hf.api import score
from tests.support.wci import DEMO, cached_rows, judge, load_rows, plan, shop, write_scenarios

TARGET = '[data-seed="radish"] button'


def row(approach, split="test"):
    task = "single-shot" if split == "single_shot" else "multi-step.primary"
    return cached_rows(DEMO, split)[f"seed-shop.{task}/{approach}"]


@pytest.mark.parametrize(
    ("approach", "reply", "reason"),
    [
        ("raw-html", plan(TARGET), "passed"),
        ("raw-html", f"Here it is:\n```json\n{plan(TARGET)}\n```\nDone.", "passed"),
        ("raw-html", plan("6"), "passed"),
        ("raw-html", TARGET, "coverage too low"),
        ("raw-html", plan("button.add"), "matched another element"),
        ("raw-html", plan("#absent"), "matched nothing"),
        ("raw-html", plan('button:contains("Add")'), "invalid selector"),
        ("raw-html", plan('role=button[name="Add"]'), "unsupported selector"),
        ("raw-html", plan(""), "no answer"),
        ("raw-html", None, "no answer"),
        ("interactive-candidates", plan("[6] <button>"), "passed"),
        ("interactive-candidates", plan("99"), "matched nothing"),
        ("interactive-candidates", "6", "no answer"),
        ("interactive-candidates", plan(6), "malformed plan"),
        ("wci-grounding", "add-radish", "passed"),
        ("wci-grounding", plan("click: ADD-RADISH."), "passed"),
        ("wci-grounding", '{"actions": [{"type": "click", "target": "add-radish"}]}', "passed"),
        ("wci-grounding", plan("add-leek"), "matched another element"),
        ("wci-grounding", plan("decoy-offer"), "decoy"),
        ("wci-grounding", plan("add-radishes"), "no such node id"),
        ("wci-grounding", "null", "malformed plan"),
    ],
)
def test_a_verdict_gives_its_reason(approach, reply, reason):
    line = judge(row(approach), reply).line()
    assert (line["reason"], line["passed"]) == (reason, reason == "passed")
    assert line["correct"] == (reason in ("passed", "coverage too low"))
    assert line["decoy"] == (reason == "decoy")


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("[24] <button>", 24),
        ("007", 7),
        ("24 is best", "is best"),
        (":is(a)", "is(a)"),
        ("//button[@id]", "button["),
        ("```css\n#go\n```", "#go"),
        ("Selector: .go", ".go"),
        ("<1>", None),
        ("٣", "٣"),
    ],
)
def test_answers_are_tidied_as_upstream_does(text, answer):
    assert find_element(text) == answer


def test_a_single_shot_reply_needs_no_plan():
    verdict = judge(row("interactive-candidates", "single_shot"), "6")
    assert (verdict.passed, verdict.coverage) == (True, None)


def test_the_same_reply_is_rejudged_by_scoring_and_min_coverage():
    reply = plan(TARGET, ["observe", "act", "dance", "sing"])

    def outcome(**options):
        verdict = judge(row("raw-html"), reply, **options)
        return verdict.coverage, verdict.passed

    assert outcome() == (0.5, False)
    assert outcome(min_coverage=0.5) == (0.5, True)
    reply = plan(TARGET, ["observe", "reason", "act", "dance"])
    assert outcome() == (0.75, True)
    assert outcome(scoring="current") == (0.75, False)
    assert outcome(scoring="current", min_coverage=0) == (0.75, True)


def test_the_protocol_picks_the_default_scoring():
    replies = dict.fromkeys(cached_rows(DEMO), "")
    for protocol, rule in [("paper", "min_coverage:0.6"), ("current", "min_coverage:0.8")]:
        signature = score("wci", replies, data_dir=DEMO, protocol=protocol)["signature"]
        assert f"scoring:{protocol}|{rule}" in signature


@pytest.mark.parametrize(
    "options",
    [{"scoring": "best"}, {"min_coverage": 60}, {"min_coverage": float("nan")}, {"browser": "no"}],
)
def test_a_bad_option_is_refused(options):
    with pytest.raises(BenchError, match=next(iter(options))):
        judge(row("raw-html"), "", **options)


@pytest.mark.parametrize(
    "prediction",
    [
        np.str_(plan(TARGET)),
        json.loads(plan(TARGET)),
        {"choices": [{"message": {"content": plan(TARGET)}}]},
        {"role": "assistant", "content": plan(TARGET)},
    ],
)
def test_a_reply_may_come_parsed_or_in_its_envelope(prediction):
    assert judge(row("raw-html"), prediction).passed


@pytest.mark.parametrize("number", [6, 6.0, np.int64(6)])
def test_an_index_that_a_table_turned_into_a_number_is_read(number):
    assert judge(row("interactive-candidates", "single_shot"), number).passed


@pytest.mark.parametrize("prediction", [True, b"#go", {"answer": 1}, ["a", "b"]])
def test_what_is_no_text_is_invalid(prediction):
    verdict = judge(row("raw-html"), prediction)
    assert not verdict.passed
    assert "not the reply's text" in verdict.problem


def test_a_damaged_page_in_a_reference_is_named():
    damaged = row("raw-html")
    damaged = type(damaged)({}, damaged.reference | {"page": damaged.reference["page"][:200]})
    with pytest.raises(BenchError, match=r"seed-shop.* is damaged"):
        judge(damaged, plan(TARGET))


def test_the_summary_breaks_down_and_counts():
    rows = cached_rows(DEMO)
    replies = {id: row.columns["expected"] for id, row in rows.items()}
    replies["seed-shop.multi-step.primary/raw-html"] = plan("role=button")
    replies["seed-shop.multi-step.primary/wci-full"] = "decoy-offer"
    result = score("wci", replies, data_dir=DEMO)
    assert (result["pass_rate"], result["final_action_accuracy"]) == (7 / 20, 18 / 20)
    assert (result["decoy_rate"], result["n_unsupported"]) == (1 / 20, 1)
    assert any("--browser" in warning for warning in result["warnings"])
    assert sum(group["n_rows"] for group in result["by_difficulty"].values()) == 20
    assert list(result["by_tier"]) == ["custom"]
    outline = [r.columns["token_estimate"] for id, r in rows.items() if id.endswith("dom-outline")]
    assert result["by_approach"]["dom-outline"]["prompt_tokens"] == sum(outline) / 4


N = 50_000
EXTREMES = {
    "letters": "a" * N,
    "spaces": " " * N + "check" + " " * N,
    "labels": "id:" * N,
    "open braces": "{" * N,
    "deep list": "[" * N + "]" * N,
    "deep step": '{"actions": [{"step": ' + "[" * N + "]" * N + "}]}",
    "backticks": "`" * N,
    "digits": "[" + "9" * N,
    "half an emoji": '#a[b="\ud83d"]',
    "deep selector": plan("a" + ":not(" * 5000 + "b" + ")" * 5000),
    "huge position": plan("a:nth-child(" + "9" * 5000 + ")"),
}


def check_is_judged(approach, reply, scoring, split="test"):
    verdict = judge(row(approach, split), reply, scoring=scoring)
    json.dumps(verdict.line(), ensure_ascii=False, allow_nan=False).encode()
    assert verdict.passed == (verdict.reason == "passed")
    assert verdict.correct or not verdict.passed
    assert verdict.coverage is None or 0 <= verdict.coverage <= 1
    return verdict


@pytest.mark.slow
@pytest.mark.parametrize("name", EXTREMES)
@pytest.mark.parametrize("approach", ["raw-html", "wci-full"])
def test_an_extreme_reply_gets_a_verdict(approach, name):
    assert not check_is_judged(approach, EXTREMES[name], "corrected").passed


PIECES = st.sampled_from(
    [
        *"{}[]\"'`:,\n\\#.>0 \0\ufeff\ud83d",
        *("```", "json", "null", "6", "add-radish", TARGET, '"final_action":', '"actions":'),
    ]
)
TEXTS = st.lists(PIECES | st.text(max_size=3), max_size=12).map("".join)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXTS,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["actions", "final_action", "type", "step", "target"]), inner
        )
    ),
    max_leaves=8,
)


@given(TEXTS | VALUES.map(json.dumps), st.sampled_from(SCORINGS))
def test_any_reply_gets_a_consistent_verdict(reply, scoring):
    for approach in ("raw-html", "wci-full"):
        for split in ("test", "single_shot"):
            check_is_judged(approach, reply, scoring, split)


WORDS = st.text(st.characters(exclude_characters="`")).map(lambda text: f"a{text}z")


@given(
    st.lists(st.tuples(WORDS, WORDS), max_size=4),
    WORDS,
    st.sampled_from(["{}", "\ufeff{}\r\n", "Sure! {} Done.", "```json\n{}\n```", "So:\n```{}```"]),
    st.sampled_from([None, 2]),
)
def test_a_plan_is_read_back_however_it_is_wrapped(steps, final, wrapping, indent):
    actions = [{"type": "Click", "step": step, "target": target} for step, target in steps]
    text = json.dumps(
        {"actions": actions, "final_action": final}, indent=indent, ensure_ascii=False
    )
    read = read_plan(wrapping.replace("{}", text))
    assert read == Plan(tuple(Action("act", *step) for step in steps), final)


@given(
    st.lists(st.from_regex("[a-c][a-c-]{1,5}[a-c]", fullmatch=True), min_size=1, unique=True),
    st.sampled_from(["{}", '"{}"', "`{}`", "{}.", "click:{}", "node: '{}'", "use {} now"]),
)
def test_a_node_is_found_among_ids_that_contain_each_other(ids, wording):
    assert find_node([wording.format(ids[-1].upper())], ids) == ids[-1]


def test_a_ground_truth_that_needs_a_browser_refuses_nothing_silently(tmp_path):
    selectors = ["main :not(:invalid).own-pears", ".own-apples"]
    rows = load_rows(write_scenarios(tmp_path, shop("own", rawSelectors=selectors)))
    own = rows["own.multi-step.primary/raw-html"]
    assert judge(own, plan(".own-apples")).passed
    for answer in (".own-pears", "[1]"):
        verdict = judge(own, plan(answer))
        assert (verdict.reason, ":invalid" in verdict.detail) == ("unsupported selector", True)


def test_a_page_with_noscript_is_warned_about(tmp_path):
    folder = write_scenarios(
        tmp_path, shop("own", before="<noscript><a href=/>Plain</a></noscript>")
    )
    result = score("wci", {"own.multi-step.primary/raw-html": plan("[0]")}, data_dir=folder)
    assert any("`noscript`" in note for note in result["warnings"])
