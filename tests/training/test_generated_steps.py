"""The labels of the rule: each follows from its request, and from nothing shallower."""

import re
import tomllib
from collections import defaultdict
from pathlib import Path

import pytest

import nev_bench
import nevkit.training.generate
from tools import step_shortcuts
from tools.fixtures.saved_sites import saved_sites

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    top = tmp_path_factory.mktemp("generated")
    saved_sites(top / "pages", 10, 30)
    saved_sites(top / "long", 1, 8, rows=90)
    pin = {"shop[0-3]": "test", "shop4": "calibration", "shop[5-9]": "train"}
    nev_bench.generate([top / "pages", top / "long"], top / "steps", pin=pin)
    return top / "steps"


@pytest.fixture(scope="module")
def kinds(folder):
    found = defaultdict(list)
    for split in ("train", "test"):
        for record in step_shortcuts.read(folder, split):
            found[record["_meta"]["kind"]].append(record)
    return found


def read(record):
    """The instruction, the elements, and those that are right."""
    operation, elements = record["questions"]["operation"], record["state"]["elements"]
    asked = record["questions"].get(f"{operation['label'].lower()}_target")
    right = asked.get("accept", [asked["label"]]) if asked else []
    return operation["instructions"]["step"], elements, [elements[int(n) - 1] for n in right]


def quotes(text):
    return re.findall(r'["“](.*?)["”]', text)


def test_no_shortcut_answers_them(folder):
    train, test = (step_shortcuts.read(folder, split) for split in ("train", "test"))
    for how in [
        ("operation", step_shortcuts.surface),
        ("done", step_shortcuts.surface),
        ("operation", step_shortcuts.wording, step_shortcuts.is_blocked),
        ("done", step_shortcuts.wording),
    ]:
        fitted, commonest = step_shortcuts.regression(train, test, *how)
        assert fitted < max(commonest, 0.5) + 0.05, how
    result, targets = step_shortcuts.lexical(folder)
    assert max(result["steps_fully_right"], targets) < 0.65
    # Twins read alike on purpose, and a page with one field offers one.
    assert set(nev_bench.audit(records=folder)["raised"]) == {"alike_options", "one_option"}


def test_the_regression_finds_a_planted_shortcut(kinds):
    def planted(record):
        history = ["a line"] * record["questions"]["done"]["label"]
        return record | {"state": record["state"] | {"recent_actions": history}}

    records = list(map(planted, kinds["done_field"]))
    fitted, commonest = step_shortcuts.regression(records, records, "done", step_shortcuts.surface)
    assert (fitted, commonest < 0.6) == (1, True)


def test_some_wordings_are_only_in_test(folder):
    text = Path(nevkit.training.generate.__file__).with_name("wordings.toml").read_text("utf-8")
    fixed = (max(re.split(r"\{\w+\}", its[-1]), key=len) for its in tomllib.loads(text).values())
    kept_back = [its for its in fixed if len(its) > 12]

    def used(split):
        questions = str([its["questions"] for its in step_shortcuts.read(folder, split)])
        return [its for its in kept_back if its in questions.lower()]

    assert (used("train"), used("calibration"), len(used("test")) > 15) == ([], [], True)
    assert {its["_meta"]["wording"] for its in step_shortcuts.read(folder, "train")} == {"seen"}


def test_elements_are_numbered_without_a_gap_and_cut_to_120(kinds):
    lists = [record["state"]["elements"] for records in kinds.values() for record in records]
    assert all([int(e["index"]) for e in its] == list(range(1, len(its) + 1)) for its in lists)
    assert 60 < max(map(len, lists)) <= 120


def test_a_twin_is_the_only_one_in_its_context(kinds):
    for step, elements, (target,) in map(read, kinds["twin"]):
        twins = [its for its in elements if its["name"] == target["name"]]
        context = quotes(step)[-1]
        assert len(twins) > 1
        assert [its for its in twins if context in its["within"]] == [target]
    assert len(kinds["twin"]) > 50


def test_a_search_box_and_a_text_field_of_one_name_are_twins(tmp_path):
    fields = "<input type=search title=Find><input title=Find:>"
    for n in range(40):
        (tmp_path / f"{n}.html").write_text(f"<title>{n}</title>{fields}")
    nev_bench.generate(tmp_path, tmp_path / "steps")
    found = {its["_meta"]["kind"] for its in step_shortcuts.read(tmp_path / "steps", "train")}
    assert ("position" in found, "name" in found) == (True, False)


def test_a_neighbour_and_a_position_are_counted_as_listed(kinds):
    for step, elements, (target,) in map(read, kinds["neighbour"]):
        side = -1 if re.search("after|follows", step) else 1
        assert elements[elements.index(target) + side]["name"] in step
    ordinals = {"first": 0, "second": 1, "third": 2, "fourth": 3, "fifth": 4, "last": -1}
    counted = 0
    for step, elements, (target,) in map(read, kinds["position"]):
        key = "name" if target["name"] == "Reserve" else "role"
        group = [its for its in elements if its[key] == target[key]]
        word = re.search(rf"\b({'|'.join(ordinals)})\b(?! name| page is)", step)
        assert group[ordinals[word[1]]] == target if word else group == [target]
        counted += bool(word)
    assert counted > 30


def test_a_blocked_step_names_what_is_not_there(kinds):
    named = 0
    for step, elements, right in map(read, kinds["blocked"]):
        assert right == []
        if found := re.fullmatch(r'.*the \w+ (?:labelled|called) "([^"]+)"\.', step):
            is_alone = not re.search("then|first|after|before", step, re.IGNORECASE)
            named += is_alone
            assert not is_alone or found[1] not in [its["name"] for its in elements]
    assert named > 5


def test_in_a_sequence_the_history_tells_what_is_due(kinds):
    due = set()
    for record in kinds["sequence"]:
        step, _, (target, *_) = read(record)
        history = record["state"]["recent_actions"]
        assert f'"{target["name"]}"' not in str(history)
        due.add(has_begun := history[-1].endswith("effect: value"))
        assert not has_begun or quotes(history[-1])[0] in step
    assert due == {True, False}


def test_the_value_is_the_one_that_the_step_gives(kinds):
    quoted = 0
    for record in (its for records in kinds.values() for its in records):
        for name, asked in record["questions"].items():
            if name.startswith("value_") and asked["label"].startswith("input_"):
                values = list(asked["criteria"].values())
                assert asked["criteria"][asked["label"]] in asked["instructions"]["step"]
                assert len(set(values)) == len(values) > 1
                quoted += 1
    assert quoted > 200


def test_a_condition_has_the_truth_that_the_page_shows(kinds):
    checked = 0
    for record in (*kinds["done_element"], *kinds["done_heading"], *kinds["done_field"]):
        question, state = record["questions"]["done"], record["state"]
        said = question["instructions"]["condition"]
        is_negated = bool(
            re.search(r"\b(no|not|cannot|gone|disappeared|off|unchecked)\b", said.lower())
        )
        field = next((its for its in state["elements"] if its["name"] in quotes(said)), {})
        if record["_meta"]["kind"] != "done_field":
            if not quotes(said):
                continue
            holds = bool(field) or f"heading: {quotes(said)[0]}" in state["page"]["content"]
        elif "checked" in field:
            holds = field["checked"]
        elif re.search("empty|blank|Nothing", said) and field:
            holds = "value" not in field
        elif len(quotes(said)) == 2:
            holds = field.get("value") in quotes(said)
        else:
            continue
        assert question["label"] == (holds != is_negated), said
        checked += 1
    assert checked > 200
