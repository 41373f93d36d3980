"""From WebChain's metadata to the steps that are worth fetching a page for."""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from nevkit.benchmarks.nev.webchain.files import Files
from nevkit.benchmarks.nev.webchain.sites import host_of, site_of
from nevkit.core import jsontext
from nevkit.core.errors import BenchError, quoted, some
from nevkit.pages import wording
from nevkit.pages.names import tidy
from nevkit.sources.text import read_text, unreadable
from nevkit.systemone.records import part_of

FIELD_CLICK = "click on a field"
_OPERATIONS = {"click": "CLICK", "type": "FILL", "select": "SELECT"}
_ROLES = {"FILL": "textbox", "SELECT": "combobox"}
_TRACES = dict.fromkeys(("uid", "primary_host", "query"), str)
_ACTIONS = {"source_step_index": int, "included_in_sft": bool} | dict.fromkeys(
    ("trace_uid", "action_type", "html_dom_url", "selector", "href", "value", "input_text"), str
)
_ACTIONS["attributes"] = str
_UNEXPECTED = "This converter expects another layout: check the file, or report it."


@dataclass(slots=True)
class Step:
    trace: str
    number: int
    operation: str | None
    page: str
    selector: str
    url: str
    line: str | None
    """How later steps remember it. It gives this step's own answer away."""
    skipped: str | None
    goal: str = ""
    website: str = ""
    history: tuple[str, ...] = ()
    next_field: str = ""
    """The selector of the next step, if that types or selects."""

    @property
    def id(self) -> str:
        return f"{self.trace}/{self.number}"


def read_steps(files: Files, heldout: Set[str]) -> tuple[list[Step], Counter[str], str]:
    """The steps to try, how many others there are by reason, and a digest of the metadata."""
    tests = _test_traces(*files.metadata("test_traces"))
    traces = {row["uid"]: row for row in _rows(*files.metadata("traces"), _TRACES)}
    by_trace, source = defaultdict(list), jsontext.digest(repr((sorted(tests), traces)))
    for row in _rows(*files.metadata("actions"), _ACTIONS):
        by_trace[row["trace_uid"]].append(_step(row))
        source = jsontext.digest(source, repr(row))
    kept, skipped = [], Counter[str]()
    for uid, steps in by_trace.items():
        trace = traces.get(uid, {})
        addresses = [trace.get("primary_host"), *(step.url for step in steps)]
        website = next(filter(None, map(host_of, addresses)), "")
        goal = re.sub(r"(?i)^\W*task\s*\d+\s*[:\uff1a]", "", trace.get("query") or "").strip()
        goal = re.sub(r'^["“]([^"“”]*)["”]$', r"\1", goal).strip()
        faults = {
            "test trace": uid in tests,
            # The whole trace goes, since its goal and its history tell of that site.
            "held-out site": not heldout.isdisjoint(map(site_of, addresses)),
            "no goal": not goal,
            "no site": not website,
            "missing or repeated index": len({s.number for s in steps} - {None}) < len(steps),
        }
        if why := next(filter(faults.get, faults), None):
            skipped[why] += len(steps)
            continue
        for step in _with_history(sorted(steps, key=lambda step: step.number)):
            step.goal, step.website = goal, website
            if step.skipped:
                skipped[step.skipped] += 1
            else:
                kept.append(step)
    return kept, skipped, source


def _with_history(steps: list[Step]) -> Iterator[Step]:
    history: tuple[str, ...] = ()
    for step, after in zip(steps, [*steps[1:], None], strict=True):
        step.history = history
        if after and after.operation in _ROLES:
            step.next_field = after.selector
        field = re.sub(r"\s*>\s*option\b[^>]*$", "", step.next_field)
        if step.operation == "CLICK" and field and field == step.selector:
            # In the history, it would name the next step's target.
            step.skipped = FIELD_CLICK
        elif step.line:
            history = (*history, step.line)[-wording.MAX_RECENT_ACTIONS :]
        yield step


def _step(row: Mapping[str, Any]) -> Step:
    operation = _OPERATIONS.get(row["action_type"])
    page, selector, url = (row[name] or "" for name in ("html_dom_url", "selector", "href"))
    texts = (text for text in (row["input_text"], row["value"]) if text != "no input text")
    value = tidy(next(filter(None, texts), "")) if operation in _ROLES else None
    faults = {
        "other action": not operation,
        "left out by the authors": row["included_in_sft"] is False,
        "nothing typed": operation == "FILL" and not value,
        "no page": not page,
        "no selector": not selector,
    }
    line = operation and wording.action_line(operation, *_role_and_name(row, operation), value)
    why = next(filter(faults.get, faults), None)
    return Step(
        row["trace_uid"], row["source_step_index"], operation, page, selector, url, line, why
    )


def _role_and_name(row: Mapping[str, Any], operation: str) -> tuple[str, str]:
    """From the metadata, so that a step needs no page but its own."""
    try:
        data = part_of(jsontext.loads(row["attributes"] or "{}"), "data")
    except ValueError:
        data = None
    tag = str(part_of(data, "node", "name") or part_of(data, "node.name") or "generic").lower()
    role = _ROLES.get(operation) or part_of(data, "role") or {"a": "link"}.get(tag, tag)
    names = [part_of(data, key) for key in ("aria-label", "placeholder", "title", "name")]
    names.insert(1, row["value"] if operation == "CLICK" else None)
    return tidy(str(role)), tidy(str(next(filter(None, names), "")))


def _test_traces(path: Path, location: str) -> set[str]:
    rows = csv.DictReader(read_text(path, location).splitlines(), delimiter="\t")
    if not (found := {(row.get("trace_uid") or "").strip() for row in rows} - {""}):
        raise BenchError(f"{location}: it lists no `trace_uid` to leave out. {_UNEXPECTED}")
    return found


def _rows(path: Path, location: str, columns: Mapping[str, type]) -> Iterator[dict[str, Any]]:
    try:
        with path.open("rb") as stream:
            names = (file := pq.ParquetFile(stream)).schema_arrow.names
            if missing := [name for name in columns if name not in names]:
                has = f"it has no column {some(missing)}, only {some(names, 40)}"
                raise BenchError(f"{location}: {has}. {_UNEXPECTED}")
            for batch in file.iter_batches(1024, columns=list(columns), use_threads=False):
                for row in batch.to_pylist():
                    for name, kind in columns.items():
                        if row[name] is not None and type(row[name]) is not kind:
                            has = f"`{name}` holds {quoted(row[name])}, not {kind.__name__}"
                            raise BenchError(f"{location}: the column {has}. {_UNEXPECTED}")
                    yield row
    except pa.ArrowException:
        raise BenchError(f"{location}: not a Parquet file, or a damaged one.") from None
    except OSError as error:
        raise unreadable(location, error) from None
