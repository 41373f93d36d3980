"""Write the Mind2Web demo: made-up tasks in Multimodal-Mind2Web's layout, and their ID lists.

Run it from the project's root. `python tools/mind2web_demo.py FOLDER` writes somewhere else.
"""

import random
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from tools.fixtures.mind2web import row_of, uid, write_list, write_shard  # noqa: E402

HEADER = """<nav aria-label="Main"><a href="/"><img alt="{0} home"></a><a href="#">Offers</a>
<a href="#">Help</a><button data-is="account">Account</button></nav><h1>{0}</h1>"""
FOOTER = '<footer><a href="#">Terms</a><a href="#">Privacy</a><a href="#">Contact</a></footer>'

FERRY = """<form aria-label="Find a crossing"><input type="hidden" name="session" value="k3">
<div><label>From</label><input type="text" role="combobox" name="a" data-is="from"></div>
<div><label>To</label><input type="text" role="combobox" name="b" data-is="to"></div>
<div><label>Departs</label><select data-is="time"><option selected>Any time<option>9:30 AM
<option>5:00 PM</select></div>
<input type="checkbox" name="bike"><label data-is="bike">Bringing a bicycle</label>
<button><span data-is="search">Search crossings</span></button></form>"""
CROSSINGS = """<h2>Crossings</h2><table>
<tr><td>9:30 AM, slow boat</td><td>$12</td><td><button>Book</button></td></tr>
<tr><td>5:00 PM, fast boat</td><td>$19</td><td><button data-is="book">Book</button></td></tr>
</table><div data-is="map">Route map</div>"""
SEEDS = """<input type="search" placeholder="Search seeds" data-is="query">
<button data-is="go"><svg></svg></button><label>Sort by <select data-is="sort">
<option selected>Popular<option>Price: low to high</select></label><ul>
<li><a href="#">Dwarf runner bean</a> $3 <button data-is="add">Add to basket</button></li>
<li><a href="#">Climbing bean</a> $4 <button>Add to basket</button></li></ul>
<a href="#" data-is="basket">Basket</a>"""
LIBRARY = """<div role="tablist"><span role="tab">Books</span>
<span role="tab" data-is="rooms">Study rooms</span></div><fieldset><legend>Room size</legend>
<label><input type="radio" name="size" checked> Single</label>
<label data-is="group"><input type="radio" name="size"> Group</label></fieldset>
<label>Card number</label><div><input type="text" data-is="card"></div>
<label>People</label><div><input type="number" data-is="people"></div>
<div onclick="reserve()" data-is="reserve">Reserve the room</div>"""
PERMITS = """<a href="#" data-is="permits">Parking permits</a><label>Street
<select data-is="street"><option selected>Choose a street<option>Mill Lane<option>Quay Road</select>
</label><input aria-label="Number plate" type="text" data-is="plate">
<button data-is="apply">Apply</button><button>Start again</button>"""
BIRDS = "".join(
    f'<li><a href="#" data-is="{place}-{bird}">{place} {bird}</a></li>'
    for bird in ("wren", "owl", "lark", "tern", "gull", "swift", "heron", "finch", "pipit", "rail")
    for place in (
        *("Marsh", "Rock", "Sand", "Wood", "Reed", "Hill", "Shore"),
        *("River", "Meadow", "Cliff", "Barn", "Snow", "Moor", "Lake"),
    )
)
GUIDE = f"""<button data-is="index">All species</button><ul>{BIRDS}</ul>"""

