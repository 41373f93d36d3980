"""The `systemone` config: each scenario's goal on its raw page, as a nev-bench record.

This view is ours. Upstream has no figures for it, and every step in it is a click.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any

from nevkit.core.errors import BenchError, say
from nevkit.core.options import DataOptions, Options
from nevkit.core.row import Origin, Reference, Row
from nevkit.core.task import Source
from nevkit.core.verdict import Verdict
from nevkit.systemone.labelled import Labelled, read_record
from nevkit.systemone.records import STEP_COLUMNS, record_row
from nevkit.systemone.steps import STEP_INFO, StepTask
from nevkit.systemone.survey import Survey

if TYPE_CHECKING:
    from nevkit.benchmarks.wci.scenario import Scenario

COLUMNS: Mapping[str, type] = {"scenario": str, **STEP_COLUMNS, "difficulty": str, "tier": str}


class SystemOneTask(StepTask):
    benchmark = "wci-bench"
    config = "systemone"
    description = (
        "WCI's goals as System One questions on the raw pages. This view is ours, has no "
        "published figures, and is all clicks."
    )
    info = replace(STEP_INFO, breakdowns=["difficulty"])

    def splits(self, options: DataOptions) -> tuple[str, ...]:
        return ("test",)

    def open(self, options: DataOptions) -> Source:
        from nevkit.benchmarks.wci.source import open_suite

        suite = open_suite(options)

        @cache
        def read() -> tuple[list[Labelled], dict[str, str]]:
            records, skipped = _records(suite.scenarios)
            if not records:
                raise BenchError(f"{_left_out(skipped)} No row is left; choose another config.")
            if skipped:
                say(f"{self.config}: {len(records):,} rows. {_left_out(skipped)}")
            return records, skipped

        def rows(split: str) -> Iterator[Row]:
            records, skipped = read()
            source = Survey.of(records).source
            origin = Origin(self.benchmark, self.config, split, source, suite.data, len(records))
            for record in records:
                row = record_row(record, origin, record.meta["id"], COLUMNS)
                row.reference["skipped_scenarios"] = skipped
                yield row

        return Source(suite.fingerprint, COLUMNS, rows, warnings=suite.warnings)

    def warnings(
        self, references: Sequence[Reference], verdicts: Sequence[Verdict], options: Options
    ) -> Iterable[str]:
        yield from super().warnings(references, verdicts, options)
        if skipped := references[0].get("skipped_scenarios"):
            yield _left_out(skipped)


def _records(scenarios: Sequence["Scenario"]) -> tuple[list[Labelled], dict[str, str]]:
    records, skipped = [], {}
    for scenario in scenarios:
        found = _record(scenario)
        if isinstance(found, str):
            skipped[scenario.id] = found
        else:
            records.append(read_record(found, scenario.location))
    return records, skipped


def _record(scenario: "Scenario") -> dict[str, Any] | str:
    """The labelled record, or why its target cannot be listed."""
    from nevkit.benchmarks.wci.page import judged_page
    from nevkit.pages.cut import cut_page
    from nevkit.pages.dialects import Html
    from nevkit.pages.reader import read_state
    from nevkit.pages.targets import find_target
    from nevkit.pages.wording import labelled_questions

    judged = judged_page(scenario)
    if judged.parsed_target is None:
        return "not in the raw page"
    page, node = Html(judged.parsed.elements[0]), judged.parsed.elements[judged.parsed_target]
    if node in page.hidden:
        return "hidden"
    if node.get("disabled") is not None:
        return "disabled"
    if (target := find_target(page, [node])) is None:
        return "not interactive"
    elements, targets = cut_page(page, [target], scenario.id)
    return {
        "state": read_state(page, elements, untitled=scenario.title),
        "questions": labelled_questions(scenario.plain_goal, elements, targets),
        "_meta": {
            "id": f"{scenario.id}.systemone",
            "source": "wci",
            "website": scenario.id,
            "scenario": scenario.id,
            "difficulty": scenario.difficulty,
            "tier": scenario.tier,
        },
    }


def _left_out(skipped: Mapping[str, str]) -> str:
    which = ", ".join(f"{id} ({reason})" for id, reason in skipped.items())
    return f"Left out, as their target cannot be listed, are {len(skipped):,} pages: {which}."
