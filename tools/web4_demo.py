"""Writes web4's demo data: four made-up sites. Run `python -m tools.web4_demo [FOLDER]`.

The labels are model-written rules of thumb. As upstream's do, they know more than the manifests'
heuristics, and leave some kinds of question without labels.
"""

import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

from nevkit.benchmarks.web4.manifests import COMPONENT, REGION, RELEVANCE, SALIENCE
from nevkit.core.registry import demo_folder
from tools.web4_layout import Json, Site, Visit, source, write_dataset

Label = tuple[str, str, list[Any]]
DEVICES = ("desktop", "mobile")


def visits(**buckets: tuple[str, ...]) -> list[Visit]:
    """Every combination of the buckets' labels."""
    situations = (dict(zip(buckets, labels, strict=True)) for labels in product(*buckets.values()))
    return [
        Visit(
            ",".join(f"{bucket}={label}" for bucket, label in situation.items()),
            situation | {"language": "english", "mediaBudget": "high"},
        )
        for situation in situations
    ]


def bakery_labels(visit: Visit) -> Iterator[Label]:
    time, visitor, device = (visit.situation[key] for key in ("dayPart", "visitor", "device"))
    yield RELEVANCE, "morning-loaves", [time == "morning"]
    yield RELEVANCE, "evening-discount", [time == "evening" and visitor != "far"]
    yield RELEVANCE, "cake-photos", [visitor != "at-the-door"]
    yield SALIENCE, "opening-hours", [1, 2] if visitor == "far" else [2, 3]
    yield COMPONENT, "opening-hours", ["week-table" if visitor == "far" else "open-now"]
    if visitor != "at-the-door":
        on_the_way = visitor == "nearby" and device == "mobile"
        yield COMPONENT, "directions", ["route-button" if on_the_way else "street-map"]
        yield REGION, "cake-photos", ["hero", "primary"]
        yield SALIENCE, "cake-photos", [2, 3]
    if time == "morning":
        yield SALIENCE, "morning-loaves", [2, 3]


def bakery_invariants(visit: Visit) -> Iterator[Json]:
    yield {"type": "present", "source": "opening-hours"}
    if visit.situation["dayPart"] == "evening":
        yield {"type": "absent", "source": "morning-loaves"}
    if visit.situation["visitor"] == "far":
        yield {"type": "hero", "sources": ["cake-photos"]}


BAKERY = Site(
    "bakery",
    "A corner bakery (demo)",
    "dev",
    [
        source(
            "cake-photos",
            "media-list",
            "Photos of cakes to order, for people who are not in the shop",
            (True, "featured", "hero", 2),
            audience={"visitor": ["far", "nearby"]},
        ),
        source(
            "morning-loaves",
            "list",
            "The loaves out of the oven this morning, with prices",
            (False, "standard", "primary", 1),
            audience={"dayPart": ["morning"]},
            mustExclude={"dayPart": ["evening"]},
            heuristics=[{"when": {"dayPart": ["morning"]}, "relevant": True}],
        ),
        source(
            "evening-discount",
            "record",
            "What is left is half price in the evening, for people who can come by",
            (False, "standard", "primary", 1),
            heuristics=[{"when": {"dayPart": ["evening"]}, "relevant": True}],
        ),
        source(
            "opening-hours",
            "schedule",
            "When the bakery is open",
            (True, "standard", "aside", 0),
            mustInclude={"visitor": ["at-the-door"]},
            heuristics=[{"when": {"visitor": ["at-the-door"]}, "component": "open-now"}],
        ),
        source("directions", "geo", "How to get to the bakery", (True, "standard", "secondary", 0)),
    ],
    visits(
        dayPart=("morning", "afternoon", "evening"),
        visitor=("far", "nearby", "at-the-door"),
        device=DEVICES,
    ),
    bakery_labels,
    bakery_invariants,
)

# What a reader asks, in which language, and the source that answers it.
REQUESTS = [
    ("When is my book due back?", "english", "my-loans"),
    ("Can I renew my loans?", "english", "my-loans"),
    ("Which new novels came in?", "english", "new-books"),
    ("Is a study room free today?", "english", "study-rooms"),
    ("I need a quiet room for two hours", "english", "study-rooms"),
    ("¿Qué libros nuevos hay?", "spanish", "new-books"),
]


def library_labels(visit: Visit) -> Iterator[Label]:
    wanted = next(id for text, _, id in REQUESTS if visit.intent and text == visit.intent["text"])
    if visit.intent and visit.intent["language"] == "english":
        yield from (
            (RELEVANCE, id, [id == wanted]) for id in ("my-loans", "new-books", "study-rooms")
        )


