"""Deciding whether a file's answers may be reused, and taking stock of them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from nevkit.core.errors import BenchError, quoted
from nevkit.core.prediction import PREDICTIONS_FORMAT, PROBE_KEY
from nevkit.inference.runner.journal import Journal
from nevkit.inference.runner.plan import Plan
from nevkit.inference.runner.tally import has_failed

Key = tuple[str, int]
"""A row's id and a repeat."""
AFRESH = "Choose another file, or start afresh with --overwrite (overwrite=True)."


@dataclass
class Saved:
    meta: Mapping[str, Any] | None = None
    answered: set[Key] = field(default_factory=set)
    failed: set[Key] = field(default_factory=set)


def saved_meta(journal: Journal) -> Mapping[str, Any] | None:
    """None for a file that is absent or empty. Any file that no run wrote is refused."""
    empty = True
    for _, line in journal.lines():
        empty = False
        meta = line.get("meta")
        if isinstance(meta, dict) and "format" in meta and isinstance(meta.get("identity"), dict):
            return meta
    if not empty:
        raise journal.foreign()
    return None


def take_stock(
    journal: Journal,
    meta: Mapping[str, Any],
    plan: Plan,
    found: Callable[[Mapping[str, Any]], None],
) -> Saved:
    """Every saved answer must answer one of the plan's requests. `found` gets each."""
    if meta["format"] != PREDICTIONS_FORMAT:
        raise BenchError(
            f"{journal.location} has format {quoted(meta['format'])}, and this version writes "
            f"format {PREDICTIONS_FORMAT}. Upgrade nev-bench, or choose another file."
        )
    if meta.get("mixed"):
        raise BenchError(
            f"{journal.location} may hold two models' answers: the model changed during its run. "
            f"{AFRESH}"
        )
    if (PROBE_KEY in meta) != (PROBE_KEY in plan.meta):
        writer = "`probe`" if PROBE_KEY in meta else "a run, not by `probe`"
        raise BenchError(f"{journal.location} was written by {writer}. Choose another file.")
    for name in ("benchmark", "config", "protocol"):
        if meta.get(name) != plan.meta[name]:
            raise BenchError(
                f"{journal.location} answers other requests: its {name} is "
                f"{quoted(meta.get(name))}, not {quoted(plan.meta[name])}. {AFRESH}"
            )
    saved = Saved(meta)
    for number, line in journal.lines():
        at = f"{journal.location}, line {number}"
        if "id" not in line and line.get("meta") == meta:
            continue
        key = _key(line, plan, at)
        if key in saved.answered:
            raise BenchError(f"{at}: a second line for {quoted(key[0], 120)}. Keep one of the two.")
        if has_failed(line):
            saved.failed.add(key)
        else:
            saved.answered.add(key)
            found(line)
    return saved


def check_same_model(
    location: str, saved: Mapping[str, Any], now: Mapping[str, Any], vouched: bool
) -> None:
    """What is known to differ is always refused; what is unknown passes if the user vouches."""
    old, new = saved["identity"], now["identity"]
    compared = [
        ("engine", saved.get("engine"), now["engine"]),
        ("model", old.get("asked_for"), new["asked_for"]),
        ("settings", saved.get("settings"), now["settings"]),
    ]
    if now["engine"] == "function":
        compared.append(("function", saved.get("model"), now["model"]))
    # The server, or this version, may now say more of the same checkpoint.
    says_more = (
        bool(old.get("checkpoint")) and old["checkpoint"].items() < new["checkpoint"].items()
    )
    if old.get("checkpoint") and new["checkpoint"] and not says_more:
        compared.insert(1, ("checkpoint", old["checkpoint"], new["checkpoint"]))
    for what, before, after in compared:
        if before != after:
            raise BenchError(
                f"{location} holds another model's answers: its {what} was {quoted(before, 200)} "
                f"and is now {quoted(after, 200)}. {AFRESH}"
            )
    doubt = new["doubt"] or old.get("doubt")
    if says_more:
        doubt = f"less was known of its checkpoint then ({quoted(old['checkpoint'], 200)})"
    if old.get("origin") != new["origin"]:
        doubt = f"they came from {quoted(old.get('origin'), 200)}, not {quoted(new['origin'], 200)}"
    if doubt and not vouched:
        raise BenchError(
            f"{location} holds answers that may be another model's: {doubt}. If the model is the "
            "same, go on with --resume (resume=True). Else start afresh with --overwrite "
            "(overwrite=True)."
        )


def _key(line: Mapping[str, Any], plan: Plan, at: str) -> Key:
    id, repeat = line.get("id"), line.get("repeat", 0)
    if not isinstance(id, str):
        raise BenchError(f"{at}: neither an answer nor this run's meta line. Remove it.")
    if id not in plan.digests:
        raise BenchError(
            f"{at} answers other requests: this run has no row {quoted(id, 120)}. {AFRESH}"
        )
    if line.get("request") != plan.digests[id]:
        raise BenchError(
            f"{at} answers other requests: that of {quoted(id, 120)} has changed. {AFRESH}"
        )
    if type(repeat) is not int or repeat not in range(plan.repeats):
        raise BenchError(
            f"{at} holds repeat {quoted(repeat)}, counted from 0, and this run makes only "
            f"{plan.repeats}. Raise --repeats (repeats=). Or: {AFRESH}"
        )
    return id, repeat
