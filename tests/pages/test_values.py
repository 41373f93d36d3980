"""A labelled value must be one that its field can take."""

import pytest

from nev_bench import BenchError, step

PAGE = """<select id=size><option value=s>Small<option> Extra
large <option disabled>Huge<optgroup disabled><option>Tiny</select>
<select id=sides multiple><option>Rice<option>Peas</select>
<select id=empty></select><input id=count type=number>"""


def record(target, value):
    return step("Choose", PAGE, inputs={"wanted": value}, target=target, value="wanted")


@pytest.mark.parametrize(
    ("target", "value", "message"),
    [
        ("#size", "Oslo", r"no enabled option 'Oslo' \(it has .*Small"),
        ("#size", "Huge", "no enabled option"),
        ("#size", "Tiny", "no enabled option"),
        ("#sides", "Rice, Small", "no enabled option"),
        ("#empty", "Small", "it has none"),
        (["#size", "#sides"], "Small", "no enabled option"),
        ("#count", "Oslo", "takes a number"),
    ],
)
def test_a_value_that_the_field_cannot_take_is_refused(target, value, message):
    with pytest.raises(BenchError, match=message):
        record(target, value)


@pytest.mark.parametrize(
    ("target", "value"),
    [("#size", "s"), ("#size", "Extra large"), ("#sides", "Rice, Peas"), ("#count", "-1.5")],
)
def test_an_option_is_known_by_its_text_or_its_value(target, value):
    assert list(record(target, value)["questions"].values())[-1]["label"] == "wanted"
