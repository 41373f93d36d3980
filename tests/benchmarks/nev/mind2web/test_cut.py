"""The cut to 120 elements does not give the target away. `benchmarks/` has the full draw."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nevkit.pages.cut import cut
from tools.fixtures.mind2web import made_up_pages, to_dialect
from tools.fixtures.mind2web_cut import check_cut, drawn_rows, window

ALPHA = 0.001


@pytest.fixture(scope="module")
def trees():
    return [to_dialect(page) for page in made_up_pages(12)]


@pytest.mark.slow
def test_the_rank_is_uniform_and_no_blind_guess_beats_chance(trees):
    found, _ = check_cut(drawn_rows(trees, 240, per_page=40))
    assert min(found.values()) > ALPHA, found


@pytest.mark.slow
def test_the_check_fails_for_a_window_centred_on_the_target(trees, monkeypatch):
    monkeypatch.setattr("nevkit.pages.cut.cut", window)
    found, _ = check_cut(drawn_rows(trees, 60, per_page=30))
    assert found["uniform rank"] < ALPHA
    assert found["the middle"] < ALPHA


@given(st.integers(1, 400), st.integers(0, 400), st.text())
def test_the_target_stays_and_the_order_is_kept(size, target, seed):
    kept = cut(range(size), target % size, seed)
    assert target % size in kept
    assert kept == sorted(set(kept))
    assert len(kept) == min(size, 120)
