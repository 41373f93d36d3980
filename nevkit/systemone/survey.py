"""What a set of labelled records comes to, from one pass that keeps none of them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

from nevkit.core import jsontext
from nevkit.core.errors import quoted, some
from nevkit.systemone.labelled import DOUBTS, Labelled
from nevkit.systemone.records import STEP_COLUMNS, column_name

MAX_META_COLUMNS = 200
_FROM_META = ("id", "source", "website")
_SCALARS: dict[str, type] = {type_.__name__: type_ for type_ in (str, int, float, bool)}


@dataclass
class Survey:
    """Plain JSON values, so that a cache can hold it."""

    source: str = ""
    """A digest of what the records mean, whatever their order, encoding and spacing."""
    fingerprint: str = ""
    """The same, in their order."""
    ids: list[str] = field(default_factory=list)
    """Each record's own id, else the hashed one."""
    hashed_ids: list[str] = field(default_factory=list)
    """A hash of each request, and an occurrence number."""
    clash: str | None = None
    """Where an id is first used twice."""
    n_questions: int = 0
    doubts: dict[str, dict[str, int]] = field(default_factory=dict)
    meta_types: dict[str, set[str]] = field(default_factory=dict)

    @classmethod
    def of(cls, records: Iterable[Labelled]) -> Self:
        survey, stems, digests = cls(), Counter[str](), []
        locations: dict[str, str] = {}
        for record in records:
            request, meaning = _encoded(record)
            stem = jsontext.digest(request)[:16]
            stems[stem] += 1
            survey.hashed_ids.append(f"{stem}-{stems[stem]}")
            survey.ids.append(id := record.own_id or survey.hashed_ids[-1])
            if id in locations and survey.clash is None:
                survey.clash = (
                    f"{record.location}: the id {quoted(id)} is already used at {locations[id]}"
                )
            locations[id] = record.location
            digests.append(jsontext.digest(meaning))
            survey._count(record)
        survey.source = jsontext.digest(*sorted(digests))[:16]
        survey.fingerprint = jsontext.digest("".join(digests))
        return survey

    def request_digest(self, position: int) -> str:
        return self.hashed_ids[position].partition("-")[0]

    def warnings(self, location: str) -> list[str]:
        return [
            f"{location}: "
            + DOUBTS[doubt].format(n=f"{sum(found.values()):,}", details=some(sorted(found)))
            for doubt, found in self.doubts.items()
        ]

    def _count(self, record: Labelled) -> None:
        self.n_questions += len(record.questions)
        bare = [("unlabelled", name) for name, q in record.questions.items() if "accept" not in q]
        for doubt, detail in (*record.doubts, *bare):
            found = self.doubts.setdefault(doubt, {})
            found[detail] = found.get(detail, 0) + 1
        for key, value in record.meta.items():
            if value is not None and key not in _FROM_META:
                wide = type(value) is int and abs(value) >= 2**53
                name = "str" if wide else type(value).__name__
                self.meta_types.setdefault(column_name(key), set()).add(name)


def columns_of(*surveys: Survey) -> dict[str, type]:
    """The step's columns, then one for each `_meta` key whose values are all scalars."""
    found: dict[str, set[str]] = {}
    for survey in surveys:
        for name, types in survey.meta_types.items():
            found.setdefault(name, set()).update(types)
    scalars = sorted(name for name, types in found.items() if types <= _SCALARS.keys())
    return dict(STEP_COLUMNS) | {name: _common(found[name]) for name in scalars[:MAX_META_COLUMNS]}


def _encoded(record: Labelled) -> tuple[bytes, bytes]:
    """The JSON of its request, and of all its four parts, without encoding the largest twice."""
    rest = [record.questions, record.meta, record.extra]
    try:
        request = jsontext.in_utf8(record.request)
        return request, b"[%b,%b" % (request, jsontext.in_utf8(rest)[1:])
    except UnicodeEncodeError:
        return jsontext.encoded(record.request), jsontext.encoded([record.request, *rest])


def _common(types: set[str]) -> type:
    if len(types) == 1:
        return _SCALARS[types.pop()]
    return float if types == {"int", "float"} else str