# By split: a site, its domain, the task, and each step's page, target and entry in action_reprs.
TASKS = {
    "test_website": [
        ("demo-ferries", "Travel", "Book the 5 PM ferry from Eastquay to Gull Rock with a bike.", [
            (FERRY, "from", "[combobox]  From -> TYPE: Eastquay"),
            (FERRY, "to", "[combobox]  To -> TYPE: Gull Rock"),
            (FERRY, "time", "[combobox]  Departs -> SELECT: 5:00 PM"),
            (FERRY, "bike", "[label]  Bringing a bicycle -> CLICK"),
            (FERRY, "search", "[span]  Search crossings -> CLICK"),
            (CROSSINGS, "map", "[div]  Route map -> CLICK"),
            (CROSSINGS, "book", "[button]  Book -> CLICK"),
        ]),
        ("demo-seeds", "Shopping", "Put the cheapest bean seeds in the basket and open it.", [
            (SEEDS, "query", "[searchbox]  Search seeds -> TYPE: bean"),
            (SEEDS, "go", "[button]   -> CLICK"),
            (SEEDS, "sort", "[combobox]  Sort by -> SELECT: Price: low to high"),
            (SEEDS, "add", "[button]  Add to basket -> CLICK"),
            (SEEDS, "basket", "[link]  Basket -> CLICK"),
        ]),
    ],
    "test_domain": [
        ("demo-library", "Service", "Reserve a group study room for 4 with card 20417.", [
            (LIBRARY, "account", "[button]  Account -> HOVER"),
            (LIBRARY, "rooms", "[tab]  Study rooms -> CLICK"),
            (LIBRARY, "group", "[label]  Group -> CLICK"),
            (LIBRARY, "card", "[textbox]  Card number -> TYPE: 20417"),
            (LIBRARY, "people", "[spinbutton]  People -> TYPE: 4"),
            (LIBRARY, "reserve", "[div]  Reserve the room -> CLICK"),
        ]),
        ("demo-birds", "Info", "Open the species index and read about the marsh owl.", [
            (GUIDE, "index", "[button]  All species -> CLICK"),
            (GUIDE, "Marsh-owl", "[link]  Marsh owl -> CLICK"),
        ]),
    ],
    "test_task": [
        ("demo-council", "Service", "Apply for a Quay Road permit for the car XY12 ZZZ.", [
            (PERMITS, "street", "[combobox]  Street -> SELECT: Quay Road"),
            (PERMITS, "plate", "[textbox]  Number plate -> TYPE: XY12 ZZZ"),
            (PERMITS, "apply", "[button]  Apply -> CLICK"),
        ]),
    ],
    "train": [
        ("demo-council", "Service", "Get a parking permit on Mill Lane for the van AB34 CDE.", [
            (PERMITS, "account", "[button]  Account -> HOVER"),
            (PERMITS, "permits", "[link]  Parking permits -> CLICK"),
            (PERMITS, "street", "[combobox]  Street -> SELECT: Mill Lane"),
            (PERMITS, "plate", "[textbox]  Number plate -> TYPE: AB34 CDE"),
            (PERMITS, "apply", "[button]  Apply -> CLICK"),
        ]),
    ],
}  # fmt: skip


def rows_of(split: str) -> list[dict]:
    return [
        row_of(
            HEADER.format(site.removeprefix("demo-").capitalize()) + page + FOOTER,
            target=target,
            first=1000 * position + 1,
            id=uid("demo", goal, position),
            reprs=[entry for *_, entry in steps],
            position=position,
            website=site,
            domain=domain,
            annotation_id=uid("demo", goal),
            confirmed_task=goal,
        )
        for site, domain, goal, steps in TASKS[split]
        for position, (page, target, _) in enumerate(steps)
    ]


def _is_listed(row: dict, variant: str) -> bool:
    """Like upstream's lists, these leave out the steps that give no record."""
    entry = row["target_action_reprs"]
    unnamed = variant == "explicit" and "]   ->" in entry
    return not (unnamed or entry.endswith("HOVER") or "Route map" in entry)


def main(folder: Path) -> None:
    for split in TASKS:
        rows = rows_of(split)
        write_shard(folder / "mind2web", rows, split, compression="zstd", write_statistics=False)
        for variant in ("explicit", "goal") if split in ("test_website", "test_domain") else ():
            draw = random.Random(f"{split} {variant}")
            lots = {row["action_uid"]: draw.random() for row in rows if _is_listed(row, variant)}
            write_list(folder, sorted(lots, key=lots.__getitem__), split, variant)


if __name__ == "__main__":
    main(
        Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "nevkit" / "benchmarks" / "nev" / "demo"
    )
