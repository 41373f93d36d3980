"""A task whose rows are episodes, and whose predictions are traces."""

import copy
import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from nevkit.browser.endings import FAILURES, HARNESS, EpisodeVerdict, judge_episodes
from nevkit.browser.episode_view import episode_mistakes, view_episode
from nevkit.browser.trace import RULE
from nevkit.core.info import Metric, TaskInfo
from nevkit.core.options import Options
from nevkit.core.prediction import Prediction
from nevkit.core.row import Reference, Row
from nevkit.core.task import Figures, Task
from nevkit.core.verdict import Verdict, rate
from nevkit.core.views import Mistake, Part

if TYPE_CHECKING:
    from nevkit.browser.episode import Episode

EPISODE_INFO = TaskInfo(
    rule=RULE,
    request_format="episode",
    is_local=True,
    metrics=(
        Metric("task_success", "Task success", "Episodes won, by the page's reward or the check"),
        Metric("reward_above_zero", "Reward above 0", "With part marks as wins", brief=True),
        Metric("task_success_played", "Success when played", "Failures of the harness left out"),
        *(
            Metric(f"ended_{name}", f"Ended: {name.replace('_', ' ')}", meaning, False)
            for name, meaning in FAILURES.items()
        ),
        Metric("n_harness_failures", "Harness failures", "Not the model's", False, "number"),
        Metric("actions_mean", "Actions", "Mean for an episode", False, "number"),
        Metric("request_ms_median", "Request, median", "Milliseconds", False, "number"),
        Metric("request_ms_p90", "Request, 90th percentile", "Milliseconds", False, "number"),
        Metric("action_ms_median", "Action, median", "Milliseconds to settle", False, "number"),
        Metric("action_ms_p90", "Action, 90th percentile", "The same", False, "number"),
    ),
)


class EpisodeTask(Task):
    """A row's `request` describes its episode, and is sent to no model.

    Its reference has a `cluster`, and a `check` unless the page gives a reward.
    """

    info = EPISODE_INFO

    @abstractmethod
    def episode(self, row: Row) -> "Episode":
        """Raises `BenchError` if it cannot be played on this machine."""

    def as_asked(self) -> Task:
        """As an engine sees it: a source of System One requests."""
        asked = copy.copy(self)
        asked.info = replace(self.info, request_format="systemone")
        return asked

    def judge(
        self, references: Sequence[Reference], predictions: Sequence[Prediction], options: Options
    ) -> Sequence[Verdict]:
        return judge_episodes(references, predictions)

    def summarise(self, verdicts: Sequence[Verdict], options: Options) -> Figures:
        own = [verdict for verdict in verdicts if isinstance(verdict, EpisodeVerdict)]
        played = [verdict for verdict in own if verdict.ending not in (None, HARNESS)]
        requests = sorted(ms for verdict in played for ms in verdict.request_ms)
        actions = sorted(ms for verdict in played for ms in verdict.action_ms)
        return super().summarise(verdicts, options) | {
            "n_harness_failures": sum(verdict.ending == HARNESS for verdict in own),
            "actions_mean": rate(len(actions), len(played)),
            "request_ms_median": _nearest_rank(requests, 0.5),
            "request_ms_p90": _nearest_rank(requests, 0.9),
            "action_ms_median": _nearest_rank(actions, 0.5),
            "action_ms_p90": _nearest_rank(actions, 0.9),
        }

    def view(self, row: Row, verdict: Verdict | None) -> Sequence[Part]:
        return view_episode(row, verdict if isinstance(verdict, EpisodeVerdict) else None)

    def mistakes(self, row: Row, verdict: Verdict) -> Sequence[Mistake]:
        assert isinstance(verdict, EpisodeVerdict)
        return episode_mistakes(row, verdict)


def _nearest_rank(ordered: Sequence[float], share: float) -> float | None:
    return ordered[math.ceil(share * len(ordered)) - 1] if ordered else None
