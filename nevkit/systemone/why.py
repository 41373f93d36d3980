"""What helps to understand a wrong answer, beyond what was chosen and what was right."""

from collections.abc import Iterator, Mapping
from typing import Any

from nevkit.core.row import Reference, Row
from nevkit.core.verdict import Graded, Verdict
from nevkit.systemone.reading import folded, reading
from nevkit.systemone.records import part_of
from nevkit.systemone.targets import targets_of


def why(row: Row, answer: Graded, verdict: Verdict) -> str:
    """Empty where there is nothing to add."""
    if answer.status == "invalid":
        return verdict.problem or ""
    found = [_twin(row, answer), why_without_text(row.reference, answer, verdict)]
    return "; ".join(filter(None, found))


def why_without_text(reference: Reference, answer: Graded, verdict: Verdict) -> str:
    """Only numbers and fixed words, so it may be said of a private row."""
    found = [_right_element(reference, answer, verdict), odds(answer)]
    return "; ".join(filter(None, found))


def odds(answer: Graded) -> str | None:
    """Where the right answer stood among the probabilities of a wrong one."""
    if answer.confidence is None or answer.correct:
        return None
    if not answer.p_label:
        return "the right answer got no probability"
    share = f"{answer.p_label:.0%}" if answer.p_label >= 0.01 else "under 1%"
    if not answer.n_above and not answer.n_level:
        return f"the right answer was the most probable, at {share}, and still not chosen"
    place = f"{'tied for rank' if answer.n_level else 'ranked'} {answer.n_above + 1}"
    # Accepted options count as one.
    place += f" of {answer.n_options - len(set(answer.accept)) + 1}"
    behind = f" against {answer.confidence:.0%} for the first" if answer.n_above else ""
    if answer.n_options == 2 and answer.n_above:
        return f"the right answer got {share}"
    return f"the right answer {place}, with {share}{behind}"


def _right_element(reference: Reference, answer: Graded, verdict: Verdict) -> str | None:
    if answer.name != "operation" or answer.status != "valid":
        return None
    names = targets_of(reference["questions"], answer.accept[0]).names
    # A target that had no rival says nothing of the model.
    targets = [q for q in verdict.questions if q.name in names and q.n_options > len(q.accept)]
    if targets and all(target.correct for target in targets):
        return "it picked the right element, so only the operation is wrong"
    return None


def _twin(row: Row, answer: Graded) -> str | None:
    criteria = row.request["questions"][answer.name].get("criteria")
    if not isinstance(answer.chosen, str) or not isinstance(criteria, dict):
        return None
    elements = dict(_elements(row)) if answer.kind == "target" else {}
    ours = elements.get(answer.chosen, {})
    for label in answer.accept:
        theirs = elements.get(label, {})
        if reading(answer.chosen, criteria[answer.chosen]) == reading(label, criteria[label]):
            kind = "a twin of the right answer: the two options read the same"
        elif _name(ours) and _name(ours) == _name(theirs):
            kind = "a twin of the right element: the two have the same name"
        else:
            continue
        keys = dict.fromkeys(key for key in (*ours, *theirs) if key not in ("index", "name"))
        apart = [key for key in keys if ours and theirs and ours.get(key) != theirs.get(key)]
        return f"{kind}, and the state tells them apart by {', '.join(apart)}" if apart else kind
    return None


def _elements(row: Row) -> Iterator[tuple[str, Mapping[str, Any]]]:
    listed = part_of(row.request, "state", "elements")
    for element in listed if isinstance(listed, list) else ():
        if isinstance(element, dict) and "index" in element:
            yield str(element["index"]), element


def _name(element: Mapping[str, Any]) -> str:
    return folded(str(element.get("name") or ""))
