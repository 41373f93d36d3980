"""Scores from predictions in every form, and what a score says of itself."""

import json
import random

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nevkit.benchmarks.web4.benchmark import BENCHMARK
from nevkit.benchmarks.web4.rules import RULES
from nevkit.core.errors import BenchError
from nevkit.hf.api import score
from nevkit.systemone.baselines import answer_randomly
from tests.support.scoring import score_pairs
from tests.support.web4 import DEMO, TASK, answers_to, judged, judged_case, rows_of

ROWS = rows_of(DEMO)
FERRY = [row for row in ROWS if row.columns["site"] == "ferry"]
OPEN = {"engine": "mine", "openWeights": True, "weightsGB": 2, "offline": True}


def scored(rows, predictions, meta=None):
    return score_pairs(TASK, [row.reference for row in rows], predictions, {"meta": meta})


def mixed(row):
    draw = random.Random(row.id)
    return answers_to(row, right=draw.random() < 0.9, sure=draw.uniform(0.6, 1))


def said(result, words):
    return any(words in warning for warning in result["warnings"])


def test_a_right_engine_makes_its_own_decisions_where_there_are_labels_enough():
    result = scored(ROWS, list(map(answers_to, ROWS)))
    assert (result["raw_accuracy"], result["decision_accuracy"], result["ece"]) == (1, 1, 0)
    # The museum's eight component labels are too few for a threshold.
    assert (result["engine_share"], result["rules_share"]) == (76 / 84, 8 / 84)
    assert result["by_site"]["ferry"]["engine_share"] == 1
    assert result["by_site"]["library"]["invariant_pass_rate"] is None
    assert (result["uncalibrated"], result["meets_challenge"]) == ([], None)


def test_a_wrong_engine_gets_the_rules_pages_and_a_warning():
    wrong = scored(ROWS, [answers_to(row, right=False) for row in ROWS])
    rules = scored(ROWS, list(map(RULES, ROWS)), {"engine": "rules"})
    assert wrong["decision_accuracy"] == rules["decision_accuracy"] > 0.9
    assert (wrong["raw_accuracy"], wrong["engine_share"], rules["engine_share"]) == (0, 0, 0)
    assert wrong["engine_only_decision_accuracy"] < 0.3
    assert wrong["uncalibrated"] == ["museum:A.relevance|english", "ferry:A.relevance|english"]
    assert said(wrong, "On test, the rules made 100.0%")
    assert said(rules, "named `rules`")
    assert wrong["signature"] == rules["signature"]


def test_no_answer_gives_the_defaults_and_not_the_rules():
    result = scored(FERRY, [None] * len(FERRY))
    assert (result["default_share"], result["n_unanswered"], result["ece"]) == (1, 8, None)
    # Breakfast is wrongly shown on six pages and the photos on four, of 32 labels.
    assert result["decision_accuracy"] == 22 / 32
    assert said(result, "defaults made 100.0%")


def test_the_order_of_rows_changes_nothing():
    shuffled = random.Random(0).sample(ROWS, len(ROWS))
    results = [scored(rows, [[mixed(r), answers_to(r)] for r in rows]) for rows in (ROWS, shuffled)]
    assert results[0] == results[1]
    assert BENCHMARK.upstream_format.write(results[:1]) == BENCHMARK.upstream_format.write(
        results[1:]
    )


def test_one_split_alone_scores_as_it_does_in_the_whole():
    whole = scored(ROWS, list(map(mixed, ROWS)))
    for split, figures in whole["by_split"].items():
        rows = [row for row in ROWS if row.reference["split"] == split]
        assert figures.items() <= scored(rows, list(map(mixed, rows))).items()


def test_part_of_a_site_says_so():
    part, whole = (scored(rows, list(map(answers_to, rows))) for rows in (FERRY[:5], FERRY))
    assert said(part, "ferry: 5 of 8 items")
    assert not whole["warnings"]
    assert part["signature"] != whole["signature"]
    assert (part["engine_share"], whole["engine_share"]) == (0, 1)


def as_numpy(answers):
    return {
        name: answer
        | ({"noul": np.float64(answer["noul"])} if "noul" in answer else {})
        | (
            {"probabilities": np.array([*answer["probabilities"].values()])}
            if "score" in answer
            else {}
        )
        for name, answer in answers.items()
    }


@pytest.mark.parametrize(
    "form",
    [
        lambda column: list(map(json.dumps, column)),
        lambda column: list(map(str, column)),
        lambda column: [{"model": "mine", "answers": answers} for answers in column],
        lambda column: [[json.dumps({"answers": answers})] for answers in column],
        lambda column: list(map(as_numpy, column)),
        lambda column: pa.array(column).to_pylist(),
        lambda column: list(pa.array([[answers] for answers in column]).to_pandas()),
    ],
)
def test_every_form_of_prediction_scores_alike(form):
    column = list(map(mixed, ROWS))
    assert scored(ROWS, form(column)) == scored(ROWS, column)


@pytest.mark.parametrize("rows", [ROWS, FERRY])
def test_a_null_type_is_invalid_unless_arrow_wrote_it(rows):
    column = list(map(answers_to, rows))
    del column[-1]["A.relevance:crossings"]["type"]
    padded = pa.array(column).to_pylist()
    assert padded[-1]["A.relevance:crossings"]["type"] is None
    assert scored(rows, padded)["answers_invalid"] == 0
    column[-1]["A.relevance:crossings"]["type"] = None
    assert scored(rows, list(map(json.dumps, column)))["answers_invalid"] == 1


