"""What a set of labelled records comes to, from one pass that keeps none of them."""

from collections import Counter
from collections.abc import Iterable

from nevkit.core import jsontext
from nevkit.core.errors import quoted
from nevkit.systemone.labelled import Labelled
from nevkit.systemone.records import STEP_COLUMNS, column_name

MAX_META_COLUMNS = 200
_FROM_META = ("id", "source", "website")


class Survey:
    def __init__(self, records: Iterable[Labelled]) -> None:
        self.digests: list[str] = []
        """Of what each record means, so that its encoding and spacing do not matter."""
        self.hashed_ids: list[str] = []
        """A hash of each request, and an occurrence number."""
        self.ids: list[str] = []
        """Each record's own id, else the hashed one."""
        self.clash: str | None = None
        """Where an id is first used twice."""
        self.n_questions = 0
        self.ungraded: Counter[str] = Counter()
        self.meta_types: dict[str, set[type]] = {}
        stems: Counter[str] = Counter()
        locations: dict[str, str] = {}
        for record in records:
            stem = jsontext.digest(jsontext.dumps(record.request))[:16]
            stems[stem] += 1
            self.hashed_ids.append(f"{stem}-{stems[stem]}")
            self.ids.append(id := record.own_id or self.hashed_ids[-1])
            if id in locations and self.clash is None:
                self.clash = (
                    f"{record.location}: the id {quoted(id)} is already used at {locations[id]}"
                )
            locations[id] = record.location
            self._count(record)

    @property
    def source(self) -> str:
        """The digest of the records, in whatever order."""
        return jsontext.digest(*sorted(self.digests))[:16]

    def _count(self, record: Labelled) -> None:
        meaning = [record.request, record.questions, record.meta, record.extra]
        self.digests.append(jsontext.digest(jsontext.dumps(meaning)))
        self.n_questions += len(record.questions)
        self.ungraded.update(name for name, q in record.questions.items() if "accept" not in q)
        for key, value in record.meta.items():
            if value is not None and key not in _FROM_META:
                wide = type(value) is int and abs(value) >= 2**53
                self.meta_types.setdefault(column_name(key), set()).add(
                    str if wide else type(value)
                )


def columns_of(*surveys: Survey) -> dict[str, type]:
    """The step's columns, then one for each `_meta` key whose values are all scalars."""
    found: dict[str, set[type]] = {}
    for survey in surveys:
        for name, types in survey.meta_types.items():
            found.setdefault(name, set()).update(types)
    scalars = sorted(name for name, types in found.items() if not types & {dict, list})
    return dict(STEP_COLUMNS) | {name: _common(found[name]) for name in scalars[:MAX_META_COLUMNS]}


def _common(types: set[type]) -> type:
    if len(types) == 1:
        return types.pop()
    return float if types == {int, float} else str
