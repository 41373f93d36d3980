"""Reading upstream's `eval-multistep-report*.json`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nevkit.benchmarks.javascript import length
from nevkit.benchmarks.wci.protocol import APPROACHES, PROTOCOLS, fixed, row_id
from nevkit.benchmarks.wci.scenario import field
from nevkit.benchmarks.wci.verdict import Archived
from nevkit.core import jsontext
from nevkit.core.benchmark import ReferencesOf
from nevkit.core.errors import BenchError, quoted, some
from nevkit.core.prediction import Prediction, Run
from nevkit.sources.jsonfiles import read_json

STORED_LENGTH = 1200
"""Upstream keeps no more of a reply."""
_ALIASES = {"wci-distilled": "wci-grounding"}
_REPORT_KEY = re.compile(r'(?<!\\)"(?:generatedAt|scenarioCount|models|modelOrder)"\s*:')
_OUR_START = re.compile(r'\{\s*"(?:meta|id|prediction)"')


@dataclass(frozen=True)
class ReportedModel:
    id: str
    slug: str


def is_report(head: Sequence[str]) -> bool:
    """By a file's first lines. A predictions line may carry some of a report's keys."""
    if not head[0].startswith("{"):
        return False
    try:
        first = jsontext.loads(head[0])
    except ValueError:
        start = "".join(line[:10_000] for line in head)
        return not _OUR_START.match(start) and bool(_REPORT_KEY.search(start))
    return "id" not in first and not first.keys().isdisjoint({"models", "modelOrder"})


def read_report(path: Path, rows: ReferencesOf) -> list[Run]:
    report = read_json(path, str(path))
    if isinstance(report, dict) and "modelOrder" in report:
        raise BenchError(
            f"{path} holds upstream's summary figures and no replies. Pass an "
            "eval-multistep-report*.json."
        )
    models = field(report, "models", list, str(path))
    if not models:
        raise BenchError(f"{path}: `models` is empty, so there is nothing to score.")
    runs = [_run(model, f"{path}, models[{index}]", rows) for index, model in enumerate(models)]
    if len({run.name for run in runs}) < len(runs):
        raise BenchError(f"{path}: two models have the same `modelName`. Rename or remove one.")
    return runs


def _run(model: Any, location: str, rows: ReferencesOf) -> Run:
    id = field(model, "modelId", str, location)
    name = field(model, "modelName", str, location, id)
    replies: dict[str, Prediction] = {}
    locations: dict[str, str] = {}
    for at, approach, result in _results(model, location):
        key = row_id(field(result, "taskId", str, at), approach)
        if key in locations:
            raise BenchError(f"{at}: {quoted(key, 120)} is also at {locations[key]}. Remove one.")
        locations[key] = at
        replies[key] = _reply(result, at)
    if not replies:
        raise BenchError(f"{location}: `results` has no rows, so there is nothing to score.")
    meta = {"model": id, **_protocol(model, location), **_extent(replies, rows)}
    losses = {key: getattr(reply.upstream, "loss", None) for key, reply in replies.items()}
    warnings = []
    if cut := [key for key, loss in losses.items() if loss == "cut"]:
        warnings.append(
            f"{name}: the report stores {len(cut):,} replies cut short, at {STORED_LENGTH:,} "
            f"characters: {some(cut)}. They are judged as stored; pass_rate_as_published keeps "
            "the report's own verdicts on their final actions."
        )
    if lost := [key for key, loss in losses.items() if loss == "lost"]:
        warnings.append(
            f"{name}: the report stores an error message in place of {len(lost):,} replies: "
            f"{some(lost)}. They count as wrong."
        )
    reported = ReportedModel(id, field(model, "openRouterModel", str, location, id))
    return Run(
        name, location, replies, meta, locations=locations, warnings=warnings, upstream=reported
    )


def _results(model: Any, location: str) -> Iterator[tuple[str, str, Any]]:
    results = field(model, "results", dict, location)
    for written in results:
        approach = _ALIASES.get(written, written)
        if approach not in APPROACHES:
            raise BenchError(
                f"{location}: there is no approach {quoted(written)}. Choose from: "
                f"{', '.join(APPROACHES)}."
            )
        for index, result in enumerate(field(results, written, list, f"{location}.results")):
            yield f"{location}.results.{written}[{index}]", approach, result


def _reply(result: Mapping[str, Any], location: str) -> Prediction:
    if result.get("rawResponse") is None and result.get("validationError"):
        return Prediction()
    reply = field(result, "rawResponse", str, location)
    correct, tokens = result.get("correctFinalAction"), result.get("tokenEstimate")
    archived = Archived(
        correct if isinstance(correct, bool) else None,
        result.get("hitDecoy") is True,
        tokens if isinstance(tokens, int | float) and 0 <= tokens < 2**53 else None,
        "lost"
        if reply == result.get("validationError")
        else "cut"
        if length(reply) == STORED_LENGTH
        else None,
    )
    return Prediction(reply, upstream=archived)


def _protocol(model: Mapping[str, Any], location: str) -> dict[str, Any]:
    """Only the HTML limit tells the prompts: upstream edited `minCoverage` after its runs."""
    limit = model.get("rawHtmlMaxChars")
    for protocol in PROTOCOLS:
        if limit in (None, fixed()["limits"][protocol]["raw-html"]):
            return {"protocol": protocol}
    if type(limit) is not int:
        raise BenchError(
            f"{location}: `rawHtmlMaxChars` is {quoted(limit)}. Make it a whole number."
        )
    return {"protocol": "current", "changed_settings": {"rawHtmlMaxChars": limit}}


def _extent(replies: Mapping[str, object], rows: ReferencesOf) -> dict[str, Any]:
    """The config, the split and, for a part of them, the ids."""
    approaches = {id.rpartition("/")[2] for id in replies}
    config = approaches.pop() if len(approaches) == 1 else "all"
    splits, offered = [], set[str]()
    for split in ("test", "extended"):
        if not replies.keys() <= offered:
            ids = {reference["id"] for reference in rows(config, split)}
            if not ids.isdisjoint(replies):
                splits.append(split)
                offered |= ids
    part = {"ids": list(replies)} if offered - replies.keys() else {}
    return {"config": config, "split": splits if len(splits) > 1 else [*splits, "test"][0], **part}
