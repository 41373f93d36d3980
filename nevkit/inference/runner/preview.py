"""A dry run: what would be sent, without sending it."""

import json
import math
from typing import Any

from nevkit.core import jsontext
from nevkit.core.views import Part, Table, Text
from nevkit.inference.engines.base import Engine
from nevkit.inference.runner.plan import Plan
from nevkit.inference.runner.price import Price, dollars

CHARACTERS_PER_TOKEN = 4


def preview(plan: Plan, engine: Engine, price: Price | None = None) -> dict[str, Any]:
    """`first_request` is None if it is private test content."""
    characters, n_requests, limits, first = 0, 0, [], None
    for row, times in engine.forecast(plan.rows()):
        first = first or row
        characters += _length(engine.body(row)) * times
        n_requests += times
        settings = engine.settings(row)
        limits.append(settings.get("max_tokens", settings.get("max_completion_tokens")))
    n_in = math.ceil(characters * plan.repeats / CHARACTERS_PER_TOKEN)
    counted = [limit for limit in limits if type(limit) is int]
    n_out = sum(counted) * plan.repeats if len(counted) == len(limits) else None
    is_played, is_private = (
        plan.task.info.request_format == "episode",
        plan.first.reference["private"],
    )
    return {
        **({"episodes": plan.n_requests} if is_played else {}),
        "requests": n_requests if is_played else plan.n_requests,
        "estimated_input_tokens": n_in,
        "max_output_tokens": n_out,
        "estimated_cost": price and price.of(n_in, n_out or 0),
        "first_id": plan.first.id,
        "first_request": None if is_private else engine.body(first or plan.first),
    }


def preview_parts(figures: dict[str, Any], price: Price | None = None) -> list[Part]:
    estimate = f"{figures['estimated_input_tokens']:,} ({CHARACTERS_PER_TOKEN} characters each)"
    lines = [("requests", f"{figures['requests']:,}"), ("estimated input tokens", estimate)]
    if "episodes" in figures:
        lines[:1] = [("episodes", f"{figures['episodes']:,}"), ("requests, at most", lines[0][1])]
    if figures["max_output_tokens"] is not None:
        lines.append(("output tokens, at most", f"{figures['max_output_tokens']:,}"))
    if price is not None:
        has_output = price.output is not None and figures["max_output_tokens"] is not None
        scope = "with the longest replies" if has_output else "for the input"
        lines.append(("estimated cost", f"{dollars(figures['estimated_cost'])} {scope}"))
    request = figures["first_request"]
    shown = json.dumps(request, indent=2, ensure_ascii=False)
    return [
        Table("Dry run: nothing was sent" + " to the model" * ("episodes" in figures), (), lines),
        Text(
            f"The first request ({figures['first_id']})",
            "Not shown: it is private test content." if request is None else shown,
        ),
    ]


def _length(body: Any) -> int:
    if "messages" in body:
        return sum(len(str(message.get("content"))) for message in body["messages"])
    return len(jsontext.dumps(body))
