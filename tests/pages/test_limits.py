"""Pages that would take minutes or gigabytes are refused, and large ordinary ones are read."""

import pytest

from nev_bench import BenchError, step

pytestmark = pytest.mark.slow


def numbered(form, count):
    return "".join(form.format(number) for number in range(count))


COSTLY = {
    "reopened formatting": (lambda: numbered("<p><i lang={}>a</p>", 2500), "to parse"),
    "reopened long attribute": (lambda: f"<p><u title={'a' * 10**5}>" + "<p>a" * 3500, "to parse"),
    "lists that nest": (lambda: "<dt><li>" * 60_000, "to parse"),
    "very many attributes": (lambda: f"<p {numbered('x{} ', 70_000)}>", "attributes"),
    "many attributes": (lambda: f"<p {numbered('x{} ', 1001)}>", "1,001 attributes"),
    "elements": (lambda: "<br>" * 400_000, "too much work.* elements"),
    "elements of XML": (lambda: f'<a backend_node_id="1">{"<i/>" * 10**6}</a>', "too much work"),
    "a long name for many": (
        lambda: f"<p id=a>{'word ' * 10**5}</p>" + "<input aria-labelledby=a>" * 1000,
        "too much work.* names",
    ),
    "rules": (lambda: "<style>" + numbered(".a{}{{display:none}}", 400_000), "too much work.* CSS"),
}


@pytest.mark.parametrize("case", COSTLY)
def test_a_costly_page_is_refused(case):
    page, message = COSTLY[case]
    with pytest.raises(BenchError, match=message):
        step("Go", page())


def test_a_select_of_very_many_options_is_read_and_checked():
    page = f"<select>{numbered('<option>No. {}', 30_000)}</select>"
    record = step("Choose", page, inputs=["No. 29999"], target=1, value="No. 29999")
    assert record.element(1).value == "No. 0"
    with pytest.raises(BenchError, match="no enabled option"):
        step("Choose", page, inputs=["No. 30000"], target=1, value="No. 30000")


def test_a_large_ordinary_page_is_read():
    rows = numbered("<tr><td><font size=2>Order {}<td><a href=#>Open</a><td><input>", 10_000)
    page = f"<style>td a {{display: block}}</style><img src=data:{'a' * 10**7}><table>{rows}"
    assert step("Go", page).element(20_000).within == "Order 9999 Open"


def test_a_page_is_read_where_no_process_can_start(monkeypatch, tmp_path):
    monkeypatch.setattr("sys.executable", str(tmp_path / "absent"))
    assert step("Go", "<br>" * 5000 + "<button>Go").element(1).name == "Go"
