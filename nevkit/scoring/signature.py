"""What a score rests on. Equal signatures mean comparable scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter

from nevkit.core import jsontext
from nevkit.core.row import COMPARABLE_DATA, Reference

_ORIGIN = ("benchmark", "config", "split", "protocol", "data", "source")


@dataclass(frozen=True)
class Signature:
    """Where the rows differ in a field, it joins their values with `+`."""

    benchmark: str
    config: str
    split: str
    protocol: str
    data: str
    source: str
    rule: str
    options: Mapping[str, object]
    n_rows: int
    ids: str

    @classmethod
    def of(
        cls, references: Sequence[Reference], rule: str, options: Mapping[str, object]
    ) -> "Signature":
        origins = set(map(itemgetter(*_ORIGIN), references))
        values = [
            sorted({value for value in field if value}) for field in zip(*origins, strict=True)
        ]
        fields = dict(zip(_ORIGIN, map("+".join, values), strict=True))
        if "+" in fields["source"]:
            fields["source"] = jsontext.digest(fields["source"])
        fields["source"] = fields["source"][:12]
        ids = jsontext.digest("\n".join(sorted(map(itemgetter("id"), references))))[:12]
        return cls(**fields, rule=rule, options=options, n_rows=len(references), ids=ids)

    def with_edits(self, edited: Mapping[str, str]) -> "Signature":
        """`edited` has the digest of each request that is not the benchmark's, by id."""
        if not edited:
            return self
        digest = jsontext.digest(*map(" ".join, sorted(edited.items())))[:12]
        data = "edited" if self.data in COMPARABLE_DATA else self.data
        return replace(self, data=data, options={**self.options, "requests": f"edited-{digest}"})

    @property
    def is_edited(self) -> bool:
        return "requests" in self.options

    def __str__(self) -> str:
        parts = {
            "rule": self.rule,
            "config": self.config,
            "split": self.split,
            "protocol": self.protocol or None,
            "data": self.data,
            "source": self.source,
            **self.options,
            "rows": self.n_rows,
            "ids": self.ids,
        }
        stated = (f"{name}:{value}" for name, value in parts.items() if value is not None)
        return "|".join([self.benchmark, *stated])
