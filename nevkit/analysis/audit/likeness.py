"""When two texts, requests or sites count as the same."""

import json
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from nevkit.core import jsontext
from nevkit.core.row import Request, site_column
from nevkit.systemone.reading import folded
from nevkit.systemone.records import part_of


def likeness(value: object) -> str:
    """A digest of a JSON value that the order of keys, case and spacing do not change."""
    return jsontext.digest(json.dumps(_all_folded(value), sort_keys=True))[:24]


def request_likeness(request: Request) -> str:
    """The same step on the same page is a duplicate, whichever of its questions were kept."""
    said = (question.get("instructions") for question in request.get("questions", {}).values())
    steps = sorted({str(its["step"]) for its in said if isinstance(its, dict) and "step" in its})
    return likeness([request.get("state"), steps] if steps else request)


def _all_folded(value: object) -> object:
    if isinstance(value, str):
        return folded(value)
    if isinstance(value, dict):
        return {key: _all_folded(item) for key, item in value.items()}
    return list(map(_all_folded, value)) if isinstance(value, list | tuple) else value


def site_of(columns: Mapping[str, Any]) -> str | None:
    """The site that a row's columns or a record's `_meta` name."""
    name = columns.get(site_column(columns))
    return folded(name).removeprefix("www.") if isinstance(name, str) else None


def host_of(request: Request) -> str | None:
    url = part_of(request, "state", "page", "url")
    try:
        host = urlsplit(url).hostname if isinstance(url, str) else None
    except ValueError:
        return None
    return host.removeprefix("www.") if host else None
