"""References as format 1 stored them, which every later release must still judge."""

from pathlib import Path

from nevkit.core.row import read_reference
from tests.support.scoring import judge_values
from tests.support.wci import TASK, plan


def test_stored_references_are_judged_with_their_recording():
    lines = Path(__file__).with_name("references-format-1.jsonl").read_text("utf-8").splitlines()
    page, nodes = map(read_reference, lines)
    # The page's script puts a hidden button before the target.
    replies = [plan("1"), plan("0"), plan("button"), plan("button:visible"), "buy-north-apples"]
    verdicts = judge_values(TASK, [page] * 4 + [nodes], replies, {})
    assert [verdict.passed for verdict in verdicts] == [True, False, False, True, True]
