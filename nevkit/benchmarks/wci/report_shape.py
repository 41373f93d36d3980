"""Scores in the shape of upstream's `eval-multistep-report*.json`."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from nevkit.benchmarks.javascript import to_fixed
from nevkit.benchmarks.wci.protocol import APPROACHES, fixed
from nevkit.benchmarks.wci.reports import ReportedModel
from nevkit.benchmarks.wci.verdict import ReplyVerdict
from nevkit.core.arithmetic import add_up, round_half_up
from nevkit.core.errors import BenchError
from nevkit.core.row import Reference
from nevkit.core.task import Scored


def report_of(results: Sequence[Scored]) -> dict[str, Any]:
    references = [reference for result in results for reference in result.references]
    if any(reference.get("flow") is None for reference in references):
        raise BenchError("Upstream's report holds multi-step replies only. Use --format json.")
    if results[0].options["scoring"] == "corrected":
        raise BenchError(
            "Upstream's report has no place for a corrected score beside the official one. "
            "Use --format json, or leave out --scoring corrected."
        )
    models = [_model(result) for result in results]
    signatures = " ".join(dict.fromkeys(result.figures["signature"] for result in results))
    return {
        "generatedAt": datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        "methodology": f"Multi-step replies judged by nev-bench: {signatures}",
        "minCoverage": results[0].options["min_coverage"],
        "approaches": [a for a in APPROACHES if any(a in model["results"] for model in models)],
        "scenarioCount": len({reference["cluster"] for reference in references}),
        "models": models,
    }


def _model(result: Scored) -> dict[str, Any]:
    run = result.run
    if isinstance(run.upstream, ReportedModel):
        model = run.upstream
    else:
        model = ReportedModel(result.name, str(run.meta.get("model") or result.name))
    rows: dict[str, list[dict[str, Any]]] = {}
    for reference, verdict in zip(result.references, result.verdicts, strict=True):
        assert isinstance(verdict, ReplyVerdict)
        row = _row(reference, verdict)
        rows.setdefault(row["approach"], []).append(row)
    limit = fixed()["limits"][result.references[0]["protocol"]]["raw-html"]
    return {
        "modelId": model.id,
        "modelName": result.name,
        "openRouterModel": model.slug,
        "rawHtmlMaxChars": result.figures.get("changed_settings", {}).get("rawHtmlMaxChars", limit),
        "summary": {approach: _summary(listed) for approach, listed in rows.items()},
        "results": rows,
    }


def _row(reference: Reference, verdict: ReplyVerdict) -> dict[str, Any]:
    columns = reference["columns"]
    tokens = verdict.reported_tokens
    row = {
        "scenarioId": columns["scenario"],
        "taskId": columns["task_id"],
        "approach": columns["approach"],
        "correctFinalAction": verdict.correct,
        "hitDecoy": verdict.decoy,
        "flowCoverage": verdict.coverage,
        "passed": verdict.passed,
        "parsedFinalAction": verdict.answer,
        "expectedFinalAction": columns["expected"],
        "tokenEstimate": verdict.prompt_tokens if tokens is None else tokens,
        "rawResponse": verdict.reply,
    }
    if verdict.loss == "lost":
        row["validationError"] = verdict.reply
    elif not verdict.correct:
        row["validationError"] = ": ".join(filter(None, [verdict.reason, verdict.detail]))
    return row


def _summary(rows: Sequence[dict[str, Any]]) -> dict[str, float]:
    def mean(key: str) -> float:
        return add_up(row[key] for row in rows) / len(rows)

    return {
        "tasks": len(rows),
        "passed": sum(row["passed"] for row in rows),
        "passRate": round_half_up(mean("passed") * 100),
        "finalActionAccuracy": round_half_up(mean("correctFinalAction") * 100),
        "avgCoverage": to_fixed(mean("flowCoverage"), 3),
        "avgTokens": round_half_up(mean("tokenEstimate")),
    }
