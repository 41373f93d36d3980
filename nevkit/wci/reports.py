"""Reading upstream's `eval-multistep-report*.json`."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nevkit import jsontext
from nevkit.errors import BenchError, quoted, some
from nevkit.javascript import length
from nevkit.rows import Row
from nevkit.runs import Run
from nevkit.sources.jsonfiles import read_json
from nevkit.wci.protocol import APPROACHES, PROTOCOLS, fixed, row_id
from nevkit.wci.scenario import field
from nevkit.wci.verdict import ArchivedReply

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


def read_report(path: Path, rows: Callable[[str, str], Sequence[Row]]) -> list[Run]:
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


def _run(model: Any, place: str, rows: Callable[[str, str], Sequence[Row]]) -> Run:
    id = field(model, "modelId", str, place)
    name = field(model, "modelName", str, place, id)
    replies: dict[str, ArchivedReply | None] = {}
    places: dict[str, str] = {}
    for at, approach, result in _results(model, place):
        key = row_id(field(result, "taskId", str, at), approach)
        if key in places:
            raise BenchError(f"{at}: {quoted(key, 120)} is also at {places[key]}. Remove one.")
        places[key] = at
        replies[key] = _reply(result, at)
    if not replies:
        raise BenchError(f"{place}: `results` has no rows, so there is nothing to score.")
    meta = {"model": id, **_protocol(model, place), **_extent(replies, rows)}
    warnings = []
    if cut := [key for key, reply in replies.items() if reply and reply.loss == "cut"]:
        warnings.append(
            f"{name}: the report stores {len(cut):,} replies cut short, at {STORED_LENGTH:,} "
            f"characters: {some(cut)}. They are judged as stored; pass_rate_as_published keeps "
            "the report's own verdicts on their final actions."
        )
    if lost := [key for key, reply in replies.items() if reply and reply.loss == "lost"]:
        warnings.append(
            f"{name}: the report stores an error message in place of {len(lost):,} replies: "
            f"{some(lost)}. They count as wrong."
        )
    reported = ReportedModel(id, field(model, "openRouterModel", str, place, id))
    return Run(name, place, replies, meta, places=places, warnings=warnings, upstream=reported)


def _results(model: Any, place: str) -> Iterator[tuple[str, str, Any]]:
    results = field(model, "results", dict, place)
    for written in results:
        approach = _ALIASES.get(written, written)
        if approach not in APPROACHES:
            raise BenchError(
                f"{place}: there is no approach {quoted(written)}. Choose from: "
                f"{', '.join(APPROACHES)}."
            )
        for index, result in enumerate(field(results, written, list, f"{place}.results")):
            yield f"{place}.results.{written}[{index}]", approach, result


def _reply(result: Mapping[str, Any], place: str) -> ArchivedReply | None:
    if result.get("rawResponse") is None and result.get("validationError"):
        return None
    reply = ArchivedReply(field(result, "rawResponse", str, place))
    if isinstance(correct := result.get("correctFinalAction"), bool):
        reply.correct, reply.decoy = correct, result.get("hitDecoy") is True
    tokens = result.get("tokenEstimate")
    if isinstance(tokens, int | float) and 0 <= tokens < 2**53:
        reply.tokens = tokens
    if reply == result.get("validationError"):
        reply.loss = "lost"
    elif length(reply) == STORED_LENGTH:
        reply.loss = "cut"
    return reply


def _protocol(model: Mapping[str, Any], place: str) -> dict[str, Any]:
    """Only the HTML limit tells the prompts: upstream edited `minCoverage` after its runs."""
    limit = model.get("rawHtmlMaxChars")
    for protocol in PROTOCOLS:
        if limit in (None, fixed()["limits"][protocol]["raw-html"]):
            return {"protocol": protocol}
    if type(limit) is not int:
        raise BenchError(f"{place}: `rawHtmlMaxChars` is {quoted(limit)}. Make it a whole number.")
    return {"protocol": "current", "changed_settings": {"rawHtmlMaxChars": limit}}


def _extent(
    replies: Mapping[str, object], rows: Callable[[str, str], Sequence[Row]]
) -> dict[str, Any]:
    """The config, the split and, for a part of them, the ids."""
    approaches = {id.rpartition("/")[2] for id in replies}
    config = approaches.pop() if len(approaches) == 1 else "all"
    splits, offered = [], set[str]()
    for split in ("test", "extended"):
        if not replies.keys() <= offered:
            ids = {row.id for row in rows(config, split)}
            if not ids.isdisjoint(replies):
                splits.append(split)
                offered |= ids
    part = {"ids": list(replies)} if offered - replies.keys() else {}
    return {"config": config, "split": splits if len(splits) > 1 else [*splits, "test"][0], **part}
