"""What a run cost and what went wrong in it: the figures of the closing table."""

from array import array
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from statistics import quantiles
from typing import Any

from nevkit.core.prediction import is_token_limit
from nevkit.core.views import Table


@dataclass
class Tally:
    """Reused answers count like new ones, so a resumed run closes like an unbroken one."""

    reused: int = 0
    asked: int = 0
    answered: int = 0
    cut_off: int = 0
    truncated: int = 0
    tokens: Counter[str] = field(default_factory=Counter)
    latencies: "array[float]" = field(default_factory=lambda: array("d"))
    faults: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)
    """The details of the first fault of each kind."""

    def add(self, line: Mapping[str, Any]) -> None:
        if line.get("prediction") is None:
            kind, _, detail = str(line.get("error")).partition(": ")
            self.faults[kind] += 1
            self.examples.setdefault(kind, detail)
            return
        self.answered += 1
        self.cut_off += is_token_limit(line.get("finish_reason"))
        self.truncated += line.get("truncated") is True
        if type(line.get("latency_ms")) in (int, float):
            self.latencies.append(line["latency_ms"])
        for name in ("input_tokens", "output_tokens"):
            if type(line.get(name)) is int:
                self.tokens[name] += line[name]

    def latency(self, percent: int) -> float | None:
        """The percentile, interpolated as NumPy does."""
        if len(self.latencies) < 2:
            return next((round(latency, 1) for latency in self.latencies), None)
        return round(quantiles(self.latencies, n=100, method="inclusive")[percent - 1], 1)

    def figures(self) -> dict[str, Any]:
        return {
            "reused": self.reused,
            "asked": self.asked,
            "answered": self.answered,
            "unanswered": dict(self.faults.most_common()),
            "cut_off": self.cut_off,
            "truncated": self.truncated,
            "latency_ms_median": self.latency(50),
            "latency_ms_p95": self.latency(95),
            "input_tokens": self.tokens.get("input_tokens"),
            "output_tokens": self.tokens.get("output_tokens"),
        }

    def table(self) -> Table:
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
        if self.latencies:
            median, slow = self.latency(50), self.latency(95)
            lines.append(("latency", f"median {median:,} ms, 95th percentile {slow:,} ms"))
        counts = (
            f"{count:,} {name.removesuffix('_tokens')}" for name, count in self.tokens.items()
        )
        lines.append(("tokens", ", ".join(counts) or "not counted"))
        return Table("The run", (), lines)
