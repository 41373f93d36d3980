"""A dry run: what would be sent, without sending it."""

import json
import math
from typing import Any

from nevkit.core import jsontext
from nevkit.core.views import Part, Table, Text
from nevkit.inference.engines.base import Engine
from nevkit.inference.runner.plan import Plan

CHARACTERS_PER_TOKEN = 4


def preview(plan: Plan, engine: Engine) -> dict[str, Any]:
    """`first_request` is None if it is private test content."""
    characters = sum(_length(engine.body(row)) for row in plan.rows())
    limit = engine.settings(plan.first).get("max_tokens")
    return {
        "requests": plan.n_requests,
        "estimated_input_tokens": math.ceil(characters * plan.repeats / CHARACTERS_PER_TOKEN),
        "max_output_tokens": limit * plan.n_requests if type(limit) is int else None,
        "first_id": plan.first.id,
        "first_request": None if plan.first.reference["private"] else engine.body(plan.first),
    }


def preview_parts(figures: dict[str, Any]) -> list[Part]:
    estimate = f"{figures['estimated_input_tokens']:,} ({CHARACTERS_PER_TOKEN} characters each)"
    lines = [("requests", f"{figures['requests']:,}"), ("estimated input tokens", estimate)]
    if figures["max_output_tokens"] is not None:
        lines.append(("output tokens, at most", f"{figures['max_output_tokens']:,}"))
    request = figures["first_request"]
    shown = json.dumps(request, indent=2, ensure_ascii=False)
    return [
        Table("Dry run: nothing was sent", (), lines),
        Text(
            f"The first request ({figures['first_id']})",
            "Not shown: it is private test content." if request is None else shown,
        ),
    ]


def _length(body: Any) -> int:
    if "messages" in body:
        return sum(len(str(message.get("content"))) for message in body["messages"])
    return len(jsontext.dumps(body))
