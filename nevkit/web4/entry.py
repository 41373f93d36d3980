"""Writing upstream's submission file and its leaderboard entry."""

import gzip
import json
import math
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any

from nevkit import jsontext
from nevkit.errors import BenchError, quoted, some, warn
from nevkit.render.numbers import number, percent
from nevkit.render.shown import ShownDict
from nevkit.runs import Run
from nevkit.scoring.result import Result
from nevkit.sources.atomic import check_replaceable, writing
from nevkit.sources.jsonfiles import read_json
from nevkit.sources.text import read_lines
from nevkit.systemone.answers import MalformedError, decoded
from nevkit.task import Figures
from nevkit.views import Part, Table, Text
from nevkit.web4.cautions import cautions_of
from nevkit.web4.challenge import Condition, declared_conditions, measured_conditions
from nevkit.web4.judging import RULES_ENGINE, PageVerdict, judge_items
from nevkit.web4.meta import FACTS, strict_json
from nevkit.web4.repeats import read_repeats
from nevkit.web4.score_object import score_object, usage_lines
from nevkit.web4.source import SPLITS
from nevkit.web4.submission import USAGE, is_submission, read_submission
from nevkit.web4.summary import by_site, has_bar, is_whole, summarise_items
from nevkit.web4.task import page_verdicts

_UNDECLARED = {
    "openWeights": False,
    "weightsGB": None,
    "offline": False,
    "trainingData": "undeclared",
}
_STATES = {True: "met", False: "unmet", None: "undeclared"}
_SHOWN = ("decision_accuracy", "raw_accuracy", "engine_share", "engine_only_decision_accuracy")


class Entry(ShownDict):
    """Where the two files are, the test figures, and how the entry stands to the challenge."""

    def __init__(self, values: Figures, conditions: Sequence[Condition]) -> None:
        super().__init__(values | {"conditions": {c.name: _STATES[c.met] for c in conditions}})
        self._conditions = conditions

    def parts(self) -> Sequence[Part]:
        lines = [(c.name, _found(c.found), _STATES[c.met]) for c in self._conditions]
        return [
            Table("Written", (), [(name, self[name]) for name in ("entry", "submission")]),
            Table(f"Test split ({self['data']} data)", (), [(n, percent(self[n])) for n in _SHOWN]),
            Table("Challenge", ("condition", "this entry", "state"), lines),
            Text("", self._conclusion()),
        ]

    def _conclusion(self) -> str:
        share = f"The engine made {percent(self['engine_share'])} of the labelled decisions."
        if self["meets_challenge"] is None:
            return (
                f"The challenge is set on the published data, not on {self['data']} data. {share}"
            )
        if self["challenge_through_rules"]:
            return f"It meets the challenge only through the rules, not on its own answers. {share}"
        return (
            f"It {'meets' if self['meets_challenge'] else 'does not meet'} the challenge. {share}"
        )


def write_entry(result: Result, out: Path, facts: Mapping[str, Any]) -> Entry:
    """`facts` are named as in `FACTS`. They win over what the predictions say of themselves."""
    verdicts = page_verdicts(result.verdicts)
    _check_whole(result, verdicts)
    declared = _declared(result, facts)
    id = _entry_id(declared["engineVersion"])
    relative = f"submissions/{id}.jsonl.gz"
    entry_path, submission_path = out / f"{id}.json", out / relative
    check_replaceable(entry_path, _is_entry, "a web4 leaderboard entry")
    check_replaceable(submission_path, _is_submission, "a web4 submission")

    now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    sheet = verdicts[0].sheet
    meta = declared | {name: value for name, value in _UNDECLARED.items() if name not in declared}
    meta |= {"dataset": sheet.reference["version"], "repeats": sheet.repeats, "createdAt": now}
    text = "".join(f"{jsontext.dumps(line)}\n" for line in _lines(result, verdicts, meta))
    packed = gzip.compress(text.encode(), mtime=0)

    run, rescored = _rescored(packed, result)
    entry = {"id": id, "published": True, "measuredAt": now}
    entry |= {"score": score_object(rescored, meta, run), "submission": relative}
    with writing(entry_path) as entry_file:
        entry_file.write(f"{json.dumps(entry, indent=2)}\n".encode())
        entry_file.flush()
        with writing(submission_path) as submission_file:
            submission_file.write(packed)

    for caution in cautions_of(rescored, meta):
        if caution not in result.figures["warnings"]:
            warn(caution)
    test = [verdict for verdict in rescored if verdict.sheet.reference["split"] == "test"]
    figures = summarise_items(test, meta)
    kept = (*_SHOWN, "invariant_pass_rate", "meets_challenge", "challenge_through_rules")
    return Entry(
        {"entry": str(entry_path), "submission": str(submission_path)}
        | {"data": sheet.reference["data"], **{name: figures[name] for name in kept}},
        declared_conditions(declared) + (measured_conditions(figures) if has_bar(test) else []),
    )


