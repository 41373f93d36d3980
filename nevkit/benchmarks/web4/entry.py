"""Writing upstream's submission file and its leaderboard entry."""

import gzip
import json
import math
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from nevkit.benchmarks.web4.challenge import Condition, declared_conditions, measured_conditions
from nevkit.benchmarks.web4.judging import RULES_ENGINE, PageVerdict, judge_items, page_verdicts
from nevkit.benchmarks.web4.meta import FACTS, strict_json
from nevkit.benchmarks.web4.repeats import read_repeats
from nevkit.benchmarks.web4.score_object import score_object, usage_lines
from nevkit.benchmarks.web4.source import SPLITS
from nevkit.benchmarks.web4.submission import USAGE, is_submission, read_submission
from nevkit.benchmarks.web4.summary import by_site, has_bar, is_whole, summarise_items
from nevkit.benchmarks.web4.warnings import warnings_of
from nevkit.core import jsontext
from nevkit.core.errors import BenchError, quoted, some
from nevkit.core.options import Options
from nevkit.core.prediction import Prediction, Run
from nevkit.core.task import Figures, Scored
from nevkit.core.views import Part, Table, Text
from nevkit.render.numbers import number, percent
from nevkit.render.shown import ShownDict
from nevkit.sources.atomic import check_replaceable, writing
from nevkit.sources.jsonfiles import read_json
from nevkit.sources.text import read_head
from nevkit.systemone.answers import MalformedError, repeats_of

_UNDECLARED = {
    "openWeights": False,
    "weightsGB": None,
    "offline": False,
    "trainingData": "undeclared",
}
_STATES = {True: "met", False: "unmet", None: "undeclared"}
_SHOWN = ("decision_accuracy", "raw_accuracy", "engine_share", "engine_only_decision_accuracy")


def _parts(values: Mapping[str, Any], conditions: Sequence[Condition]) -> list[Part]:
    lines = [(c.name, _found(c.found), _STATES[c.met]) for c in conditions]
    return [
        Table("Written", (), [(name, values[name]) for name in ("entry", "submission")]),
        Table(f"Test split ({values['data']} data)", (), [(n, percent(values[n])) for n in _SHOWN]),
        Table("Challenge", ("condition", "this entry", "state"), lines),
        Text("", _conclusion(values)),
    ]


def _conclusion(values: Mapping[str, Any]) -> str:
    share = f"The engine made {percent(values['engine_share'])} of the labelled decisions."
    if values["meets_challenge"] is None:
        return f"The challenge is set on the published data, not on {values['data']} data. {share}"
    if values["challenge_through_rules"]:
        return f"It meets the challenge only through the rules, not on its own answers. {share}"
    return f"It {'meets' if values['meets_challenge'] else 'does not meet'} the challenge. {share}"


def write_entry(result: Scored, out: Path, facts: Options) -> ShownDict:
    """`facts` are named as in `FACTS`. They win over what the predictions say of themselves."""
    verdicts = page_verdicts(result.verdicts)
    _check_whole(result, verdicts)
    warnings: list[str] = []
    declared = _declared(result, facts, warnings)
    id = _entry_id(declared["engineVersion"])
    relative = f"submissions/{id}.jsonl.gz"
    entry_path, submission_path = out / f"{id}.json", out / relative
    check_replaceable(entry_path, _is_entry, "a web4 leaderboard entry")
    check_replaceable(submission_path, _is_submission, "a web4 submission")

    now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    item = verdicts[0].item
    meta = declared | {name: value for name, value in _UNDECLARED.items() if name not in declared}
    meta |= {"dataset": item.reference["version"], "repeats": item.repeats, "createdAt": now}
    text = "".join(f"{jsontext.dumps(line)}\n" for line in _lines(result, verdicts, meta))
    packed = gzip.compress(text.encode(), mtime=0)

    run, rescored = _rescored(packed, result)
    entry = {"id": id, "published": True, "measuredAt": now}
    entry |= {"score": score_object(rescored, meta, run.predictions), "submission": relative}
    with writing(entry_path) as entry_file:
        entry_file.write(f"{json.dumps(entry, indent=2)}\n".encode())
        entry_file.flush()
        with writing(submission_path) as submission_file:
            submission_file.write(packed)

    told = result.figures["warnings"]
    warnings += [warning for warning in warnings_of(rescored, meta) if warning not in told]
    test = [verdict for verdict in rescored if verdict.item.reference["split"] == "test"]
    figures = summarise_items(test, meta)
    kept = (*_SHOWN, "invariant_pass_rate", "meets_challenge", "challenge_through_rules")
    conditions = declared_conditions(declared)
    conditions += measured_conditions(figures) if has_bar(test) else []
    values: Figures = {"entry": str(entry_path), "submission": str(submission_path)}
    values |= {"data": item.reference["data"], **{name: figures[name] for name in kept}}
    values["conditions"] = {condition.name: _STATES[condition.met] for condition in conditions}
    return ShownDict(values, _parts(values, conditions), warnings)


