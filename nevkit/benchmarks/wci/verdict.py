"""The verdict on one reply."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Literal

from nevkit.core.jsontext import encodable
from nevkit.core.verdict import Verdict


class Reason(StrEnum):
    PASSED = "passed"
    NO_ANSWER = "no answer"
    MALFORMED = "malformed plan"
    UNKNOWN_NODE = "no such node id"
    INVALID_SELECTOR = "invalid selector"
    UNSUPPORTED = "unsupported selector"
    NO_MATCH = "matched nothing"
    OTHER_ELEMENT = "matched another element"
    DECOY = "decoy"
    LOW_COVERAGE = "coverage too low"
    TARGET_REFUSED = "right element, which the ground truth does not accept"
    RENUMBERED = "right index, but the page's scripts renumber it"


@dataclass(frozen=True, slots=True)
class Archived:
    """What one of upstream's reports says of a reply."""

    correct: bool | None
    decoy: bool
    tokens: float | None
    """The provider's count of prompt plus completion."""
    loss: Literal["cut", "lost"] | None
    """Whether the report holds only its start, or an error message in its place."""


@dataclass(frozen=True, slots=True)
class ReplyVerdict(Verdict):
    reply: str | None
    answer: str | None
    correct: bool
    decoy: bool
    coverage: float | None
    """To three decimals. A single-shot reply has none."""
    passed: bool
    reason: Reason
    detail: str
    prompt_tokens: int
    reported_tokens: float | None
    unscripted: bool
    """Whether its page has scripts that were not run."""
    archived: Archived | None
    official: "ReplyVerdict | None" = None
    """Beside a corrected verdict."""

    @property
    def loss(self) -> str | None:
        return self.archived.loss if self.archived else None

    def choices(self) -> dict[str, Any]:
        return {"final_action": self.answer}

    def outcome(self) -> dict[str, Any]:
        line: dict[str, Any] = {
            "correct": self.correct,
            "decoy": self.decoy,
            "coverage": self.coverage,
            "passed": self.passed,
            "reason": self.reason.value,
            "answer": self.answer and encodable(self.answer),
            "detail": encodable(self.detail) or None,
        }
        if self.official:
            line |= {
                "official_correct": self.official.correct,
                "official_passed": self.official.passed,
            }
        return line
