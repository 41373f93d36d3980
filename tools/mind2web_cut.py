"""The cut to 120 elements does not give the target away: 2,000 steps made of WCI's raw pages."""

import sys
from unittest import mock

from perf.timing import reference_folder
from tools.fixtures.mind2web import to_dialect
from tools.fixtures.mind2web_cut import KEPT, check_cut, drawn_rows, window

STEPS = 2000
ALPHA = 0.001


def passes(title: str, trees: list) -> bool:
    found, hits = check_cut(drawn_rows(trees, STEPS))
    print(f"{title}, {STEPS:,} steps; chance is {STEPS / KEPT:.1f} hits")
    for name, p in found.items():
        print(f"  {name}: p = {p:.3g}" + (f", {hits[name]} hits" if name in hits else ""))
    return min(found.values()) > ALPHA


def main() -> int:
    files = sorted(reference_folder().glob("wci/upstream/demo/scenarios/*/raw.html"))
    trees = [to_dialect(file.read_text(encoding="utf-8")) for file in files]
    ours = passes("The seeded sample", trees)
    with mock.patch("nevkit.pages.cut.cut", window):
        centred = passes("A window centred on the target", trees)
    print("ok" if ours and not centred else "MISSED")
    return 0 if ours and not centred else 1


if __name__ == "__main__":
    sys.exit(main())
