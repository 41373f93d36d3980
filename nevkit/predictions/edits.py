"""Telling whether the requests that were asked are the benchmark's own."""

from collections.abc import Iterable, Sequence
from typing import Any

from nevkit.core import jsontext
from nevkit.core.prediction import Prediction, is_absent
from nevkit.core.row import Reference, request_digest


def edited_requests(
    references: Sequence[Reference], predictions: Sequence[Prediction], cells: Iterable[Any] | None
) -> dict[str, str]:
    """By id, the digest of each request that is known to differ from its row's.

    What a run recorded counts first, and else `cells`: a table's `request` column.
    """
    edited = {}
    for reference, prediction, cell in zip(
        references, predictions, cells or [None] * len(references), strict=True
    ):
        if own := reference.get("request"):
            asked = [its.request for its in prediction.details if its.request]
            if not asked and not _is_untouched(cell, own):
                asked = [digest_of_cell(cell)]
            if other := next((digest for digest in asked if digest != own), None):
                edited[reference["id"]] = other
    return edited


def digest_of_cell(cell: Any) -> str:
    """The spacing and the escapes of JSON text are no edit."""
    try:
        return request_digest(
            jsontext.loads(cell if isinstance(cell, str) else jsontext.dumps(cell))
        )
    except (TypeError, ValueError, RecursionError):
        return request_digest(str(cell))


def _is_untouched(cell: Any, own: str) -> bool:
    return is_absent(cell) or (isinstance(cell, str) and jsontext.digest(cell).startswith(own))
