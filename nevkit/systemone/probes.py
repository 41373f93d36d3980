"""The probes of System One questions, and those of browser steps."""

from typing import Any

from nevkit.core import probe
from nevkit.core.draws import Draws
from nevkit.core.prediction import Prediction
from nevkit.core.probe import Changed, Probe
from nevkit.core.row import Request, Row
from nevkit.systemone.baselines import answer_lexically
from nevkit.systemone.shuffling import shuffle
from nevkit.systemone.steps import judge_step

_WORDING = ("question", "rules", "operation")
"""The keys of `instructions` that are the same in every row, in the formats that we know."""
_WANTED = ("step", "goal", "task", "instruction")
"""The keys under which a state may hold the instruction."""


def blanked(value: Any) -> Any:
    """The same keys with no content, so that code which reads them still works."""
    if isinstance(value, dict):
        return {key: blanked(item) for key, item in value.items()}
    return type(value)() if isinstance(value, str | list) else value


def _if_changed(row: Row, request: Request) -> Changed | None:
    return None if request == row.request else Changed(Row(request, row.reference))


def _without(request: Request, *keys: str) -> Request:
    if not isinstance(state := request["state"], dict):
        return request
    return {**request, "state": {k: blanked(v) if k in keys else v for k, v in state.items()}}


def _without_instruction(row: Row, _: Draws) -> Changed | None:
    questions = {}
    for name, question in row.request["questions"].items():
        if isinstance(given := question.get("instructions"), dict):
            left: Any = {k: v if k in _WORDING else blanked(v) for k, v in given.items()}
        else:
            left = blanked(given)
        questions[name] = {**question, "instructions": left} if given else question
    return _if_changed(row, {**_without(row.request, *_WANTED), "questions": questions})


def _if_lexical_fails(row: Row, _: Draws) -> Changed | None:
    verdict = judge_step(row.reference, Prediction(answer_lexically(row.request)))
    is_right = verdict.step_right
    if is_right is None:
        is_right = all(question.correct for question in verdict.questions)
    return None if is_right else Changed(row)


def question_probes(metric: str | None = None) -> list[Probe]:
    return [probe.shuffled(shuffle, metric), probe.no_instruction(_without_instruction, metric)]


STEP_PROBES = [
    *question_probes(),
    Probe(
        "no_history",
        lambda row, _: _if_changed(row, _without(row.request, "recent_actions")),
        opening="Without the recent actions",
    ),
    Probe(
        "no_page",
        lambda row, _: _if_changed(row, _without(row.request, "page")),
        opening="Without the page's text, title and address",
    ),
    Probe(
        "lexical_wrong",
        _if_lexical_fails,
        opening="On the rows that `lexical` gets wrong",
        is_subset=True,
    ),
]
