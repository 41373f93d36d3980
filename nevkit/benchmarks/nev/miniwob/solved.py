"""Playing episodes with `scripted`, and labelling each request of those that it wins."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Any

from nevkit.benchmarks.nev.miniwob import facts
from nevkit.benchmarks.nev.miniwob.task import MiniwobTask
from nevkit.benchmarks.nev.scripted.answers import SCRIPTED, labelled_questions
from nevkit.core.errors import BenchError, say, some
from nevkit.core.row import Row
from nevkit.inference.engines.base import Job
from nevkit.inference.engines.functions import BaselineEngine
from nevkit.inference.engines.player import Player
from nevkit.render.progress import progress_bar


def solved_steps(
    episodes: Sequence[tuple[str, int]], split: str, rule: str
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each step's id and record, in the order of `episodes`."""
    player = Player(BaselineEngine("scripted", SCRIPTED), MiniwobTask())
    jobs = [Job(Row({"task": t, "seed": seed}, {"id": f"{t}/{seed}"})) for t, seed in episodes]
    player.check(jobs)
    say(f"Playing {len(jobs):,} episodes for miniwob-steps ({split}). They are then cached.")
    traces = {}
    with closing(player.replies(jobs)) as replies, progress_bar(len(jobs), 0, "episodes") as bar:
        for job, reply in replies:
            if reply.error:
                raise BenchError(f"The episode {job.row.id} {reply.error}. Try again.")
            traces[job.row.id] = reply.prediction
            bar.update()
    if lost := [id for id, trace in traces.items() if trace["reward"] != 1]:
        say(f"Left out, because the script lost them: {some(sorted(lost))}.")
    for job in jobs:
        family, seen = facts.families()[job.row.request["task"]]
        meta = {"source": "miniwob", **job.row.request, "family": family, "seen": seen}
        meta |= {"group": family, "labelled_by": rule}
        for number, turn in enumerate(() if job.row.id in lost else traces[job.row.id]["turns"], 1):
            id, request = f"{job.row.id}/{number}", turn["request"]
            record = {"state": request["state"], "questions": labelled_questions(request)}
            yield id, record | {"_meta": {"id": id, **meta}}
