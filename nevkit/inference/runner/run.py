"""The run: reuse what is saved, ask for the rest, and save each reply as it comes."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from nevkit.core.errors import BenchError, MixedError, quoted, say
from nevkit.inference.engines.base import Engine, Job, Reply
from nevkit.inference.runner.journal import Journal, encoded
from nevkit.inference.runner.meta import first_meta, meta_after, resumed_meta, routing_warnings
from nevkit.inference.runner.opening import replies_or_stop
from nevkit.inference.runner.plan import Plan
from nevkit.inference.runner.resume import Saved, check_same_model, saved_meta, take_stock
from nevkit.inference.runner.tally import Tally
from nevkit.render.progress import progress_bar
from nevkit.sources.jsonlines import LineError

Line = Mapping[str, Any]


@dataclass(frozen=True)
class Saving:
    out: str | os.PathLike[str]
    overwrite: bool = False
    resume: bool = False
    """The user vouches that the model is the same, where that cannot be established."""
    trusts_functions: bool = False
    """Take the same function for the same model, with a warning."""


def saving_to(
    out: str | os.PathLike[str] | None,
    overwrite: bool,
    resume: bool,
    *,
    trusts_functions: bool = True,
) -> Saving | None:
    """Where saving is optional."""
    if out is None and resume:
        raise BenchError("There is nothing to resume from. Name the file with --out (out=).")
    return None if out is None else Saving(out, overwrite, resume, trusts_functions)


@dataclass(frozen=True)
class Outcome:
    meta: Mapping[str, Any]
    tally: Tally


def run_plan(
    plan: Plan,
    engine: Engine,
    saving: Saving | None = None,
    keep: Callable[[Line], None] = lambda line: None,
    warn: Callable[[str], None] = lambda warning: None,
) -> Outcome:
    """`keep` gets every line that counts, reused or new. The run itself holds none of them.

    `warn` gets each warning as it arises, since a run may take hours.
    """
    tally, saved, told = Tally(), Saved(), set[str]()

    def tell(warnings: Iterable[str]) -> None:
        for warning in warnings:
            if warning not in told:
                told.add(warning)
                warn(warning)

    def count(line: Line) -> None:
        tally.add(line)
        keep(line)

    tell(engine.warnings)
    with ExitStack() as stack:
        journal = stack.enter_context(Journal(saving.out)) if saving else None
        if journal and saving:
            saved = _open(journal, saving, plan, count)
        tally.reused = len(saved.answered)
        missing = plan.n_requests - tally.reused
        if plan.private and engine.remote and missing:
            say(
                f"Sending {plan.private} test content to {engine.remote}. It must stay out of "
                "training data: check that this host does not keep or train on requests."
            )
        engine.check(_jobs(plan, saved))
        if saved.meta and saved.answered:
            engine.resume(saved.meta.get("adapted") or {})
        meta = first_meta(plan, engine)
        if journal and saving and saved.meta and saved.answered:
            tell(_check_reuse(journal.location, saved.meta, meta, saving))
            meta = resumed_meta(saved.meta, meta)
            if journal.torn or meta != saved.meta:
                journal.write_meta(meta)
        doubted = bool(meta["identity"]["doubt"])
        stack.enter_context(_accounting(tally, journal, doubted))
        unit = "episodes" if plan.task.info.request_format == "episode" else "requests"
        progress = stack.enter_context(progress_bar(plan.n_requests, tally.reused, unit))
        jobs = partial(_jobs, plan, saved)
        replies = engine.replies(jobs()) if saved.answered else replies_or_stop(engine, jobs)
        try:
            for job, reply in stack.enter_context(closing(replies)):
                meta = meta_after(reply, meta, plan, engine)
                line, data = _readable_line(job, reply, plan)
                if journal:
                    journal.append(meta, data)
                tally.asked += 1
                tell([*engine.warnings, *routing_warnings(reply, meta)])
                count(line)
                progress.update()
                if "error" in line:
                    progress.set_postfix(unanswered=tally.faults.total(), refresh=False)
        except MixedError as error:
            if journal:
                journal.write_meta({**meta, "mixed": str(error)})
            raise
    return Outcome(meta, tally)


def _open(journal: Journal, saving: Saving, plan: Plan, count: Callable[[Line], None]) -> Saved:
    if saving.overwrite and saving.resume:
        raise BenchError("--overwrite and --resume exclude each other. Pass only one.")
    meta = saved_meta(journal)
    if meta is None or saving.overwrite:
        journal.forget()
        return Saved()
    saved = take_stock(journal, meta, plan, count)
    if journal.torn:
        say(f"{journal.location}: its last line was cut short, and is dropped.")
    return saved


def _check_reuse(
    location: str, saved: Mapping[str, Any], meta: Mapping[str, Any], saving: Saving
) -> Iterator[str]:
    """Refuse another model's answers, and warn of those that may be."""
    old, new = saved["identity"], meta["identity"]
    trusted = saving.trusts_functions and meta["engine"] == "function" and old == new
    check_same_model(location, saved, meta, saving.resume or trusted)
    if trusted and new["doubt"] and not saving.resume:
        yield (
            f"Reusing the answers in {location}, which a function of this name and code gave. If "
            "its weights have changed since, pass overwrite=True, or give each version its own "
            "model= name."
        )
    if old.get("code") != new["code"] and not saving.resume:
        yield (
            f"Reusing the answers in {location}, which other code gave under the name "
            f"{quoted(new['asked_for'])}. If it answers differently, start afresh with "
            "--overwrite (overwrite=True)."
        )


def _jobs(plan: Plan, saved: Saved) -> Iterator[Job]:
    if len(saved.answered) == plan.n_requests:
        return
    seen: set[str] = set()
    for row in plan.rows():
        if row.id not in seen:
            seen.add(row.id)
            for repeat in range(plan.repeats):
                if (row.id, repeat) not in saved.answered:
                    yield Job(row, repeat, (row.id, repeat) in saved.failed)


def _readable_line(job: Job, reply: Reply, plan: Plan) -> tuple[Line, bytes]:
    """A reply that could not be read back fails its row, whether or not this run is saved."""
    line = _line(job, reply, plan)
    try:
        return line, encoded(line)
    except LineError as error:
        line = _line(job, Reply.unsaveable(error), plan)
    try:
        return line, encoded(line)
    except LineError as error:
        raise BenchError(f"The id {quoted(job.row.id)} is {error}. Shorten it.") from None


def _line(job: Job, reply: Reply, plan: Plan) -> Line:
    line: dict[str, Any] = {"id": job.row.id}
    if plan.task.info.max_repeats > 1:
        line["repeat"] = job.repeat
    line["prediction"] = reply.prediction
    line |= reply.stated()
    if reply.latency_ms is not None:
        line["latency_ms"] = round(reply.latency_ms, 2)
    return line | {"request": plan.digests[job.row.id]}


@contextmanager
def _accounting(tally: Tally, journal: Journal | None, doubted: bool) -> Iterator[None]:
    """However the run ends, say what it did."""
    advice = ""
    try:
        yield
    except KeyboardInterrupt:
        advice = f" To go on, run it again{' with --resume (resume=True)' if doubted else ''}."
        raise
    finally:
        unanswered = f" ({tally.faults.total():,} refused or failed)" if tally.faults else ""
        if journal:
            saved = f" Saved in {journal.location}.{advice}" if tally.reused + tally.asked else ""
            say(f"{tally.reused:,} answers reused, {tally.asked:,} asked for{unanswered}.{saved}")
        else:
            say(f"{tally.asked:,} answers asked for{unanswered}.")
