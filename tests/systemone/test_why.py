"""What a report says under a wrong answer."""

import pytest

from tests.support.benchmarks import rows_of, scored

ELEMENTS = [
    {"index": "1", "role": "button", "name": "Save"},
    {"index": "2", "role": "button", "name": "save "},
    {"index": "3", "role": "link", "name": "Save"},
    {"index": "4", "role": "link", "name": "Help"},
]


def whys(operation="CLICK", target="1", elements=ELEMENTS, **labels):
    criteria = {e["index"]: f'[{e["index"]}] {e["role"]} "{e["name"].strip()}"' for e in elements}
    questions = {
        "operation": {"type": "choice", "criteria": {"CLICK": "a", "FILL": "b"}, "label": "CLICK"},
        "click_target": {"type": "choice", "criteria": criteria, "label": "1", **labels},
    }
    rows = rows_of("nev", records=[{"state": {"elements": elements}, "questions": questions}])
    result = scored(rows, lambda _: {"operation": operation, "click_target": target})
    return [mistake.why for mistake in result.task.mistakes(rows[0], result.verdicts[0])]


def weighted(*probabilities):
    return {"choice": "4", "probabilities": dict(zip("1234", probabilities, strict=True))}


def test_a_twin_is_pointed_out():
    assert whys(target="2") == ["a twin of the right answer: the two options read the same"]
    assert whys(target="3")[0].endswith("the same name, and the state tells them apart by role")


def test_with_nothing_to_add_nothing_is_said():
    assert whys(target="4") == whys(target=None) == [""]


def test_the_right_element_under_the_wrong_operation():
    assert whys("FILL") == ["it picked the right element, so only the operation is wrong"]
    assert whys("FILL", "4") == ["", ""]
    assert whys("FILL", elements=ELEMENTS[:1]) == [""]


@pytest.mark.parametrize(
    ("probabilities", "labels", "said"),
    [
        ((0.15, 0.05, 0.2, 0.6), {}, "ranked 3 of 4, with 15% against 60% for the first"),
        ((0.2, 0.2, 0.0, 0.6), {}, "tied for rank 2 of 4, with 20% against 60% for the first"),
        ((0.25, 0.25, 0.25, 0.25), {}, "tied for rank 1 of 4, with 25%"),
        ((0.001, 0.0, 0.0, 0.999), {}, "ranked 2 of 4, with under 1% against 100% for the first"),
        ((0.0, 0.0, 0.0, 1.0), {}, "got no probability"),
        ((0.7, 0.1, 0.1, 0.1), {}, "was the most probable, at 70%, and still not chosen"),
        (
            (0.15, 0.15, 0.2, 0.5),
            {"accept": ["1", "2"]},
            "ranked 2 of 3, with 30% against 50% for the first",
        ),
    ],
)
def test_the_right_answer_s_rank_and_probability(probabilities, labels, said):
    assert whys(target=weighted(*probabilities), **labels) == [f"the right answer {said}"]
