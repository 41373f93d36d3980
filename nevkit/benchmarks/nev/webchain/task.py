"""The config `webchain`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from nevkit.benchmarks.nev.mind2web.tally import account
from nevkit.benchmarks.nev.source import REVISION, open_nev
from nevkit.benchmarks.nev.webchain.sites import heldout_sites
from nevkit.core import jsontext
from nevkit.core.errors import BenchError, say
from nevkit.core.options import DataOptions, Option
from nevkit.core.row import Origin, Row
from nevkit.core.task import Source
from nevkit.predictions.selection import check_sample
from nevkit.sources.cache import code_digest
from nevkit.sources.rebuilt import Add, Rebuilt, rebuilt
from nevkit.systemone.labelled import read_record
from nevkit.systemone.records import STEP_COLUMNS, record_row
from nevkit.systemone.steps import STEP_INFO, StepTask

RULE = "webchain-1"
"""Whatever changes a record, in the page reader too, needs a new version."""
WEBCHAIN = Option("webchain", Path, help="a folder or mirror of WebChain, in place of the download")
SAMPLE = Option(
    "webchain_sample",
    int,
    help="convert only this many WebChain steps; by default as many as the sample",
    convert=check_sample,
    recorded=True,
)
_COLUMNS = {**STEP_COLUMNS, "group": str}
_DEMO = "Only the demo's sites are left out of these steps, and not nev-bench's held-out sites."


class WebchainSteps(StepTask):
    benchmark = "nev-bench"
    config = "webchain"
    description = "The steps of WebChain's traces, for training, converted on your machine."
    info = replace(
        STEP_INFO,
        data_options=[WEBCHAIN, SAMPLE, REVISION],
        breakdowns=["website"],
        is_local=True,
        sample_option=SAMPLE.name,
    )

    def splits(self, options: DataOptions) -> tuple[str, ...]:
        return ("train",)

    def is_costly(self, options: DataOptions) -> bool:
        return True

    def open(self, options: DataOptions) -> Source:
        from nevkit.benchmarks.nev.webchain.files import Files

        files = Files(options.values.get(WEBCHAIN.name) or None, options.token)
        if options.demo and files.root is None:
            raise BenchError(f"{self} has no demo data. Leave out --demo (data_dir=DEMO).")
        stamp, sample = files.stamp(), options.values.get(SAMPLE.name)
        heldout = heldout_sites(folder := open_nev(options))
        code = code_digest("pages", "benchmarks/nev/webchain")
        key = jsontext.digest(jsontext.dumps([RULE, code, stamp, sample, sorted(heldout)]))
        data = f"demo+{RULE}" if options.demo else RULE

        def build(add: Add) -> tuple[Sequence[str], Any]:
            from nevkit.benchmarks.nev.webchain.convert import convert_steps

            return convert_steps(files, heldout, sample, RULE, add)

        @cache  # A run goes through the rows several times, and the counts are said once.
        def converted() -> Rebuilt:
            found = rebuilt(key, build)
            counts = account(len(found.offsets), None, found.summary["skipped"])
            rest = f" {n:,} more were not tried." if (n := found.summary["untried"]) else ""
            say(f"{self.config} ({data}): {counts}.{rest}")
            return found

        def rows(split: str) -> Iterator[Row]:
            summary = (found := converted()).summary
            n_rows = len(found.offsets) + summary["untried"]
            origin = Origin(self.benchmark, self.config, split, summary["source"], data, n_rows)
            for id, record in found.records():
                row = record_row(read_record(record, id), origin, id, _COLUMNS)
                row.reference.update({"skipped": summary["skipped"], SAMPLE.name: sample})
                yield row

        return Source(key, _COLUMNS, rows, warnings=[*folder.warnings, *[_DEMO] * options.demo])