LIBRARY = Site(
    "library",
    "A town library's help desk (demo)",
    "dev",
    [
        source(
            "my-loans",
            "list",
            "The reader's loans, when each book is due, and how to renew",
            (True, "standard", "primary", 1),
        ),
        source(
            "new-books",
            "media-list",
            "Covers of new novels and other books",
            (True, "minor", "secondary", 0),
        ),
        source(
            "study-rooms",
            "schedule",
            "When each quiet study room is free",
            (False, "standard", "primary", 1),
        ),
    ],
    [
        Visit(f"{visit.name},q={number}", visit.situation, {"text": text, "language": language})
        for visit in visits(device=DEVICES)
        for number, (text, language, _) in enumerate(REQUESTS, 1)
    ],
    library_labels,
)


def museum_labels(visit: Visit) -> Iterator[Label]:
    phase, weather = visit.situation["visitPhase"], visit.situation["weather"]
    yield RELEVANCE, "tickets", [phase == "planning"]
    yield RELEVANCE, "garden-tour", [phase == "inside" and weather == "sunny"]
    yield RELEVANCE, "highlights", [phase != "on-the-way"]
    yield RELEVANCE, "getting-there", [phase != "inside"]
    if phase != "inside":
        yield COMPONENT, "getting-there", ["street-map" if phase == "planning" else "route-button"]


def museum_invariants(visit: Visit) -> Iterator[Json]:
    phase = visit.situation["visitPhase"]
    if phase == "on-the-way":
        yield {"type": "component", "source": "getting-there", "in": ["route-button"]}
        yield {"type": "above", "source": "getting-there", "below": "highlights"}
    yield {"type": "present" if phase == "planning" else "absent", "source": "tickets"}


MUSEUM = Site(
    "museum",
    "A small museum (demo)",
    "test",
    [
        source(
            "highlights",
            "media-list",
            "Photos of the best-known works, for people planning a visit or inside",
            (True, "standard", "primary", 1),
        ),
        source(
            "tickets",
            "list",
            "Ticket prices, for people who have none yet",
            (True, "featured", "primary", 2),
            audience={"visitPhase": ["planning"]},
            mustExclude={"visitPhase": ["inside"]},
        ),
        source(
            "garden-tour",
            "record",
            "The next tour of the sculpture garden, held in fine weather",
            (False, "standard", "aside", 1),
            audience={"visitPhase": ["inside"], "weather": ["sunny"]},
            heuristics=[{"when": {"visitPhase": ["inside"]}, "relevant": True}],
        ),
        source(
            "getting-there",
            "geo",
            "The address and the way from the station",
            (True, "minor", "secondary", 0),
            audience={"visitPhase": ["planning", "on-the-way"]},
            mustInclude={"visitPhase": ["on-the-way"]},
            heuristics=[
                {
                    "when": {"visitPhase": ["on-the-way"]},
                    "region": "hero",
                    "component": "route-button",
                }
            ],
        ),
    ],
    visits(
        visitPhase=("planning", "on-the-way", "inside"), weather=("sunny", "rainy"), device=DEVICES
    ),
    museum_labels,
    museum_invariants,
)


def ferry_labels(visit: Visit) -> Iterator[Label]:
    time, weather = visit.situation["dayPart"], visit.situation["weather"]
    yield RELEVANCE, "crossings", [True]
    yield RELEVANCE, "storm-notice", [weather == "stormy"]
    yield RELEVANCE, "breakfast-on-board", [time == "morning" and weather != "stormy"]
    yield RELEVANCE, "island-photos", [weather != "stormy"]


FERRY = Site(
    "ferry",
    "An island ferry (demo)",
    "test",
    [
        source(
            "storm-notice",
            "record",
            "Crossings cancelled by a storm",
            (False, "featured", "hero", 2),
            mustInclude={"weather": ["stormy"]},
        ),
        source(
            "crossings",
            "schedule",
            "The times of the crossings, for every passenger",
            (True, "featured", "primary", 2),
            mustInclude="always",
        ),
        source(
            "breakfast-on-board",
            "list",
            "The café's breakfast, served on morning crossings",
            (True, "minor", "footer", 0),
            audience={"dayPart": ["morning"]},
        ),
        source(
            "island-photos",
            "media-list",
            "Photos of the island, to tempt people on a day when the ferry runs",
            (True, "standard", "secondary", 0),
            audience={"weather": ["calm"]},
        ),
    ],
    visits(dayPart=("morning", "evening"), weather=("calm", "stormy"), device=DEVICES),
    ferry_labels,
    lambda _: [{"type": "present", "source": "crossings"}],
)


def write_demo(folder: Path) -> None:
    write_dataset(folder, [BAKERY, LIBRARY, MUSEUM, FERRY], "demo")


if __name__ == "__main__":
    write_demo(Path(sys.argv[1] if len(sys.argv) > 1 else demo_folder("web4")))
