"""A leaderboard as a table, Markdown, CSV and JSON. Whatever a name holds stays text."""

import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import html
from markdown_it import MarkdownIt

from nevkit.core.errors import printable
from nevkit.core.views import Table, Text
from nevkit.hf.api import leaderboard
from nevkit.render import csv as as_csv
from nevkit.render import markdown
from tests.support.benchmarks import rows_of, scored

NAMES = [
    "<img src=x onerror=alert(1)>",
    "a | b \\| c\\",
    "[link](https://a.test) ![i](x) <https://a.test>",
    "*a* _b_ `c` ~~d~~ $e$ &amp;",
    '=HYPERLINK("x")',
    "-1+2",
    " \t@SUM(1)",
    'a;=1,"b"\r\n+2',
    "\x1b[2J\u202e",
]
MARKUP = st.text("ab1 \n\t\\`*_{}[]()<>#+-.!|&~$@:=;/\"'", min_size=1, max_size=16)


def as_text(text):
    return printable(" ".join(text.split()))


def parsed(text):
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    return html.fragment_fromstring(parser.render(text), create_parent="div")


@pytest.fixture(scope="module")
def hostile():
    result = scored(rows_of("nev"), "first")
    return leaderboard("nev", dict.fromkeys(NAMES, result))


@pytest.mark.parametrize("benchmark", ["nev", "web4", "wci"])
def test_every_format_has_the_same_rows(cli, benchmark):
    def written(format):
        status, out, err = cli("leaderboard", benchmark, "--format", format)
        assert (status, err) == (0, "")
        return out

    board = leaderboard(benchmark)
    rate, rows = board["ranked_by"][0], json.loads(written("json"))["rows"]
    lines = list(csv.DictReader(io.StringIO(written("csv"))))
    assert [(line["name"], float(line[rate]), float(line[f"{rate}_ci_low"])) for line in lines] == [
        (row["name"], row[rate], row[f"{rate}_ci"][0]) for row in rows
    ]
    assert list(board.to_pandas().columns) == list(lines[0])
    cells = [[cell.text or "" for cell in row] for row in parsed(written("markdown")).iter("tr")]
    printed = [line.split() for line in written("table").splitlines()]
    assert len(cells) == 1 + len(rows) + len(board["blind_baselines"])
    assert all(" ".join(line).split() in printed for line in cells)


def test_web4_s_decision_accuracy_never_stands_alone():
    assert {"decision_accuracy", "raw_accuracy", "engine_share"} < set(
        str(leaderboard("web4")).split()
    )


def test_names_stay_text_in_markdown(hostile):
    *names, blind = [row[1] for row in parsed(hostile.to_markdown()).iter("tr")][-len(NAMES) - 1 :]
    assert blind.text.endswith("(blind baseline)")
    assert [(cell.text, len(cell)) for cell in names] == [(as_text(name), 0) for name in NAMES]


def test_names_stay_text_in_a_notebook_a_terminal_and_json(hostile):
    tags = {element.tag for element in html.fromstring(hostile._repr_html_()).iter()}
    assert tags <= {"div", "p", "b", "pre", "table", "thead", "tbody", "tr", "th", "td"}
    assert all(line.isprintable() for line in str(hostile).split("\n"))
    assert [row["name"] for row in json.loads(hostile.to_json())["rows"][3:]] == NAMES


@pytest.mark.parametrize("separator", ",;")
def test_no_name_is_a_formula_in_a_spreadsheet(hostile, separator):
    lines = list(csv.reader(io.StringIO(hostile.to_csv()), delimiter=separator))
    assert len(lines) == 1 + 3 + len(NAMES)
    assert not [
        cell for line in lines for cell in line if cell.lstrip(' "').startswith(tuple("=+-@"))
    ]


def test_numbers_stay_numbers_in_csv():
    assert as_csv.render([[-0.5, 3, None, True, "-0.5"]]) == "-0.5,3,,true,'-0.5\n"


@given(MARKUP)
def test_any_text_survives_markdown(text):
    wanted = as_text(text)
    page = parsed(markdown.render([Table("", ("a", "b"), [(text, "end")])]))
    assert [(cell.text or "", len(cell)) for cell in page.iter("td")] == [(wanted, 0), ("end", 0)]
    page = parsed(markdown.render([Text(text, text), Text("", "end")]))
    assert {element.tag for element in page.iterdescendants()} <= {"p", "strong"}
    assert as_text(" ".join(page.itertext())) == as_text(f"{text} {text} end")
