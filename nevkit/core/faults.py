"""The ways in which something that a score was given is not used as it was meant."""

from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True, eq=False)
class Cause:
    """A benchmark may declare more. `scoring/accounting.py` counts, shows and warns of each."""

    name: str
    """Its key under `faults` in a result."""
    label: str
    warning: str
    """With the fields `n`, `rows` (all that were scored), `ids`, `details`, `first` and `run`."""
    figure: str | None = None
    """It is reported only by a score that has this figure."""


class Fault(NamedTuple):
    cause: Cause
    detail: str = ""
    n: int = 1


MORE_CONTEXT = (
    "The model saw only a part of each. Give it a longer context (for Ollama: "
    "OLLAMA_CONTEXT_LENGTH=32768; for Laya: --set max_len=8192 --set head_max_len=4096)."
)

NO_LINE = Cause(
    "no_prediction",
    "rows that the run lacks",
    "{run} has no prediction for {n} of {rows} rows, which count as wrong: {ids}. To score a "
    "part, choose it with sample= or ids= (--sample, --ids).",
)
OTHER_ROWS = Cause(
    "other_rows",
    "predictions for other rows",
    "{n} predictions are for other rows than these, and are left out: {ids}.",
)
MISPLACED = Cause(
    "misplaced_predictions",
    "predictions that carry another id",
    "{n} predictions were paired with their rows by position, but carry other ids: {ids}. The "
    "first says {first}. To join on id, give each one its row's id, or name a Series' index `id`.",
)
EDITED = Cause(
    "edited_requests",
    "edited requests",
    "The requests of {n} of {rows} rows were edited: they differ from the benchmark's ({ids}). "
    "The score is not comparable with published ones, and no leaderboard ranks it. `compare` "
    "can still set it against another run of yours.",
)
FAILED = Cause(
    "failed_requests",
    "failed or refused requests",
    "{n} requests failed or were refused, and count as unanswered: {ids}.",
)
TRUNCATED = Cause(
    "truncated_requests",
    "requests that the server cut",
    "The server cut {n} requests short before it answered them: {ids}. " + MORE_CONTEXT,
)
DECLINED = Cause(
    "declined_answers",
    "questions that the model declined",
    "The model declined {n} questions, which count as unanswered: in {ids}.",
)
FROM_REASONING = Cause(
    "replies_from_reasoning",
    "replies taken from the reasoning",
    "{n} replies were empty, so the end of the model's reasoning was judged, as upstream does: "
    "{ids}.",
)
UNANSWERED = Cause(
    "empty_predictions",
    "null or empty predictions",
    "{n} of {rows} predictions are null or empty, so their rows are unanswered and count as "
    "wrong: {ids}.",
)
CUT = Cause(
    "cut_replies",
    "replies cut off",
    "{n} replies were cut off by the token limit: {ids}.",
)
FILTERED = Cause(
    "filtered_replies",
    "replies that a filter stopped",
    "{n} replies were stopped by the provider's content filter: {ids}.",
)
EMPTY = Cause(
    "empty_replies",
    "empty replies",
    "{n} of {rows} replies are empty, and count as wrong: {ids}. The first {first}.",
)
MALFORMED = Cause(
    "malformed_rows",
    "rows with a malformed answer",
    "{n} of {rows} rows have a malformed answer, which counts as wrong: {ids}. In the first, "
    "{first}.",
)
MISSING = Cause(
    "missing_answers",
    "missing answers",
    "{n} answers are missing from rows that have others, and count as wrong. Their questions are "
    "{details}, in {ids}.",
)
UNASKED = Cause(
    "unasked_answers",
    "answers to no question",
    "{n} keys were not read, because they answer questions that their row does not ask: "
    "{details}, in {ids}. Check the names and, if predictions were paired by position, that both "
    "are in the same order.",
)
UNREAD = Cause(
    "unread_keys",
    "unread keys of answers",
    "{n} answers seem to keep their `probabilities` or their choice under a key that was not read: "
    "{details}, in {ids}. They are left out of calibration. Rename it, or build the answers with "
    "answers().",
)
NO_DISTRIBUTION = Cause(
    "not_distributions",
    "probabilities that do not sum to 1",
    "{n} answers have probabilities that do not sum to 1, by more than rounding explains: {ids}. "
    "In the first, {first}. They count for accuracy, and are left out of calibration. Give a "
    "probability for every option; turn logits into them with a softmax, or answers(logits=…).",
)
BARE = Cause(
    "without_probabilities",
    "answers without probabilities",
    "{n} answers have no probabilities, so calibration is measured on the others alone. Their "
    "questions are {details}, in {ids}.",
    figure="ece",
)
SURPLUS = Cause(
    "surplus_repeats",
    "predictions with unscored repeats",
    "{n} predictions hold {first}: {ids}.",
)
OUTSIDE_STEP = Cause(
    "outside_steps",
    "labelled questions outside the step rate",
    "steps_fully_right leaves out {n} labelled questions: {details}, in {ids}. It counts "
    "`operation` and that operation's target, such as `click_target`. Rename them if they belong "
    "to the step.",
    figure="steps_fully_right",
)
GUESSED_TARGET = Cause(
    "guessed_targets",
    "questions taken for a target",
    "{n} questions were taken for the target of their step, which asks no other: {details}, in "
    "{ids}. If they are not targets, move them to records of their own.",
    figure="steps_fully_right",
)
