"""Judging WCI's archived replies, against one running Chromium that opens a page for each."""

import gzip
import json
import os
import shutil
import sys
import time
from contextlib import suppress

from playwright.sync_api import Error, sync_playwright

from nevkit.benchmarks.wci.benchmark import BENCHMARK
from nevkit.benchmarks.wci.protocol import BASELINE_APPROACHES, row_id
from nevkit.core.options import DataOptions
from nevkit.core.prediction import Prediction
from nevkit.scoring.judging import resolve_options
from perf.timing import NEV_BENCH, best_times, peak_mib, reference_folder, report

SAMPLE = 25


def seconds_a_page(scenarios, cases) -> float:
    """Only loading and one query are timed: no reading of the reply, no ground truth."""
    program = os.environ.get("NEV_BENCH_CHROMIUM") or shutil.which("chromium")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program)
        context = chromium.new_context(offline=True)
        context.route("**/*", lambda route: route.abort())
        context.new_page().close()
        start = time.perf_counter()
        for case in cases:
            page = context.new_page()
            html = (scenarios / case["scenario"] / "raw.html").read_text(encoding="utf-8")
            page.set_content(html, wait_until="domcontentloaded")
            with suppress(Error):
                page.locator(case["parsed_final_action"] or "body").count()
            page.close()
        return (time.perf_counter() - start) / len(cases)


def main() -> int:
    folder = reference_folder() / "wci"
    data = folder / "upstream"
    with gzip.open(folder / "expected/verdicts.jsonl.gz") as lines:
        cases = [json.loads(line) for line in lines]
    task = BENCHMARK.task("all")
    rows = {row.id: row for row in task.open(DataOptions(data_dir=str(data))).rows("test")}
    references = [rows[row_id(case["task_id"], case["approach"])].reference for case in cases]
    replies = [Prediction(case["response"]) for case in cases]
    options = resolve_options(task, references, {})
    (ours,) = best_times(lambda: task.judge(references, replies, options))

    on_pages = [case for case in cases if case["approach"] in BASELINE_APPROACHES]
    sample = on_pages[:: len(on_pages) // SAMPLE + 1]
    each = seconds_a_page(data / "demo/scenarios", sample)
    print(
        f"{len(cases):,} replies: {ours:.2f} s here; in Chromium {each:.3f} s for each of "
        f"{len(on_pages)} baseline replies ({len(sample)} timed)"
    )
    fast = report("times as fast as Chromium", each * len(on_pages) / ours, at_least=100)
    score = [*NEV_BENCH, "score", "wci", data / "demo/public/eval-multistep-report-gpt5.json"]
    lean = report("peak memory in MiB", peak_mib([*score, "--data", data]), at_most=200)
    return 0 if fast and lean else 1


if __name__ == "__main__":
    sys.exit(main())
