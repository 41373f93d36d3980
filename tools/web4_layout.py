"""Writes made-up sites in web4-bench's layout: for the demo, and for tests that need their own."""

import gzip
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nevkit.benchmarks.web4.manifests import (
    COMPONENT,
    PROMINENCE,
    REGION,
    RELEVANCE,
    SALIENCE,
    apply_rules,
    trimmed,
)
from nevkit.benchmarks.web4.source import SPLITS, content_hash, items_file, manifests_file

Json = dict[str, Any]

# Each component's description, shape and needed fields; its rank is its place here.
COMPONENTS = {
    "photo-strip": ("A row of large photos", "media-list", ["image"]),
    "link-list": ("Titles as plain links, light to load", "media-list", ["title"]),
    "price-list": ("Names with their prices, a line each", "list", ["title", "value"]),
    "card-row": ("A card for each entry, to skim", "list", ["title"]),
    "plain-table": ("A dense table, to look things up", "list", ["title"]),
    "week-table": ("The times of the whole week", "schedule", []),
    "open-now": ("One line saying whether it is open at this moment", "schedule", []),
    "street-map": ("A map with the address", "geo", []),
    "route-button": ("A button that starts turn-by-turn directions", "geo", []),
    "notice": ("A short boxed message", "record", ["title"]),
}
ASKED = {
    RELEVANCE: ("noul", "Should this visitor's page show this source?", None),
    SALIENCE: (
        "score",
        "How much does this source matter to this visitor?",
        ["hidden: not at all", "minor: a little", "standard: as much as most", "featured: a lot"],
    ),
    COMPONENT: ("choice", "Which component suits this source and this visitor?", None),
    REGION: (
        "choice",
        "Which part of this visitor's page should hold this source?",
        {
            "hero": "The first thing seen",
            "primary": "The body of the page",
            "secondary": "Below the body",
            "aside": "A narrow column beside the body",
            "footer": "The very end",
        },
    ),
    PROMINENCE: ("score", "How far should this source stand out?", ["quiet", "plain", "loud"]),
}


@dataclass(frozen=True)
class Visit:
    name: str
    situation: Mapping[str, str]
    intent: Json | None = None


@dataclass(frozen=True)
class Site:
    name: str
    title: str
    split: str
    sources: Sequence[Json]
    visits: Sequence[Visit]
    labels: Callable[[Visit], Iterable[tuple[str, str, list[Any]]]]
    """Each label's kind, source and accepted outcomes."""
    invariants: Callable[[Visit], Iterable[Json]] = field(default=lambda _: ())


def source(id: str, shape: str, what: str, default: tuple[Any, ...], **rules: Any) -> Json:
    """`default` is whether to include it, then its salience, region and prominence."""
    fields = {"media-list": ["image", "title"], "list": ["title", "value"], "record": ["title"]}
    return {
        "id": id,
        "shape": shape,
        "label": id.replace("-", " ").capitalize(),
        "what": what,
        "access": "public",
        "fields": {name: {"path": name, "trust": "owner"} for name in fields.get(shape, [])},
        "default": dict(zip(("include", "salience", "region", "prominence"), default, strict=True)),
        "heuristics": [],
    } | rules


def write_dataset(folder: Path, sites: Sequence[Site], version: str) -> None:
    files, counts = {}, {}
    for site in sites:
        manifests = _manifests(site)
        items = sorted((_item(site, manifests, v) for v in site.visits), key=lambda i: i["id"])
        files[manifests_file(site.name)] = _lines([manifests])
        files[items_file(site.name)] = _lines(items)
        labels = sum(len(item["labels"]) for item in items)
        counts[site.name] = {"split": site.split, "title": site.title}
        counts[site.name] |= {"items": len(items), "labels": labels}
    index = {
        "name": "web4-bench",
        "version": version,
        "contentHash": content_hash(files),
        "license": "MIT",
        "splits": {split: _split(counts, split) for split in SPLITS},
        "sites": counts,
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "dataset.json").write_text(json.dumps(index, indent=2) + "\n", encoding="utf-8")
    for name, data in files.items():
        (folder / f"{name}.gz").write_bytes(gzip.compress(data, mtime=0))


def _split(counts: Mapping[str, Json], split: str) -> Json:
    sites = {name: facts for name, facts in counts.items() if facts["split"] == split}
    totals = {key: sum(facts[key] for facts in sites.values()) for key in ("items", "labels")}
    return {"sites": list(sites), **totals}


def _lines(values: Iterable[Json]) -> bytes:
    texts = (json.dumps(value, ensure_ascii=False, separators=(",", ":")) for value in values)
    return "".join(f"{text}\n" for text in texts).encode()


def _manifests(site: Site) -> Json:
    components = [
        {
            "id": id,
            "what": what,
            "accepts": [{"shape": shape, "requires": requires, "rank": rank}],
            "mediaHeavy": id == "photo-strip",
            **({"fallback": "link-list"} if id == "photo-strip" else {}),
        }
        for rank, (id, (what, shape, requires)) in enumerate(COMPONENTS.items(), 1)
    ]
    return {"site": site.name, "sources": site.sources, "components": components}


def _item(site: Site, manifests: Json, visit: Visit) -> Json:
    questions = {}
    applied = apply_rules(trimmed(manifests), visit.situation)
    for declared, rules in zip(site.sources, applied, strict=True):
        if not rules.must_exclude:
            questions |= _questions(declared, rules.components)
    labels = [
        {
            "questionId": f"{kind}:{id}" if f"{kind}:{id}" in questions else None,
            "kind": kind,
            "source": id,
            "accept": accept,
        }
        for kind, id, accept in site.labels(visit)
    ]
    request = {"visitor_request": visit.intent["text"]} if visit.intent else {}
    return {
        "id": f"{site.name}/{visit.name}",
        "site": site.name,
        "split": site.split,
        "state": {**visit.situation, **request},
        "questions": questions,
        "labels": labels,
        "invariants": list(site.invariants(visit)),
        "situation": visit.situation,
        **({"intent": visit.intent} if visit.intent else {}),
    }


def _questions(declared: Json, components: Sequence[str]) -> Json:
    about = {key: declared[key] for key in ("id", "what")}
    if "audience" in declared:
        wanted = (f"{bucket} is {' or '.join(its)}" for bucket, its in declared["audience"].items())
        about["audience"] = " and ".join(wanted)
    questions = {}
    for kind, (type_, question, criteria) in ASKED.items():
        if kind == COMPONENT and len(components) < 2:
            continue
        options = {id: COMPONENTS[id][0] for id in components} if kind == COMPONENT else criteria
        questions[f"{kind}:{declared['id']}"] = {
            "type": type_,
            "instructions": {"question": question, "source": about},
            **({"criteria": options} if options else {}),
        }
    return questions
