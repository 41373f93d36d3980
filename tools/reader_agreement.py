"""The page reader against Chromium's accessibility tree, on WCI's 50 raw pages, scripts off."""

import sys

from perf.timing import reference_folder, report
from tools.fixtures.mind2web_chromium import agreement, chromium


def main() -> int:
    files = sorted(reference_folder().glob("wci/upstream/demo/scenarios/*/raw.html"))
    with chromium() as tab:
        found = agreement(tab, (file.read_text(encoding="utf-8") for file in files))
        print(f"Chromium {tab.context.browser.version}, {len(files)} pages")
    print(f"Chromium {found.theirs}, reader {found.ours}, both {found.found}, equal {found.same}")
    for kind, count in found.differences.most_common():
        print(f"{count:5} {kind}, such as", next(e[1:] for e in found.examples if e[0] == kind))
    met = [
        report("Chromium's controls listed, %", 100 * found.found / found.theirs, at_least=95),
        report("with the same role and name, %", 100 * found.same / found.found, at_least=95),
        report("listed but not in its tree, %", 100 - 100 * found.found / found.ours, at_most=15),
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
