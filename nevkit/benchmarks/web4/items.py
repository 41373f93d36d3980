"""Items as rows."""

from collections.abc import Iterator, Mapping
from typing import Any

from nevkit.benchmarks.web4.manifests import trimmed
from nevkit.benchmarks.web4.source import Dataset, items_file, manifests_file
from nevkit.core.row import Origin, Row
from nevkit.sources.jsonfiles import read_json, read_json_lines
from nevkit.systemone.protocol import options_of

BENCHMARK, CONFIG = "web4-bench", "v1"
COLUMNS: Mapping[str, type] = {
    "site": str,
    "situation": str,
    "intent": str,
    "language": str,
    "n_questions": int,
    "n_labels": int,
    "n_invariants": int,
}


def split_rows(dataset: Dataset, split: str) -> Iterator[Row]:
    for site, its_split in dataset.sites.items():
        if its_split == split:
            yield from _site_rows(dataset, site)


def _site_rows(dataset: Dataset, site: str) -> Iterator[Row]:
    split = dataset.sites[site]
    manifests, items = _read_site(dataset, site)
    origin = Origin(BENCHMARK, CONFIG, split, dataset.content_hash, dataset.data, len(items))
    sites = [name for name, its_split in dataset.sites.items() if its_split == split]
    site_position = list(dataset.sites).index(site)
    first_with: dict[str, str] = {}
    for position, item in enumerate(items):
        intent = item.get("intent") or {}
        columns = {
            "site": site,
            "situation": ", ".join(f"{name}={label}" for name, label in item["situation"].items()),
            "intent": intent.get("text"),
            # Not the situation's language: answers are grouped by that of the request.
            "language": intent.get("language", "english"),
            "n_questions": len(item["questions"]),
            "n_labels": len(item["labels"]),
            "n_invariants": len(item["invariants"]),
        }
        yield origin.row(
            item["id"],
            columns,
            {"state": item["state"], "questions": item["questions"]},
            version=dataset.version,
            sites=sites,
            order=[site_position, position],
            # Items with one state get one answer from a deterministic engine.
            cluster=first_with.setdefault(repr(item["state"]), item["id"]),
            half_is_true=True,
            questions=_questions(item),
            labels=item["labels"],
            invariants=item["invariants"],
            situation=item["situation"],
            manifests=manifests,
        )


def _read_site(dataset: Dataset, site: str) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    manifests_location = dataset.location(manifests_file(site))
    items_location = dataset.location(items_file(site))
    manifests = read_json(dataset.files[manifests_file(site)], manifests_location)
    lines = read_json_lines(dataset.files[items_file(site)], items_location)
    if dataset.data == "official":
        return trimmed(manifests), [item for _, item in lines]
    from nevkit.benchmarks.web4.checks import checked_items, checked_manifests

    kept = checked_manifests(manifests, manifests_location)
    return kept, checked_items(lines, kept, site, items_location)


def _questions(item: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    questions: dict[str, dict[str, Any]] = {}
    for name, asked in item["questions"].items():
        question = questions[name] = {"type": asked["type"], "kind": name.partition(":")[0]}
        if asked["type"] != "noul":
            question["options"] = options_of(asked)
    for label in item["labels"]:
        if label["questionId"] is not None:
            questions[label["questionId"]].setdefault("accept", label["accept"])
    return questions
