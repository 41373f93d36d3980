"""A shuffled row asks the same thing: every number leads to the element that it led to before."""

import copy
import json
import re

import pytest

import nev_bench
from nevkit.core.draws import Draws
from nevkit.core.row import Row
from nevkit.systemone.probes import STEP_PROBES
from nevkit.systemone.shuffling import shuffle
from tools.fixtures.saved_sites import saved_sites

pytestmark = pytest.mark.filterwarnings("ignore::nev_bench.BenchWarning")


def row_of(record):
    return Row.restored(nev_bench.load(split="test", records=[record])[0])


def without_numbers(row):
    """Each number is replaced by all that the state says of its element."""
    state = row.request["state"]
    elements = {e["index"]: json.dumps({**e, "index": None}) for e in state["elements"]}

    def spelled(text):
        return re.sub(r"\[(\d+)\]", lambda found: elements[found[1]], text, count=1)

    facts = [sorted(elements.values()), state["page"]]
    for name, question in row.request["questions"].items():
        named = elements if name.endswith("_target") else {}
        judged = row.reference["questions"][name]
        assert judged.get("options", ["false", "true"]) == list(question["criteria"])
        facts += [
            elements.get(name.removeprefix("value_"), name),
            spelled(question["instructions"]["question"]),
            sorted((named.get(o, o), spelled(text)) for o, text in question["criteria"].items()),
            [named.get(option, option) for option in judged["accept"]],
        ]
    return facts


def test_generated_and_demo_steps_keep_their_meaning(tmp_path):
    nev_bench.generate(saved_sites(tmp_path / "pages", 3, 4, rows=2), tmp_path / "steps")
    generated = nev_bench.load(split="train", records=tmp_path / "steps")
    n_renumbered = 0
    for stored in (*generated, *nev_bench.load(split="test", data_dir=nev_bench.DEMO)):
        row = Row.restored(stored)
        before = copy.deepcopy(row)
        for probe in STEP_PROBES:
            probe.change(row, Draws(0))
        assert row == before
        if changed := shuffle(row, Draws(row.id)):
            assert without_numbers(changed.row) == without_numbers(row)
            labels = [
                {name: q["accept"][0] for name, q in its.reference["questions"].items()}
                for its in (changed.row, row)
            ]
            assert changed.restore(labels[0]) == labels[1]
            is_renumbered = changed.row.request["state"] != row.request["state"]
            assert not (is_renumbered and stored.get("kind") in ("position", "neighbour"))
            n_renumbered += is_renumbered
    assert n_renumbered > 30


def test_a_dropdowns_values_and_the_history_follow_and_page_text_stays():
    values = [{"index": "3:1", "label": "Economy"}, {"index": "3:2", "label": "Business"}]
    elements = [{"index": str(n), "label": f"Note [{n}]"} for n in (1, 2, 4, 5, 6)]
    elements.insert(2, {"index": "3", "label": "Cabin", "options": values})
    criteria = {its["index"]: {"element": f"[{its['index']}] {its['label']}"} for its in values}
    notes = {n: f"[{n}] Note [{n}]" for n in "12456"}
    row = row_of(
        {
            "state": {"elements": elements, "recent_actions": ['CLICK [3] link "[3]" → x']},
            "questions": {
                "select_target": {"type": "choice", "criteria": criteria, "label": "3:2"},
                "click_target": {"type": "choice", "criteria": notes, "label": "1"},
            },
        }
    )
    numbers = set()
    for seed in range(8):
        changed = shuffle(row, Draws(seed)).row
        state, questions = changed.request["state"], changed.request["questions"]
        by_label = {its["label"]: its for its in state["elements"]}
        numbers.add(cabin := by_label["Cabin"]["index"])
        assert [its["index"] for its in state["elements"]] == list("123456")
        assert [its["index"] for its in by_label["Cabin"]["options"]] == [
            f"{cabin}:1",
            f"{cabin}:2",
        ]
        assert changed.reference["questions"]["select_target"]["accept"] == [f"{cabin}:2"]
        business = questions["select_target"]["criteria"][f"{cabin}:2"]
        assert business == {"element": f"[{cabin}:2] Business"}
        assert state["recent_actions"] == [f'CLICK [{cabin}] link "[3]" → x']
        note = by_label["Note [1]"]["index"]
        assert questions["click_target"]["criteria"][note] == f"[{note}] Note [1]"
    assert len(numbers) > 2


@pytest.mark.parametrize(
    ("step", "names", "question"),
    [
        ("Click the last link.", "abcde", "click_target"),
        ("Click [2].", "abcde", "click_target"),
        ("Click b.", "abbde", "click_target"),
        ("Click b.", "abcde", "which"),
    ],
    ids=["an order", "a number", "twins", "a question that may not be about elements"],
)
def test_the_page_keeps_its_order_where_that_may_matter(step, names, question):
    elements = [{"index": str(n), "role": "link", "name": its} for n, its in enumerate(names, 1)]
    criteria = {its["index"]: its["name"] for its in elements}
    asked = {"type": "choice", "instructions": {"step": step}, "criteria": criteria, "label": "2"}
    row = row_of({"state": {"elements": elements}, "questions": {question: asked}})
    changed = shuffle(row, Draws(0)).row.request
    assert changed == row.request
    assert list(changed["questions"][question]["criteria"]) != list(criteria)