def _check_whole(result: Scored, verdicts: Sequence[PageVerdict]) -> None:
    location = result.run.location
    for split in SPLITS:
        its = [verdict for verdict in verdicts if verdict.item.reference["split"] == split]
        if not any(verdict.answered for verdict in its):
            raise BenchError(
                f"{location} has no answers for the {split} split. An entry needs dev and test: "
                "run both, as `nev-bench run web4` does without --split."
            )
        if not is_whole(its):
            sites = {site: len(found) for site, found in by_site(its).items()}
            counts = (f"{sites.get(site, 0)} of {site}" for site in its[0].item.reference["sites"])
            raise BenchError(
                f"{location} covers only some items of the {split} split ({', '.join(counts)}). An "
                "entry needs them all: run it without --sample and --ids."
            )
    stated = (result.options.get("meta") or {}).get("repeats", 0)
    repeats = max(verdicts[0].item.repeats, int(stated))
    lacking = [
        f"{verdict.id}, repeat {repeat}"
        for verdict, prediction in zip(verdicts, result.predictions, strict=True)
        for repeat in range(repeats)
        if _lacks(prediction, repeat)
    ]
    if lacking:
        raise BenchError(
            f"{location} has no prediction for {some(lacking)}. An entry needs all {repeats} "
            "repeat(s) of every item: finish the run, or give {} where there is no answer."
        )


def _lacks(prediction: Prediction, repeat: int) -> bool:
    """Where it was asked, and the engine refused or failed, that is its answer."""
    if any(details.error is not None for details in prediction.details[repeat : repeat + 1]):
        return False
    repeats = [answers for _, answers in repeats_of(prediction.value, ())]
    return repeat >= len(repeats) or repeats[repeat] is None


def _declared(result: Scored, facts: Options, warnings: list[str]) -> dict[str, Any]:
    own = dict(result.options["meta"] or {})
    given = {theirs: facts[fact.name] for theirs, fact in FACTS.items() if fact.name in facts}
    if "engine" in given and given["engine"] != own.get("engine"):
        own.pop("engineVersion", None)
        if own.get("engine") == RULES_ENGINE:
            name = quoted(given["engine"])
            warnings.append(f"These are the rules' answers, entered under the name {name}.")
    declared = {name: value for name, value in (own | given).items() if value is not None}
    if "engine" not in declared:
        raise BenchError("The entry has no name. Give it one with name= (--name).")
    declared.setdefault("engineVersion", declared["engine"])
    for theirs, fact in FACTS.items():
        if theirs in declared and not _is(declared[theirs], fact.value_type):
            wanted = {str: "some text", bool: "True or False", float: "a size in GB, from 0"}
            raise BenchError(
                f"{fact.name} is {quoted(declared[theirs])}. Give {wanted[fact.value_type]}."
            )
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
    result: Scored, verdicts: Sequence[PageVerdict], meta: Mapping[str, Any]
) -> Iterator[dict[str, Any]]:
    yield {"meta": meta}
    repeats = read_repeats(result.references, [its.value for its in result.predictions])
    rows = zip(verdicts, result.predictions, repeats, strict=True)
    for verdict, prediction, given in sorted(rows, key=lambda row: row[0].id):
        usage, asked = usage_lines(prediction, verdict), verdict.item.reference["questions"]
        for repeat in range(meta["repeats"]):
            answers = given[repeat] if repeat < len(given) else {}
            if isinstance(answers, MalformedError):
                answers = dict.fromkeys(asked, str(answers))
            kept = {name: answers[name] for name in asked if answers.get(name) is not None}
            used = usage[repeat] if repeat < len(usage) else {}
            yield {"item": verdict.id, "repeat": repeat, "answers": strict_json(kept)} | {
                theirs: used[ours] for theirs, ours in USAGE.items() if ours in used
            }


def _rescored(packed: bytes, result: Scored) -> tuple[Run, list[PageVerdict]]:
    """The entry's score is that of the very bytes that are handed in."""
    references = result.references
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "submission.jsonl.gz")
        path.write_bytes(packed)
        run = read_submission(path, {reference["id"]: reference for reference in references})
    predictions = [run.predictions[reference["id"]].value for reference in references]
    return run, judge_items(references, predictions, run.options["meta"])


def _is_entry(path: Path) -> bool:
    entry = read_json(path, str(path))
    return isinstance(entry, dict) and entry.keys() >= {"id", "score", "submission"}


def _is_submission(path: Path) -> bool:
    return is_submission(read_head(path)[:2])


def _found(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else number(value)
