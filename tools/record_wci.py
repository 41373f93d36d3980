"""Pin WCI's scenarios, and record in Chromium what their scripts change.

    python tools/record_wci.py PATH_TO_UPSTREAM

Run it after changing the commit in nevkit/benchmarks/wci/protocol.json. It rewrites pins.json and
scripted.json.gz beside that file, and needs the `browser` extra.
"""

import argparse
import gzip
import json
from collections.abc import Sequence
from pathlib import Path

from nevkit.benchmarks.wci.browser import Browser
from nevkit.benchmarks.wci.protocol import fixed
from nevkit.benchmarks.wci.recording import SHIPPED
from nevkit.benchmarks.wci.scenario import Scenario
from nevkit.benchmarks.wci.source import read_scenarios
from nevkit.benchmarks.wci.tree import Tree
from nevkit.core import jsontext
from nevkit.pages.html import parse_html
from nevkit.sources.atomic import writing
from nevkit.sources.folders import open_folder

CREDIT = (
    "What the scripts of WCI's pages change on loading, by the SHA-256 of raw.html. Derived from "
    "the scenarios of github.com/amirrezaalasti/webcontextinterface (MIT licence, copyright 2026 "
    "WCI Contributors; also CC BY 4.0, DOI 10.5281/zenodo.20434088)."
)


def record(scenarios: Sequence[Scenario]) -> bytes:
    with Browser() as browser:
        pages = {
            s.page_digest: browser.record(s.raw, Tree(parse_html(s.raw)), s.location).stored()
            for s in scenarios
        }
    content = {"credit": CREDIT, "commit": fixed()["commit"], "pages": pages}
    return gzip.compress(jsontext.dumps(content).encode(), mtime=0)


def pins(scenarios: Sequence[Scenario]) -> bytes:
    content = {"commit": fixed()["commit"], "scenarios": {s.id: s.digest for s in scenarios}}
    return json.dumps(content, indent=2).encode() + b"\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("source", help="a clone or zip of upstream at the pinned commit")
    parser.add_argument("--out", type=Path, default=SHIPPED.parent, help="the folder to write to")
    arguments = parser.parse_args()
    scenarios = read_scenarios(open_folder(arguments.source))
    for name, content in ((SHIPPED.name, record(scenarios)), ("pins.json", pins(scenarios))):
        with writing(arguments.out / name) as stream:
            stream.write(content)
        print(f"{arguments.out / name}: {len(scenarios)} scenarios, {len(content):,} bytes")


if __name__ == "__main__":
    main()
