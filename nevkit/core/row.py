"""A benchmark row, and the stored form of its reference."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from sys import intern
from typing import Any

from nevkit.core import jsontext
from nevkit.core.errors import BenchError, quoted

REFERENCE_FORMAT = 1
_BATCH = 256
_STORED_ORDER = ("benchmark", "config", "split", "protocol", "source", "data", "n_rows", "private")

Scalar = str | int | float | bool | None
Request = dict[str, Any]
Reference = dict[str, Any]

# The values of `Origin.data` that may stand beside published figures.
COMPARABLE_DATA = frozenset({"official", "upstream-built"})


@dataclass(frozen=True, slots=True)
class Row:
    request: Request
    reference: Reference

    @property
    def id(self) -> str:
        return str(self.reference["id"])

    @property
    def columns(self) -> Mapping[str, Scalar]:
        return dict(self.reference["columns"])

    def stored(self) -> dict[str, Scalar]:
        """The row as a dataset holds it: short columns first, nested parts as JSON text."""
        return {
            "id": self.id,
            **self.columns,
            "request": jsontext.dumps(self.request),
            "reference": jsontext.dumps(self.reference),
        }

    @classmethod
    def restored(cls, stored: Mapping[str, Any]) -> "Row":
        if "request" not in stored or "reference" not in stored:
            raise BenchError(
                "This is not a benchmark row: it needs the columns `request` and `reference`. "
                "Pass one row of a loaded dataset, such as ds[0]."
            )
        return cls(jsontext.loads(stored["request"]), read_reference(stored["reference"]))


@dataclass(frozen=True, slots=True)
class Origin:
    """Where a row comes from. Every reference carries these keys."""

    benchmark: str
    config: str
    split: str
    source: str
    """A digest of the source's content: the same on every machine."""
    data: str
    """`official`, `demo`, `custom`, `changed`, `upstream-built`, or a rebuild rule's name."""
    n_rows: int
    """The rows of the whole split (web4: of the site), so that a part is known as one."""
    protocol: str | None = None
    private: bool = False
    """Test content that is never logged or uploaded, and in a report only on request."""

    def row(
        self,
        id: str,
        columns: Mapping[str, Scalar],
        request: Request,
        digest: str | None = None,
        /,
        **judged: Any,
    ) -> Row:
        """A row whose reference holds `judged`: all that its task needs for a verdict."""
        reference = {
            "format": REFERENCE_FORMAT,
            "id": id,
            **{key: getattr(self, key) for key in _STORED_ORDER},
            "columns": {
                k: jsontext.encodable(v) if type(v) is str else v for k, v in columns.items()
            },
        }
        return Row(request, dict(**reference, **judged, request=digest or request_digest(request)))


def request_digest(request: object) -> str:
    """A reference holds it, and so does each line of a run. They differ if it was edited."""
    return jsontext.digest(jsontext.encoded(request))[:16]


class Slimmer:
    """Makes references small enough to keep: only what a verdict needs, and equal options once."""

    def __init__(self) -> None:
        self._options: dict[tuple[str, ...], list[str]] = {}

    def __call__(self, reference: Reference) -> Reference:
        slim = {key: value for key, value in reference.items() if key not in ("meta", "extra")}
        for question in slim.get("questions", {}).values():
            if options := question.get("options"):
                if (shared := self._options.get(tuple(options))) is None:
                    shared = list(map(intern, options))
                    self._options[tuple(shared)] = shared
                question["options"] = shared
        return slim


def site_column(columns: Mapping[str, Any]) -> str:
    """The column that names a row's site, by convention. Empty if there is none."""
    return next((name for name in ("website", "site", "scenario") if columns.get(name)), "")


def is_reference(value: object) -> bool:
    return isinstance(value, dict) and "format" in value and "benchmark" in value


def read_reference(value: object) -> Reference:
    """A reference from its JSON text or its dict."""
    try:
        reference = jsontext.loads(value) if isinstance(value, str) else value
    except ValueError:
        reference = None
    if not isinstance(reference, dict) or not is_reference(reference):
        raise BenchError(
            f"{quoted(value, 60)} is not a reference. Pass the dataset's `reference` column."
        )
    if reference["format"] != REFERENCE_FORMAT:
        raise BenchError(
            f"The reference has format {quoted(reference['format'])}, and this version reads "
            f"format {REFERENCE_FORMAT}. Upgrade nev-bench."
        )
    return reference


def read_references(values: Iterable[Any]) -> list[Reference]:
    """Many are parsed in one call, because those share their keys, which are much of their size."""
    references: list[Reference] = []
    slim, waiting = Slimmer(), iter(values)
    while batch := list(islice(waiting, _BATCH)):
        with suppress(TypeError, ValueError):
            parsed = jsontext.loads(f"[{','.join(batch)}]")
            if len(parsed) == len(batch) and all(map(is_reference, parsed)):
                batch = parsed
        references += map(slim, map(read_reference, batch))
    return references
