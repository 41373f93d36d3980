import pytest

from tools.live_agreement import on_django


@pytest.mark.browser
def test_the_live_reader_agrees_with_chromium_on_djangos_admin():
    _, found = on_django()
    assert found.theirs > 500
    assert found.same_in_our_format >= 0.99 * found.theirs, found.differences
    assert found.ours <= 1.01 * found.theirs
