"""What scoring relies on in data that the published content hash does not vouch for."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from nevkit.benchmarks.web4.manifests import (
    COMPONENT,
    KINDS,
    PROMINENCE,
    REGION,
    RELEVANCE,
    SALIENCE,
    Manifests,
    apply_rules,
    trimmed,
)
from nevkit.benchmarks.web4.page import REGIONS
from nevkit.core.errors import BenchError, quoted, some
from nevkit.systemone.protocol import options_of

TYPES = dict(zip(KINDS, ("noul", "score", "choice", "choice", "score"), strict=True))
_INVARIANT_FIELDS: Mapping[str, Mapping[str, type]] = {
    "present": {"source": str},
    "absent": {"source": str},
    "hero": {"sources": list},
    "component": {"source": str, "in": list},
    "region": {"source": str, "in": list},
    "above": {"source": str, "below": str},
}


class _FaultError(Exception):
    pass


def checked_manifests(manifests: Any, location: str) -> dict[str, Any]:
    """The trimmed manifests."""
    with _reading(location):
        kept = trimmed(manifests)
        ids = [source["id"] for source in kept["sources"]]
        _need(_are_text(ids) and len(set(ids)) == len(ids), "each source needs its own id")
        for source in kept["sources"]:
            _check_source(source)
    return kept


def checked_items(
    lines: Iterable[tuple[int, Any]], manifests: Manifests, site: str, location: str
) -> list[dict[str, Any]]:
    items: dict[str, dict[str, Any]] = {}
    for number, item in lines:
        with _reading(f"{location}, line {number}"):
            id = item["id"]
            _need(id.startswith(f"{site}/"), f"the id {quoted(id)} does not start with {site}/")
            _need(id not in items, f"the id {quoted(id)} is used twice")
            _check_item(item, manifests)
            items[id] = item | {"labels": _distinct(item["labels"])}
    return list(items.values())


def _check_source(source: Mapping[str, Any]) -> None:
    name = quoted(source["id"])
    _need(bool(source["components"]), f"no component fits the source {name}")
    _need(len(source["default"]) == len(KINDS), f"the default of {name} is incomplete")
    for values in (source["default"], *(rule["then"] for rule in source["heuristics"])):
        _need(
            values.get(REGION, "hero") in REGIONS
            and type(values.get(PROMINENCE, 0)) in (int, float)
            and 0 <= values.get(PROMINENCE, 0) <= 2
            and isinstance(values.get(RELEVANCE, True), bool)
            and isinstance(values.get(COMPONENT, ""), str),
            f"a default or heuristic of {name} holds a value that pages do not have",
        )
    conditions = [source.get(key, {}) for key in ("audience", "mustInclude", "mustExclude")]
    for condition in conditions + [rule["when"] for rule in source["heuristics"]]:
        _need(
            condition == "always" or all(map(_are_text, condition.values())),
            f"a condition of {name} does not map buckets to lists of labels",
        )


def _check_item(item: Mapping[str, Any], manifests: Manifests) -> None:
    situation, questions = item["situation"], item["questions"]
    _need(isinstance(item["state"], dict), "`state` is not an object")
    _need(_are_text([*situation.values()]), "`situation` holds something other than text")
    _need(_are_text([*(item.get("intent") or {}).values()]), "`intent` is not text")
    _need(situation.get("arrival") != "crawler", "pages for crawlers are not supported")
    expected = {
        f"{kind}:{source.id}": kind
        for source in apply_rules(manifests, situation)
        for kind in KINDS
        if not source.must_exclude and (kind != COMPONENT or len(source.components) > 1)
    }
    differing = sorted(expected.keys() ^ questions.keys())
    _need(not differing, f"its questions and the manifests disagree on {some(differing)}")
    for name, kind in expected.items():
        _need(questions[name]["type"] == TYPES[kind], f"{quoted(name)} is not a {TYPES[kind]}")
        options = options_of(questions[name])
        _need(len(options) > 1 and _are_text(options), f"{quoted(name)} needs two options or more")
        _need(kind != REGION or set(options) <= set(REGIONS), f"{quoted(name)}: unknown region")
    _need(isinstance(item["labels"], list), "`labels` is not a list")
    for label in item["labels"]:
        _check_label(label, questions)
    _need(isinstance(item["invariants"], list), "`invariants` is not a list")
    for invariant in item["invariants"]:
        for field, type_ in _INVARIANT_FIELDS.get(invariant["type"], {}).items():
            _need(isinstance(invariant[field], type_), f"an invariant's `{field}` is malformed")


def _check_label(label: Mapping[str, Any], questions: Mapping[str, Any]) -> None:
    name, kind, accept = label["questionId"], label["kind"], label["accept"]
    wanted = bool if kind == RELEVANCE else int if kind in (SALIENCE, PROMINENCE) else str
    _need(
        kind in KINDS and isinstance(label["source"], str) and isinstance(accept, list),
        f"the label {quoted(label)} is malformed",
    )
    _need(
        {type(value) for value in accept} == {wanted} and len(set(accept)) == len(accept),
        f"a label of kind {kind} accepts {quoted(accept)}",
    )
    if name is not None:
        _need(
            name in questions and name == f"{kind}:{label['source']}",
            f"a label names the question {quoted(name)}, which is not its own",
        )
        _need(
            wanted is bool or set(map(str, accept)) <= set(options_of(questions[name])),
            f"the label of {quoted(name)} accepts something that is not an option",
        )


def _distinct(labels: list[Any]) -> list[Any]:
    return list({(e["kind"], e["source"], tuple(e["accept"])): e for e in labels}.values())


def _are_text(values: object) -> bool:
    return isinstance(values, list) and all(isinstance(value, str) for value in values)


def _need(condition: bool, fault: str) -> None:
    if not condition:
        raise _FaultError(fault)


@contextmanager
def _reading(location: str) -> Iterator[None]:
    try:
        yield
    except _FaultError as error:
        fault = str(error)
    except KeyError as error:
        fault = f"{quoted(error.args[0])} is missing or unknown"
    except (TypeError, AttributeError):
        fault = "a field has the wrong type"
    else:
        return
    raise BenchError(f"{location}: {fault}. Fix it to follow the layout of web4-bench v1.")
