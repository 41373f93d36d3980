"""A config's rows as a dataset holds them."""

from typing import Any

import datasets

from nevkit.core.candidates import Candidate
from nevkit.core.row import Row
from nevkit.core.task import Config, Source

_DTYPES = {str: "string", int: "int64", float: "float64", bool: "bool"}
_CANDIDATES = "candidates"


def features_of(config: Config, source: Source) -> Any:
    """Nested parts are JSON text: a struct would pad them with nulls and reorder their keys."""
    text = datasets.Value("string")
    short = {name: datasets.Value(_DTYPES[type_]) for name, type_ in source.columns.items()}
    listed = (
        {_CANDIDATES: [dict.fromkeys(Candidate._fields, text)]} if config.info.candidates else {}
    )
    return datasets.Features({"id": text, **short, **listed, "request": text, "reference": text})


def stored(config: Config, row: Row) -> dict[str, Any]:
    if (listing := config.info.candidates) is None:
        return row.stored()
    return {**row.stored(), _CANDIDATES: [its._asdict() for its in listing(row.request).listed]}


def described(features: Any) -> list[dict[str, Any]]:
    """As a dataset's card lists them."""
    listed = [{"name": name, "dtype": "string"} for name in Candidate._fields]
    return [
        {
            "name": name,
            **({"dtype": its.dtype} if isinstance(its, datasets.Value) else {"list": listed}),
        }
        for name, its in features.items()
    ]
