"""What a run cost and what went wrong in it: the figures of the closing table."""

from array import array
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from statistics import quantiles
from typing import Any

from nevkit.core.cuts import Ceiling
from nevkit.core.prediction import is_token_limit
from nevkit.core.views import Table
from nevkit.inference.runner.price import Price, dollars
from nevkit.predictions.lines import details_of


def has_failed(line: Mapping[str, Any]) -> bool:
    """An episode that failed keeps its trace, beside the error."""
    return line.get("prediction") is None or bool(line.get("error"))


@dataclass
class Tally:
    """Reused answers count like new ones, so a resumed run closes like an unbroken one."""

    reused: int = 0
    asked: int = 0
    answered: int = 0
    cut_off: int = 0
    uncounted: int = 0
    """Answers that came without a count of tokens."""
    flagged: int = 0
    shortened: int = 0
    ceiling: Ceiling = field(default_factory=Ceiling)
    cost: float | None = None
    """The sum of what the server reported."""
    tokens: Counter[str] = field(default_factory=Counter)
    latencies: "array[float]" = field(default_factory=lambda: array("d"))
    faults: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)
    """The details of the first fault of each kind."""

    def add(self, line: Mapping[str, Any]) -> None:
        if type(line.get("cost")) in (int, float):
            self.cost = (self.cost or 0.0) + line["cost"]
        for name in ("input_tokens", "output_tokens"):
            if type(line.get(name)) is int:
                self.tokens[name] += line[name]
        if has_failed(line):
            kind, _, detail = str(line.get("error")).partition(": ")
            self.faults[kind] += 1
            self.examples.setdefault(kind, detail)
            return
        self.answered += 1
        self.uncounted += type(line.get("input_tokens")) is not int
        self.cut_off += is_token_limit(line.get("finish_reason"))
        self.flagged += line.get("truncated") is True
        self.shortened += line.get("shortened") is True
        self.ceiling.add(details_of(line))
        if type(line.get("latency_ms")) in (int, float):
            self.latencies.append(line["latency_ms"])

    @property
    def truncated(self) -> int:
        return self.flagged + self.ceiling.n_cut

    def latency(self, percent: int) -> float | None:
        """The percentile, interpolated as NumPy does."""
        if len(self.latencies) < 2:
            return next((round(latency, 1) for latency in self.latencies), None)
        return round(quantiles(self.latencies, n=100, method="inclusive")[percent - 1], 1)

    def figures(self, price: Price | None = None) -> dict[str, Any]:
        return {
            "reused": self.reused,
            "asked": self.asked,
            "answered": self.answered,
            "unanswered": dict(self.faults.most_common()),
            "cut_off": self.cut_off,
            "truncated": self.truncated,
            "shortened": self.shortened,
            "latency_ms_median": self.latency(50),
            "latency_ms_p95": self.latency(95),
            "input_tokens": self.tokens.get("input_tokens"),
            "output_tokens": self.tokens.get("output_tokens"),
            "cost": self.cost and round(self.cost, 10),
            "estimated_cost": self._estimate(price),
        }

    def table(self, price: Price | None = None, adapted: Iterable[tuple[str, str]] = ()) -> Table:
        lines = [("answers", f"{self.answered:,} ({self.reused:,} reused)")]
        for kind, count in self.faults.most_common():
            detail = self.examples[kind]
            lines.append((kind, f"{count:,}" + (f", such as: {detail}" if detail else "")))
        if not self.faults:
            lines.append(("refused or failed", "0"))
        if self.cut_off:
            lines.append(("cut off by the token limit", f"{self.cut_off:,}"))
        if self.truncated:
            lines.append(("requests cut by the server", f"{self.truncated:,}"))
        if self.shortened:
            lines.append(("requests shortened to fit the encoder", f"{self.shortened:,}"))
        if self.latencies:
            median, slow = self.latency(50), self.latency(95)
            lines.append(("latency", f"median {median:,} ms, 95th percentile {slow:,} ms"))
        counts = (
            f"{count:,} {name.removesuffix('_tokens')}" for name, count in self.tokens.items()
        )
        partly = (
            f" (without {self.uncounted:,} answers that had no count)" if self.uncounted else ""
        )
        lines.append(("tokens", ", ".join(counts) + partly if self.tokens else "not counted"))
        if self.cost is not None:
            lines.append(("cost", f"{dollars(self.cost)}, as the server reports it"))
        if (estimate := self._estimate(price)) is not None:
            lines.append(("cost at your price", dollars(estimate) + partly))
        return Table("The run", (), [*lines, *adapted])

    def _estimate(self, price: Price | None) -> float | None:
        if price is None or not self.tokens:
            return None
        return price.of(self.tokens["input_tokens"], self.tokens["output_tokens"])
