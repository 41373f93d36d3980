"""Upstream's challenge: a small open model whose pages are as good as Jev's."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from nevkit.benchmarks.web4.judging import RULES_ENGINE
from nevkit.benchmarks.web4.source import upstream
from nevkit.core.task import Figures

_RATES = {"decision_accuracy": "decision accuracy", "invariant_pass_rate": "invariant pass rate"}


class Condition(NamedTuple):
    name: str
    found: object
    met: bool | None
    """None where the entry does not declare it, or there is no bar to measure against."""


def bar() -> Mapping[str, float]:
    entry = next(entry for entry in upstream()["published"] if entry["id"] == upstream()["bar"])
    return {name: entry["splits"]["test"][name] for name in _RATES}


def declared_conditions(meta: Mapping[str, Any]) -> list[Condition]:
    limit, size = upstream()["max_weights_gb"], meta.get("weightsGB")
    engine, open_weights, offline = (meta.get(key) for key in ("engine", "openWeights", "offline"))
    small = isinstance(size, int | float) and not isinstance(size, bool) and size <= limit
    return [
        Condition("the engine is not the rules", engine, engine != RULES_ENGINE),
        _declared("open weights", open_weights, open_weights is True),
        _declared("runs offline", offline, offline is True),
        _declared(f"weights of at most {limit} GB", size, small),
    ]


def measured_conditions(test: Figures, prefix: str = "") -> list[Condition]:
    return [
        Condition(
            f"test {_RATES[name]} of at least {least:g}",
            test[prefix + name],
            test[prefix + name] >= least,
        )
        for name, least in bar().items()
    ]


def challenge_figures(meta: Mapping[str, Any] | None, test: Figures | None) -> Figures:
    """`test` holds the figures of the whole published test split, if that was scored."""
    if meta is None or test is None:
        return {"meets_challenge": None, "challenge_through_rules": None}
    meets = all(c.met for c in declared_conditions(meta) + measured_conditions(test))
    alone = all(c.met for c in measured_conditions(test, "engine_only_"))
    return {"meets_challenge": meets, "challenge_through_rules": meets and not alone}


def _declared(name: str, found: object, met: bool) -> Condition:
    return Condition(name, found, None if found is None else met)
