"""A run's meta line, and what the replies add to it."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

from nevkit import __version__
from nevkit.core import jsontext
from nevkit.core.errors import BenchError, quoted
from nevkit.core.prediction import PREDICTIONS_FORMAT
from nevkit.inference.engines.base import Engine, Reply
from nevkit.inference.runner.plan import Plan
from nevkit.inference.runner.resume import AFRESH

Meta = Mapping[str, Any]


def first_meta(plan: Plan, engine: Engine) -> Meta:
    identity = asdict(engine.identify())
    meta = {
        "format": PREDICTIONS_FORMAT,
        "version": __version__,
        "engine": identity.pop("engine"),
        "model": identity.pop("model"),
        "served_model": None,
        **_sent(plan, engine),
        **plan.meta,
        "identity": identity,
    }
    return _as_read_back(meta)


def resumed_meta(saved: Meta, meta: Meta) -> Meta:
    old, new = saved["identity"], meta["identity"]
    # A server that has fallen silent about its checkpoint must not erase what is known of it.
    identity = new if new["checkpoint"] or not old.get("checkpoint") else old
    named = {key: saved.get(key) for key in ("model", "served_model")}
    return {**meta, **named, "identity": identity}


def meta_after(reply: Reply, meta: Meta, plan: Plan, engine: Engine) -> Meta:
    """`meta` itself unless something has changed."""
    if engine.adapted != meta.get("adapted", {}):
        meta = _as_read_back({**meta, **_sent(plan, engine)})
    served, earlier = reply.model, meta["served_model"]
    if served is None or served == earlier:
        return meta
    if reply.router:
        # An earlier release saved the router's name.
        known = set() if earlier in (None, reply.router) else set(earlier.split("+"))
        if served in known:
            return meta
        served = "+".join(sorted({*known, served}))
        return {**meta, "served_model": served, "model": f"{reply.router}/{served}"}
    if earlier is not None:
        raise BenchError(
            f"The server now answers as {quoted(served)}, and the earlier answers are those of "
            f"{quoted(earlier)}. They are not mixed. {AFRESH}"
        )
    echoed = served == meta["identity"]["asked_for"]
    return {**meta, "served_model": served, "model": meta["model"] if echoed else served}


def routing_warnings(reply: Reply, meta: Meta) -> Iterator[str]:
    if reply.router and "+" in meta["served_model"]:
        yield (
            f"{quoted(reply.router)} chooses a checkpoint for each request, and more than one has "
            "answered. Each line names its own. To score one, name it with --model (model=)."
        )


def _sent(plan: Plan, engine: Engine) -> Meta:
    return {
        "settings": engine.settings(plan.first),
        "changed_settings": engine.changed_settings(plan.first),
        **({"adapted": engine.adapted} if engine.adapted else {}),
    }


def _as_read_back(meta: Meta) -> Meta:
    """So that it compares equal to a saved one."""
    return dict(jsontext.loads(jsontext.dumps(meta)))
