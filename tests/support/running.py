"""Short ways to run an engine in a test."""

import json

from nevkit.core.errors import warn
from nevkit.inference.engines.base import EngineOptions
from nevkit.inference.engines.choose import choose_engine
from nevkit.inference.runner.plan import make_plan
from nevkit.inference.runner.run import Saving, run_plan


def ask(rows, engine, out=None, *, resume=False, overwrite=False, **options):
    """The lines of a run by id, and its outcome."""
    rows, lines = list(rows), {}
    plan = make_plan(lambda: rows)
    saving = out and Saving(out, overwrite, resume)
    chosen = choose_engine(engine, plan.task, EngineOptions(**options))
    outcome = run_plan(plan, chosen, saving, lambda line: lines.update({line["id"]: line}), warn)
    return lines, outcome


def scored(cli, *arguments):
    status, out, err = cli(*arguments, "--format", "json")
    assert status == 0, err
    return json.loads(out)


def number_of(body):
    """Which made-up record a request is of."""
    return int(body["questions"]["operation"]["instructions"]["step"].split()[-1])


def hurry(monkeypatch):
    """Shorten the waits between attempts."""
    monkeypatch.setattr("nevkit.inference.engines.http.client.FIRST_BACKOFF", 0.002)
    monkeypatch.setattr("nevkit.inference.engines.http.client.LONGEST_BACKOFF", 0.02)