def _check_whole(result: Result, verdicts: Sequence[PageVerdict]) -> None:
    place = result.run.place if result.run else "The run"
    for split in SPLITS:
        its = [verdict for verdict in verdicts if verdict.sheet.reference["split"] == split]
        if not any(verdict.answered for verdict in its):
            raise BenchError(
                f"{place} has no answers for the {split} split. An entry needs dev and test: "
                "run both, as `nev-bench run web4` does without --split."
            )
        if not is_whole(its):
            sites = {site: len(found) for site, found in by_site(its).items()}
            counts = (f"{sites.get(site, 0)} of {site}" for site in its[0].sheet.reference["sites"])
            raise BenchError(
                f"{place} covers only some items of the {split} split ({', '.join(counts)}). An "
                "entry needs them all: run it without --sample and --ids."
            )
    stated = (result.options.get("meta") or {}).get("repeats", 0)
    repeats = max(verdicts[0].sheet.repeats, int(stated))
    lacking = [
        f"{verdict.id}, repeat {repeat}"
        for verdict, prediction in zip(verdicts, result.predictions, strict=True)
        for repeat in range(repeats)
        if _lacks(prediction, repeat) and not _failed(result.run, verdict.id, repeat)
    ]
    if lacking:
        raise BenchError(
            f"{place} has no prediction for {some(lacking)}. An entry needs all {repeats} "
            "repeat(s) of every item: finish the run, or give {} where there is no answer."
        )


def _lacks(prediction: Any, repeat: int) -> bool:
    try:
        value = decoded(prediction)
        repeats = value if isinstance(value, list | tuple) else [value]
        return repeat >= len(repeats) or decoded(repeats[repeat]) is None
    except MalformedError:
        return False


def _failed(run: Run | None, id: str, repeat: int) -> bool:
    """It was asked, and the engine refused or failed: that is its answer."""
    lines = run.lines.get(id, ()) if run else ()
    return repeat < len(lines) and "error" in lines[repeat]


def _declared(result: Result, facts: Mapping[str, Any]) -> dict[str, Any]:
    own = dict(result.options.get("meta") or {})
    given = {FACTS[name][0]: value for name, value in facts.items() if value is not None}
    if "engine" in given and given["engine"] != own.get("engine"):
        own.pop("engineVersion", None)
        if own.get("engine") == RULES_ENGINE:
            warn(f"These are the rules' answers, entered under the name {quoted(given['engine'])}.")
    declared = {name: value for name, value in (own | given).items() if value is not None}
    if "engine" not in declared:
        raise BenchError("The entry has no name. Give it one with name= (--name).")
    declared.setdefault("engineVersion", declared["engine"])
    for ours, (theirs, type_) in FACTS.items():
        if theirs in declared and not _is(declared[theirs], type_):
            wanted = {str: "some text", bool: "True or False", float: "a size in GB, from 0"}[type_]
            raise BenchError(f"{ours} is {quoted(declared[theirs])}. Give {wanted}.")
    return declared


def _is(value: Any, type_: type) -> bool:
    if type_ is float:
        return isinstance(value, int | float) and type(value) is not bool and 0 <= value < math.inf
    return isinstance(value, type_) and bool(str(value).strip())


def _entry_id(version: str) -> str:
    """It names both files, so it holds nothing that a path would act on."""
    id = re.sub(r"[^a-z0-9._]+", "-", version.lower())[:100].strip("-._")
    if not id:
        raise BenchError(
            f"{quoted(version)} cannot name a file. Give a version= (--version) with ASCII "
            "letters or digits."
        )
    return id


def _lines(
    result: Result, verdicts: Sequence[PageVerdict], meta: Mapping[str, Any]
) -> Iterator[dict[str, Any]]:
    yield {"meta": meta}
    rows = zip(verdicts, read_repeats(result.references, result.predictions), strict=True)
    for verdict, given in sorted(rows, key=lambda row: row[0].id):
        usage, asked = usage_lines(result.run, verdict), verdict.sheet.reference["questions"]
        for repeat in range(meta["repeats"]):
            answers = given[repeat] if repeat < len(given) else {}
            if isinstance(answers, MalformedError):
                answers = dict.fromkeys(asked, str(answers))
            kept = {name: answers[name] for name in asked if answers.get(name) is not None}
            used = usage[repeat] if repeat < len(usage) else {}
            yield {"item": verdict.id, "repeat": repeat, "answers": strict_json(kept)} | {
                theirs: used[ours] for theirs, ours in USAGE.items() if ours in used
            }


def _rescored(packed: bytes, result: Result) -> tuple[Run, list[PageVerdict]]:
    """The entry's score is that of the very bytes that are handed in."""
    references = result.references
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "submission.jsonl.gz")
        path.write_bytes(packed)
        run = read_submission(path, {reference["id"]: reference for reference in references})
    predictions = [run.predictions[reference["id"]] for reference in references]
    return run, judge_items(references, predictions, run.options["meta"])


def _is_entry(path: Path) -> bool:
    entry = read_json(path, str(path))
    return isinstance(entry, dict) and entry.keys() >= {"id", "score", "submission"}


def _is_submission(path: Path) -> bool:
    return is_submission([line for _, line in islice(read_lines(path, str(path)), 2)])


def _found(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else number(value)
