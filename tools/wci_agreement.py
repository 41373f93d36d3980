"""WCI's judge against Chromium's, on every archived reply and every reference selector."""

import gzip
import json
import sys
from collections import Counter

from nevkit.benchmarks.wci.benchmark import BENCHMARK
from nevkit.benchmarks.wci.browser import Browser, LivePage
from nevkit.benchmarks.wci.page import judged_page
from nevkit.benchmarks.wci.protocol import row_id
from nevkit.benchmarks.wci.selectors import InvalidSelectorError, UnsupportedError
from nevkit.benchmarks.wci.source import open_suite
from nevkit.core.options import DataOptions
from perf.timing import reference_folder
from tests.support.scoring import judge_values


def read(path):
    with gzip.open(path) as lines:
        return [json.loads(line) for line in lines]


def matches(page, selector):
    try:
        return page.select(selector)
    except InvalidSelectorError:
        return []


def compare_selectors(where, cases) -> Counter:
    tally = Counter()
    with Browser() as browser:
        for scenario in open_suite(where).scenarios:
            page = judged_page(scenario)
            truth = page.selectors, page.parsed_target
            live = LivePage(browser, scenario.raw, page.parsed, *truth, scenario.place)
            tally["pages that differ from their record"] += live.recording != page.recording
            for selector in (c["selector"] for c in cases if c["scenario"] == scenario.id):
                try:
                    same = matches(page, selector) == matches(live, selector)
                    tally["selectors that agree" if same else "selectors that differ"] += 1
                except UnsupportedError:
                    tally["selectors that need a browser"] += 1
    return tally


def compare_verdicts(where, cases) -> Counter:
    task = BENCHMARK.task("all")
    rows = {row.id: row for row in task.open(where).rows("test")}
    references = [rows[row_id(case["task_id"], case["approach"])].reference for case in cases]
    replies = [case["response"] for case in cases]
    without, within = (
        judge_values(task, references, replies, {"browser": b}) for b in (False, True)
    )
    return Counter(
        "verdicts that agree" if ours.counts == real.counts else "verdicts that differ"
        for ours, real in zip(without, within, strict=True)
    )


def main() -> int:
    folder = reference_folder() / "wci"
    where = DataOptions(data_dir=str(folder / "upstream"))
    tally = compare_selectors(where, read(folder / "expected/selectors.jsonl.gz"))
    tally.update(compare_verdicts(where, read(folder / "expected/verdicts.jsonl.gz")))
    for what, count in tally.items():
        print(f"{what}: {count:,}")
    return 1 if any(count for what, count in tally.items() if "differ" in what) else 0


if __name__ == "__main__":
    sys.exit(main())
