"""Scripts for the MiniWoB++ tasks that have fields."""

import re

from nevkit.benchmarks.nev.scripted.clicking import ticket
from nevkit.benchmarks.nev.scripted.screen import Control, Move, Moves, Screen, clicks, enter

_MONTHS = "Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec"
_DATE = r"(\d+)/(\d+)/(\d+)"


def text(screen: Screen) -> Moves:
    fields = screen.with_role("textbox")
    if screen.instruction.startswith("Focus"):
        return [Move("FILL", fields[int(screen.said(r"the (\d*)")[0] or 1) - 1].number)]
    return enter(fields, *screen.said('"(.*)"')) or screen.click("Submit")


def login(screen: Screen) -> Moves:
    if popup := screen.click("Cancel"):
        return popup
    # One text for both fields, or one for each.
    texts = re.findall('"(.*?)"', screen.instruction)
    first, second = screen.with_role("textbox")
    moves = enter([first], texts[0]) + enter([second], texts[-1])
    return moves or clicks(screen.with_role("button"))


def spinner(screen: Screen) -> Moves:
    return enter(screen.with_role("spinbutton"), *screen.said(r"(-?\d+)")) or screen.click("Submit")


def date_field(screen: Screen) -> Moves:
    """The one input is the date or the time, in the field's own format."""
    empty = [Move("FILL", its.number) for its in screen.with_role("textbox") if not its.value]
    return empty or screen.click("Submit")


def numbered(screen: Screen) -> Moves:
    radio, number, field = screen.said(r'(\d).. radio.*"(.*)" into the (\d)')
    chosen = screen.with_role("radio")[int(radio) - 1]
    moves = clicks([] if chosen.checked else [chosen])
    moves += enter([screen.with_role("textbox")[int(field) - 1]], number)
    return moves or screen.click("Submit")


def movie(screen: Screen) -> Moves:
    values = screen.said(r"for (.*) movies directed by (.*) from year (.*)\.")
    fields, moves = screen.with_role("textbox"), Moves()
    for label, value in zip(("genre", "director", "year|date"), values, strict=True):
        moves += enter((f for f in fields if re.search(label, (f.name or f.within).lower())), value)
    return moves or clicks(screen.with_role("button", "generic"))


def native_list(screen: Screen) -> Moves:
    (wanted,), (field,) = (
        screen.said("Select (.*) from the"),
        screen.with_role("combobox", "listbox"),
    )
    is_chosen = set(field.value.split(", ")) == set(wanted.split(", "))
    return screen.click("Submit") if is_chosen else enter([field], wanted)


def styled_list(screen: Screen) -> Moves:
    item, label = screen.said('Choose (.*) from the dropdown.*"(.*)"')
    opener, *others = screen.with_role("generic")
    if opener.name.startswith(item):
        return screen.click(label)
    return clicks([its for its in others if its.name == item] or [opener])


def autocomplete(screen: Screen) -> Moves:
    start, end = screen.said('starts with "(.*?)"(?: and ends with "(.*)")?')
    (field,) = screen.with_role("textbox")

    def fits(item: str) -> bool:
        return item.startswith(start) and item.endswith(end)

    if field.value != start and fits(field.value):
        return screen.click("Submit")
    offered = clicks(its for its in screen.with_role("generic") if fits(its.name))
    return enter([field], start) or offered or screen.click("Submit")


def search(screen: Screen) -> Moves:
    query, rank = screen.said(r'enter "(.*?)".* (\d+).. search result')
    links = screen.with_role("link")
    results = [its for its in links if not its.name.isdigit() and len(its.name) > 1]
    if not results:
        return enter(screen.with_role("textbox"), query) or screen.click("Search")
    page, place = divmod(int(rank) - 1, 3)
    turned = [int(past.name) for past in screen.history if past.name.isdigit()]
    if [1, *turned][-1] == page + 1:
        return clicks([results[place]])
    return screen.click(str(page + 1)) + screen.click(">")


def date_picker(screen: Screen) -> Moves:
    return _pick_date(screen, screen.with_role("textbox")[0]) or screen.click("Submit")


def flight(screen: Screen) -> Moves:
    if not (fields := screen.with_role("textbox")):
        return ticket(screen)
    moves = Moves()
    for field, place in zip(fields, screen.said("from: (.*) to: (.*) on"), strict=False):
        if field.value == place:
            # A code is looked for as written, and not inside a city's name.
            return clicks(its for its in screen.with_role("generic") if place in its.name)
        if place not in field.value:
            moves += enter([field], place)
    dating = _pick_date(screen, fields[2])
    return (dating if _month_shown(screen) else moves + dating) or screen.click("Search")


def _pick_date(screen: Screen, field: Control) -> Moves:
    month, day, year = screen.said(_DATE)
    if field.value == f"{month}/{day}/{year}":
        return []
    if (shown := _month_shown(screen)) is None:
        return clicks([field])
    if shown == (wanted := (int(year), int(month))):
        return screen.click(str(int(day)))
    return screen.click("Prev" if wanted < shown else "Next")


def _month_shown(screen: Screen) -> tuple[int, int] | None:
    found = re.search(rf"^({_MONTHS})[a-z]* (\d{{4}})$", screen.text, re.MULTILINE)
    return found and (int(found[2]), _MONTHS.split("|").index(found[1]) + 1)
