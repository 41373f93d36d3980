"""`generate` against reading the same pages, and its memory on ten times the pages.

The pages are WCI's 50, and smaller made-up ones, on which the reader has less to do.
"""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import nev_bench
from nevkit.pages.given import page_of
from nevkit.pages.view import PageView
from perf.timing import NEV_BENCH, best_times, peak_mib, reference_folder, report
from tools.fixtures.saved_sites import saved_sites

SITES, FEW, MANY = 10, 30, 300


def ratio(pages: Path) -> float:
    def read() -> None:
        for path in pages.rglob("*.html"):
            PageView.of(page_of(path))

    reading, making = best_times(read, lambda: nev_bench.generate(pages, f"{pages}-steps"))
    return making / reading


def peak(pages: Path) -> float:
    return peak_mib([*NEV_BENCH, "generate", pages, "--out", f"{pages}-steps"])


def main() -> bool:
    with TemporaryDirectory() as folder:
        for path in reference_folder().glob("wci/upstream/demo/scenarios/*/raw.html"):
            (site := Path(folder, "wci", path.parent.name)).mkdir(parents=True)
            shutil.copy(path, site)
        few, many = (saved_sites(Path(folder, str(n)), SITES, n) for n in (FEW, MANY))
        low, high = peak(few), peak(many)
        print(f"MiB: {low:.1f} for {SITES * FEW:,} pages, {high:.1f} for {SITES * MANY:,}")
        met = [
            report("generate / reading, WCI's pages", ratio(Path(folder, "wci")), at_most=3),
            report("generate / reading, small pages", ratio(few), at_most=3),
            report("memory on ten times the pages", high / low, at_most=1.1),
        ]
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
