"""The reader against an independent judge: Chromium's accessibility tree, with scripts off."""

import pytest

from tools.fixtures.mind2web import made_up_pages
from tools.fixtures.mind2web_chromium import agreement, chromium

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def tab():
    with chromium() as tab:
        yield tab


def test_wcis_raw_pages(tab, reference):
    files = sorted(reference.glob("wci/upstream/demo/scenarios/*/raw.html"))
    assert len(files) == 50
    found = agreement(tab, (file.read_text(encoding="utf-8") for file in files))
    assert found.found >= 0.95 * found.theirs > 0
    assert found.same >= 0.95 * found.found
    assert found.ours - found.found <= 0.15 * found.ours


def test_made_up_pages(tab):
    found = agreement(tab, made_up_pages(3))
    assert found.examples == []
    assert found.same > 90


def test_the_judge_sees_a_difference(tab):
    page = "<style>button {text-transform: uppercase}</style><button>it</button><p onclick=f()>Go"
    differences = agreement(tab, [page]).differences
    assert differences == {"name: letter case": 1, "not in Chromium's tree: generic": 1}