def test_repeats_count_for_raw_accuracy_and_the_first_builds_the_page():
    column = [[answers_to(row), None, answers_to(row), None] for row in FERRY]
    result = scored(FERRY, column)
    assert (result["repeats"], result["raw_accuracy"], result["decision_accuracy"]) == (
        3,
        0.666667,
        1,
    )
    assert said(result, "more repeats than the 3")
    assert scored(FERRY, column, {"repeats": 2})["raw_accuracy"] == 0.5
    assert said(scored(FERRY, list(map(answers_to, FERRY)), {"repeats": 3}), "declares 3 repeats")


def test_rows_out_of_order_are_noticed():
    assert said(scored(ROWS, [answers_to(row) for row in reversed(ROWS)]), "same order")


@pytest.mark.parametrize(
    ("meta", "fault"),
    [
        ("mine", "not a JSON object"),
        ({"repeats": True}, "`repeats` is True"),
        ({"dataset": "v2"}, "'v2'"),
    ],
)
def test_a_bad_meta_is_refused(meta, fault):
    with pytest.raises(BenchError, match=fault):
        scored(FERRY, [None] * len(FERRY), meta)


NAMES = st.sampled_from(
    [
        *list(FERRY[0].request["questions"])[:9],
        "answers",
        "type",
        "noul",
        "score",
        "choice",
        "probabilities",
        "0",
    ]
)
JUNK = st.recursive(
    st.none()
    | st.booleans()
    | st.floats()
    | st.integers()
    | st.text(max_size=3)
    | st.binary(max_size=1),
    lambda inner: (
        st.lists(inner, max_size=4) | st.dictionaries(NAMES | st.integers(0, 3), inner, max_size=5)
    ),
)


@given(JUNK)
def test_no_prediction_stops_the_scoring(prediction):
    (verdict,) = judged(FERRY[:1], [prediction])
    assert verdict.counts["decision_accuracy"][1] == 4
    assert TASK.view(FERRY[0], verdict)
    assert TASK.mistakes(FERRY[0], verdict)


def test_the_rules_see_manifests_and_no_label():
    assert RULES.briefing(FERRY[0].reference).keys() == {"sources", "light"}
    assert BENCHMARK.baselines(TASK).keys() == {"random", "first", "lexical", "rules"}


def test_a_predictions_file_of_the_rules_is_the_rules(tmp_path):
    lines = [{"id": row.id, "prediction": answer_randomly(row.request)} for row in ROWS]
    for engine in ("rules", "random"):
        path = tmp_path / f"{engine}.jsonl"
        path.write_text("\n".join(map(json.dumps, [{"meta": {"engine": engine}}, *lines])))
        assert said(score("web4", path, data_dir=DEMO), "named `rules`") == (engine == "rules")


def test_the_rules_give_their_published_row(reference):
    rows = rows_of(reference / "web4/data/v1")
    entry = json.loads((reference / "web4/leaderboard/rules.json").read_bytes())["score"]
    result = scored(rows, list(map(RULES, rows)), entry["submission"])
    assert BENCHMARK.upstream_format.write([result]) | {"usage": entry["usage"]} == entry
    assert (result["decision_accuracy"], result["meets_challenge"]) == (1, False)
    assert result["by_split"]["dev"]["decision_accuracy"] == 0.803446


def test_the_published_rows_are_upstreams(reference):
    assert len(BENCHMARK.published(TASK)) == 4
    for published in BENCHMARK.published(TASK):
        entry = json.loads((reference / f"web4/leaderboard/{published.id}.json").read_bytes())
        split, figures = entry["score"]["splits"][published.split], published.figures
        assert figures["decision_accuracy"] == split["decisionAccuracy"]
        assert figures["raw_accuracy"] == split["rawAccuracy"]
        assert figures["invariant_pass_rate"] == split["invariantPassRate"]
        assert published.counts["raw_accuracy"] * figures["repeats"] == split["labelledAnswers"]


def test_the_challenge(reference):
    rows = [r for r in rows_of(reference / "web4/data/v1") if r.reference["split"] == "test"]
    right, wrong = (judged(rows, [answers_to(r, right=it) for r in rows]) for it in (True, False))

    def flags(verdicts, meta):
        figures = TASK.summarise(verdicts, {"meta": meta})
        return figures["meets_challenge"], figures["challenge_through_rules"]

    assert flags(right, OPEN) == (True, False)
    assert flags(wrong, OPEN) == (True, True)
    assert flags(right, None) == flags(right[1:], OPEN) == flags(right[:105], OPEN) == (None, None)
    changes = {"engine": "rules", "openWeights": False, "weightsGB": 2.01, "offline": None}
    for name, value in [*changes.items(), ("weightsGB", None)]:
        assert flags(right, OPEN | {name: value}) == (False, False)


def test_there_is_no_challenge_on_the_demo():
    assert scored(ROWS, list(map(answers_to, ROWS)), OPEN)["meets_challenge"] is None


def test_on_its_own_answers_a_wrong_engine_is_far_below_a_good_one(reference):
    def test_figures(name):
        run, verdicts = judged_case(reference, name)
        return TASK.summarise(verdicts[277:], run.options)

    wrong, good = test_figures("wrong-confident"), test_figures("near-oracle")
    assert wrong["decision_accuracy"] >= good["decision_accuracy"]
    assert wrong["engine_only_decision_accuracy"] < good["engine_only_decision_accuracy"] - 0.5
    assert wrong["challenge_through_rules"]
