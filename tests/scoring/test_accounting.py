"""What a score does not use as it was meant is counted, printed, reported and warned of once."""

import json
import math
import warnings

import evaluate
import pytest

import nev_bench
import wci_bench
import web4_bench
from nev_bench import BenchWarning
from tools.fixtures.steps import answered, choice, record, write_lines

RECORDS = [record(f"r{n}", target=str(n % 3 + 1), done=n == 0) for n in range(6)]
IDS = [its["_meta"]["id"] for its in RECORDS]


def scored(module, *arguments, **keywords):
    """The result, after checking that its warnings are the emitted ones."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        result = module.score(*arguments, **keywords)
    emitted = [str(its.message) for its in caught if its.category is BenchWarning]
    assert emitted == result["warnings"]
    return result


def one_choice(probabilities, n_options, label="0"):
    records = [{"questions": {"door": choice(range(n_options), label)}, "_meta": {"id": "a"}}]
    answer = {"choice": "0", "probabilities": probabilities}
    return scored(nev_bench, {"a": {"door": answer}}, records=records)


def test_a_clean_run_has_no_fault():
    result = scored(nev_bench, dict(zip(IDS, answered(RECORDS), strict=True)), records=RECORDS)
    assert (result["faults"], result["warnings"]) == ({}, [])


@pytest.mark.parametrize(
    ("probabilities", "n_options"),
    [
        ({"0": 0.4}, 3),
        ({"0": 0.6}, 120),
        ({"0": 0.97}, 40),
        ({"0": 0.5, "1": 0.2, "2": 0.1}, 120),
        ([2.5, 0.7, 1.1], 3),
        ([70, 20, 10], 3),
        ([1.2] + [0] * 119, 120),
        ([0.3333] + [0.0031] * 119, 120),
        ([0, 0, 0], 3),
    ],
)
def test_numbers_that_are_no_distribution_count_for_accuracy_alone(probabilities, n_options):
    result = one_choice(probabilities, n_options)
    assert (result["accuracy"], result["ece"], result["n_invalid"]) == (1, None, 0)
    assert result["faults"] == {"not_distributions": 1}
    assert "do not sum to 1" in result["warnings"][0]


@pytest.mark.parametrize(
    "probabilities", [[0.66, 0.33], [0.57] + [0.01] * 39, [0.31] + [0.01] * 89 + [0] * 30]
)
def test_a_sum_that_rounding_explains_is_scaled(probabilities):
    result = one_choice(probabilities, len(probabilities))
    assert result["mean_conf"] == pytest.approx(probabilities[0] / sum(probabilities))
    assert not result["warnings"]


def test_answers_names_logits_and_the_score_leaves_them_out():
    ds = nev_bench.load(records=[{"questions": {"door": choice("ab", "a")}}], split="test")
    with pytest.warns(BenchWarning, match="logits="):
        given = nev_bench.answers(ds[0]["request"], probabilities=[[2.2, 0.6]])
    assert math.fsum(given["door"]["probabilities"].values()) == pytest.approx(1)
    result = scored(nev_bench, [given], ds)
    assert (result["accuracy"], result["ece"]) == (1, None)


def without_targets(answers):
    return {name: its for name, its in answers.items() if not name.endswith("_target")}


def with_probs(answers):
    return json.loads(json.dumps(answers).replace('"probabilities"', '"probs"'))


def with_bare_operation(answers):
    return answers | {"operation": "CLICK"}


@pytest.mark.parametrize(
    ("damage", "fault", "count", "named"),
    [
        (without_targets, "missing_answers", 6, "'click_target'"),
        (with_probs, "unread_keys", 12, "'probs'"),
        (with_bare_operation, "without_probabilities", 6, "'operation'"),
        (lambda answers: {"outputs": answers}, "unasked_answers", 6, "'outputs'"),
        (lambda answers: [answers, answers], "surplus_repeats", 6, "only the first"),
        (lambda answers: {}, "empty_predictions", 6, "null or empty"),
    ],
)
def test_every_route_gives_the_count_and_the_cause(damage, fault, count, named, tmp_path):
    given = list(map(damage, answered(RECORDS)))
    ds = nev_bench.load(records=RECORDS, split="test")
    lines = [{"id": id, "prediction": its} for id, its in zip(IDS, given, strict=True)]
    result = scored(nev_bench, given, ds)
    (warning,) = result["warnings"]
    assert warning.startswith(f"{count} ")
    assert named in warning
    for other in (
        result,
        scored(nev_bench, write_lines(tmp_path / "p.jsonl", lines), records=RECORDS),
        scored(nev_bench, ds.add_column("prediction", list(map(json.dumps, given)))),
        evaluate.load("nev-bench").compute(predictions=given, references=ds["reference"]),
    ):
        assert (other["faults"], other["warnings"]) == ({fault: count}, [warning])
    label = result.accounted[0].cause.label
    assert f"{label} {count}" in " ".join(str(result).split())
    assert label.capitalize() in nev_bench.report(result).html
    assert nev_bench.score(given, ds, flat=True)[f"faults/{fault}"] == count
    assert nev_bench.compare(given, answered(RECORDS), ds)["faults"] == {
        "A": {fault: count},
        "B": {},
    }


def test_web4_counts_them_too_and_keeps_its_official_figures():
    ds = web4_bench.load(split="test", data_dir=web4_bench.DEMO)
    clean = list(map(json.loads, web4_bench.predict(ds, "random")["prediction"]))
    doubled, n = json.loads(json.dumps(clean)), 0
    for answer in (its for answers in doubled for its in answers.values()):
        if "probabilities" in answer:
            answer["probabilities"] = {k: 2 * p for k, p in answer["probabilities"].items()}
            n += 1
    before, after = scored(web4_bench, clean, ds), scored(web4_bench, doubled, ds)
    assert 0 < after["faults"]["not_distributions"] <= n
    for name in ("decision_accuracy", "raw_accuracy", "invariant_pass_rate", "n_invalid"):
        assert after[name] == before[name]


@pytest.fixture(scope="module")
def prompts():
    return wci_bench.load(split="test", data_dir=wci_bench.DEMO)


@pytest.mark.parametrize(
    ("line", "fault", "words"),
    [
        ({"prediction": "", "finish_reason": "max_tokens"}, "empty_replies", "token limit"),
        (
            {"prediction": " ", "finish_reason": "stop", "output_tokens": 64},
            "empty_replies",
            "limit",
        ),
        ({"prediction": "", "finish_reason": "stop"}, "empty_replies", "no text"),
        ({"prediction": '{"actions": [', "finish_reason": "MAX_TOKENS"}, "cut_replies", "cut off"),
        ({"prediction": "x", "truncated": True}, "truncated_requests", "server cut"),
        ({"prediction": '{"output": [{"text": "x"}]}'}, "wrapped_replies", "whole response"),
        ({"error": "HTTP 500"}, "failed_requests", "failed"),
    ],
)
def test_empty_and_cut_replies(line, fault, words, prompts, tmp_path):
    meta = {"meta": {"settings": {"max_tokens": 64}}}
    path = write_lines(tmp_path / "p.jsonl", [meta, *({"id": id} | line for id in prompts["id"])])
    result = scored(wci_bench, path, prompts)
    assert sum(words in warning for warning in result["warnings"]) == 1
    assert result["faults"] == {fault: len(prompts)}


@pytest.mark.parametrize("written", [dict, json.dumps, str])
def test_a_whole_chat_completion_is_read_as_its_reply(written, prompts):
    replies = wci_bench.predict(prompts, "goal-blind")["prediction"]
    wrapped = [
        written({"id": "gen-1", "choices": [{"message": {"role": "assistant", "content": reply}}]})
        for reply in replies
    ]
    expected = wci_bench.score(replies, prompts)
    assert expected["pass_rate"] > 0
    assert wci_bench.score(wrapped, prompts) == expected


def test_a_comparison_says_when_the_rules_did_the_work():
    ds = web4_bench.load(split="test", data_dir=web4_bench.DEMO)
    guessed = web4_bench.predict(ds, "random")
    assert web4_bench.score(guessed)["rules_share"] > 0.5
    found = web4_bench.compare(guessed, [None] * len(ds), ds)
    assert (found["verdict"], found["decided_by_rules"]) == ("better", ["A"])


@pytest.mark.parametrize(
    ("prediction", "faults"),
    [
        ({"answers": {"open": True, "door": "a"}, "truncated": True}, {"truncated_requests": 1}),
        ({"error": {"message": "Slow down"}}, {"failed_requests": 1}),
        ({"open": {"noul": 1, "probability": 0.6}, "door": "a"}, {"unread_keys": 1}),
        ({"open": True, "door": {"answer": "b", "probabilities": [0.6, 0.4]}}, {"unread_keys": 1}),
        (
            {
                "open": {"noul": 1.0, "confidence": 1.0},
                "door": {"answer": "a", "probabilities": [0.6, 0.4]},
            },
            {},
        ),
    ],
)
@pytest.mark.parametrize("form", [dict, json.dumps])
def test_what_a_response_says_beside_its_answers(prediction, faults, form):
    questions = {"open": {"type": "noul", "label": True}, "door": choice("ab", "a")}
    records = [{"id": "a", "questions": questions}]
    assert scored(nev_bench, {"a": form(prediction)}, records=records)["faults"] == faults


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        ('data: {"choices": [{"delta": {"content": "#go"}}]}\n\ndata: [DONE]', "wrapped_replies"),
        (
            {"choices": [{"message": {"content": '{"act'}, "finish_reason": "content_filter"}]},
            "filtered_replies",
        ),
    ],
)
def test_a_streamed_or_filtered_reply_is_counted(reply, fault):
    ds = wci_bench.load(split="test", data_dir=wci_bench.DEMO)
    assert scored(wci_bench, [reply] * len(ds), ds)["faults"] == {fault: len(ds)}
