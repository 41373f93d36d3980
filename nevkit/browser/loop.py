"""The rule `fast-loop-1`: Contingency's fast loop. docs/live.md states it in full."""

import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

from nevkit.browser.actions import act
from nevkit.browser.decisions import NEXT, Answered, Move
from nevkit.browser.episode import REQUESTS_PER_STEP, Assignment, Episode, Goal
from nevkit.browser.tab import BrowserError, Tab
from nevkit.browser.tabs import Tabs
from nevkit.browser.trace import RULE, TRACE_FORMAT, Action, Stop, Trace, Turn
from nevkit.core.errors import BenchError, quoted
from nevkit.core.prediction import Details
from nevkit.core.row import Request
from nevkit.pages import wording
from nevkit.pages.live import Live
from nevkit.pages.names import tidy
from nevkit.pages.view import PageView
from nevkit.pages.visible import visible_text
from nevkit.systemone.answers import MalformedError, answers_of

DONE_BEFORE_ACTING, DONE_AFTER_ACTING = 0.9, 0.5
TRIES = 3
"""Of an episode in which the browser or the page fails."""

Ask = Callable[[Request], Awaitable[tuple[Any, Details]]]


async def play(episode: Episode, tabs: Tabs, ask: Ask) -> Trace:
    for attempt in range(TRIES):
        trace = Trace(trace_format=TRACE_FORMAT, rule=RULE, episode=episode.id)
        start = time.perf_counter()
        try:
            async with tabs.tab(episode.site, fresh=attempt > 0) as tab:
                await _Loop(episode, await _started(episode, tab), tab, ask, trace).run()
        except BrowserError as error:
            trace.stop, trace.cause = "harness", episode.secrets.hide(str(error))
        trace.seconds = round(time.perf_counter() - start, 3)
        if trace.stop != "harness":
            break
    return trace


async def first_request(episode: Episode, tabs: Tabs) -> Request:
    try:
        async with tabs.tab(episode.site) as tab:
            assignment = await _started(episode, tab)
            inputs = episode.secrets.offered(assignment.inputs)
            return _request_for(await tab.read(episode.secrets), assignment.goals, inputs, ())
    except BrowserError as error:
        cause = episode.secrets.hide(str(error))
        raise BenchError(f"The episode {quoted(episode.id)} does not start ({cause}).") from None


async def _started(episode: Episode, tab: Tab) -> Assignment:
    assignment = await episode.start(tab)
    await tab.settle()
    return assignment


def _request_for(
    view: PageView, goals: Sequence[Goal], inputs: Mapping[str, str], history: Sequence[str]
) -> Request:
    """About the first of `goals`, and the one after it."""
    questions: dict[str, wording.Question] = {}
    for prefix, goal in zip(("", NEXT), goals, strict=False):
        own = wording.done_question(goal.condition) if goal.condition else {}
        own |= wording.open_questions(goal.instruction, view.elements, inputs)
        questions |= {prefix + name: question for name, question in own.items()}
    return {"state": view.state(history), "questions": questions}


class _Loop:
    def __init__(
        self, episode: Episode, assignment: Assignment, tab: Tab, ask: Ask, trace: Trace
    ) -> None:
        self.episode, self.tab, self.ask, self.trace = episode, tab, ask, trace
        self.goals, self.inputs = assignment.goals, assignment.inputs
        self.offered = episode.secrets.offered(assignment.inputs)
        self.history: list[str] = []
        self.at = self.n_requests = self.n_actions = 0
        """The step, and what it has used."""
        self.was_blocked = False

    async def run(self) -> None:
        trace, stop = self.trace, None
        while (stop := stop or self._limit()) is None:
            stop = await self._turn()
        trace.blocked_hosts = self.episode.secrets.hide_all(self.tab.blocked_hosts)
        if stop == "intervention":
            trace.cause = self.episode.secrets.hide(f"the page went to {self.tab.left_for}")
        elif stop != "finished":
            view = await self.tab.read(self.episode.secrets)
            trace.last_page = view.state(self.history)
            if self.episode.phrases and isinstance(view.page, Live):
                text = visible_text(view.page, view.elements, self.episode.secrets)
                trace.found = {phrase: phrase in text for phrase in self.episode.phrases}
        trace.stop = stop

    def _limit(self) -> Stop | None:
        most = self.episode.max_actions
        if self.tab.left_for is not None:
            return "intervention"
        if self.at == len(self.goals):
            return "done"
        is_spent = len(self.history) >= most if most else self.n_requests >= REQUESTS_PER_STEP
        return "exhausted" if is_spent else None

    async def _turn(self) -> Stop | None:
        view = await self.tab.read(self.episode.secrets)
        request = _request_for(view, self.goals[self.at :], self.offered, self.history)
        start = time.perf_counter()
        prediction, details = await self.ask(request)
        stated = details.stated()
        turn = Turn(
            step=self.at + 1,
            request=request,
            answer=prediction,
            ms=round(stated.pop("latency_ms", (time.perf_counter() - start) * 1000), 2),
            details=stated,
            decision="no answer",
            left_out=len(view.page.listed) - len(view.elements) if view.page else 0,
        )
        self.trace.turns.append(turn)
        self.n_requests += 1
        if prediction is None:
            self.trace.cause = details.error
            return "error"
        try:
            move = self._decide(turn)
        except MalformedError as error:
            turn.decision, self.trace.cause = "unusable", str(error)
            return "error"
        return None if move is None else await self._make(move, view, turn)

    def _decide(self, turn: Turn) -> Move | None:
        """None where the step is done, and the next one needs a request of its own."""
        questions = turn.request["questions"]
        answered = Answered(questions, answers_of(turn.answer, questions) or {})
        if answered.done() < (DONE_AFTER_ACTING if self.n_actions else DONE_BEFORE_ACTING):
            move = answered.move()
            is_blocked = move.operation == wording.BLOCKED
            turn.decision = "act" if move.index else "blocked" if is_blocked else "no target"
            return move
        turn.decision = "done"
        self.at, self.n_requests, self.n_actions, self.was_blocked = self.at + 1, 0, 0, False
        following = Answered(questions, answered.answers, NEXT)
        if not following.has("operation") or following.done() >= DONE_BEFORE_ACTING:
            return None
        self.n_requests = 1
        return following.move()

    async def _make(self, move: Move, view: PageView, turn: Turn) -> Stop | None:
        if move.index is None:
            if self.was_blocked:
                return "blocked"
            self.was_blocked = True
            await self.tab.settle()
            return None
        element = next(element for element in view.elements if element.index == move.index)
        assert isinstance(view.page, Live)
        secrets, start = self.episode.secrets, time.perf_counter()
        text = self.inputs.get(move.input or "", "")
        outcome = await act(self.tab, view.page, element, text, secrets)
        turn.action = action = Action(
            step=self.at + 1,
            operation=move.operation,
            index=move.index,
            element=wording.described(element),
            input=move.input,
            value=None if move.operation == "CLICK" else self.offered.get(move.input or "", ""),
            effect=outcome.effect,
            failure=outcome.failure and tidy(secrets.hide(outcome.failure)),
            dialogs=list(map(tidy, secrets.hide_all(self.tab.dialogs))),
            ms=round((time.perf_counter() - start) * 1000, 2),
        )
        self.history.append(action.line())
        self.n_actions, self.was_blocked = self.n_actions + 1, False
        if self.tab.left_for is None:
            self.trace.reward = await self.episode.reward(self.tab)
        return None if self.trace.reward is None else "finished"
