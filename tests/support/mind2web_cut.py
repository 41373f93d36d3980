"""Whether a cut gives the target away, judged from rebuilt records alone."""

import random
from collections import Counter

from lxml import etree
from scipy import stats

from nevkit.nev.mind2web.rule import rebuild_step
from tests.support.mind2web import joined, make_row, uid

KEPT = 120
BINS = 12
_NATIVE = {"a": "CLICK", "button": "CLICK", "select": "SELECT: x", "textarea": "TYPE: x"}
_CLICKED = ("checkbox", "radio", "submit", "button", "range", "file", "image", "reset", "color")


def controls_of(root):
    """Each control's `backend_node_id` and operation, found without the reader."""
    controls = []
    for node in root.iter():
        if node.tag == "input" and node.get("type"):
            action = "CLICK" if node.get("type") in _CLICKED else "TYPE: x"
        elif node.get("role") in ("button", "tab", "switch", "menuitem", "option", "radio"):
            action = "CLICK"
        else:
            action = _NATIVE.get(node.tag)
        if action:
            controls.append((node.get("backend_node_id"), action))
    return controls


def big_page(trees, draw, least=300, most=900):
    """Pages in the dialect, joined until they hold between `least` and `most` controls."""
    sizes = [len(controls_of(tree)) for tree in trees]
    goal, chosen, size = draw.randint(least, max(most - max(sizes), least)), [], 0
    while size < goal:
        chosen.append(trees[at := draw.randrange(len(trees))])
        size += sizes[at]
    root, candidates = joined(chosen)
    page = etree.tostring(root, encoding="unicode", pretty_print=True)
    return page, candidates, controls_of(root)


def drawn_rows(trees, count, seed=0, per_page=10, **size):
    """Steps on big pages, each with a target drawn uniformly from the page's controls."""
    draw = random.Random(seed)
    for number in range(count):
        if number % per_page == 0:
            page, candidates, controls = big_page(trees, draw, **size)
        node, action = draw.choice(controls)
        yield make_row(
            page, candidates, [node], id=uid(seed, number), reprs=[f"[x]  x -> {action}"]
        )


def window(items, target, seed, limit=KEPT):
    """The cut that must fail the check."""
    start = min(max(target - limit // 2, 0), len(items) - limit)
    return list(items[start : start + limit])


def _rarest_role(elements):
    counts = Counter(element["role"] for element in elements)
    return min(elements, key=lambda element: counts[element["role"]])


GUESSES = {
    "longest name": lambda elements: max(elements, key=lambda element: len(element["name"])),
    "rarest role": _rarest_role,
    "the middle": lambda elements: elements[KEPT // 2],
}


def check_cut(rows):
    """p-values: that the target's rank is uniform, and that each guess is no better than chance."""
    ranks, hits = [], Counter(dict.fromkeys(GUESSES, 0))
    for row in rows:
        record = rebuild_step(row, "goal")
        elements, questions = record["state"]["elements"], record["questions"]
        assert len(elements) == KEPT
        label = questions[f"{questions['operation']['label'].lower()}_target"]["label"]
        ranks.append(int(label) - 1)
        hits.update(name for name, guess in GUESSES.items() if guess(elements)["index"] == label)
    # A small draw would leave too few steps for each of the 120 ranks.
    bins = KEPT if len(ranks) >= 10 * KEPT else BINS
    counts = Counter(rank * bins // KEPT for rank in ranks)
    found = {"uniform rank": stats.chisquare([counts[bin] for bin in range(bins)]).pvalue}
    for name, count in hits.items():
        found[name] = stats.binomtest(count, len(ranks), 1 / KEPT, alternative="greater").pvalue
    return found, dict(hits)
