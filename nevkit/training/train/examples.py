"""Labelled records as what a model learns from: a context, a few of its texts, and which win."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from nevkit.core import jsontext
from nevkit.core.spool import Spool, fetched
from nevkit.inference.engines.encoder.model import Encoder
from nevkit.inference.engines.encoder.reading import Group
from nevkit.inference.engines.encoder.tokens import Encoded
from nevkit.systemone.protocol import option_name, options_of

RIGHT_TEXTS, LIKELY_TEXTS, OTHER_TEXTS = 2, 5, 2
"""Of a context's texts, how many of each sort are drawn each time that it is shown."""
FEW_OPTIONS = 6
"""A question with no more always shows each."""
TEACHER_WEIGHT = 0.3
"""Of a question that only a teacher has labelled."""


class Contest(NamedTuple):
    """The loss is `weight` times minus the log of the share that `right` has `among` its rivals."""

    right: Sequence[str]
    among: Sequence[str]
    weight: float


@dataclass(frozen=True)
class Example:
    group: Group
    contests: Sequence[Contest]


@dataclass(frozen=True)
class Drawn:
    """An example with some of its texts. A contest names them by their places."""

    encoded: Encoded
    contests: Sequence[tuple[list[int], list[int], float]]


class Examples:
    """For `Trainer`. What an index gives depends on the seed alone, so a resumed run agrees."""

    def __init__(self, encoder: Encoder, seed: int) -> None:
        self._encoder, self._seed, self._spool = encoder, seed, Spool()
        self._labelled, self._taught = list[Any](), list[Any]()
        self._shuffling = random.Random(seed)
        self.digest, self.n_shortened, self.n_draws = "", 0, 0

    @property
    def n_examples(self) -> int:
        return len(self._labelled) + len(self._taught)

    def add(self, record: Mapping[str, Any]) -> None:
        self.digest = jsontext.digest(self.digest, jsontext.encoded(record))
        reading = self._encoder.read(record)
        self.n_shortened += reading.shortened
        for group in reading.groups:
            is_taught = all(_is_taught(record["questions"][name]) for name in group.options)
            held = self._taught if is_taught else self._labelled
            held.append(self._spool.put(Example(group, list(_contests(group, record)))))
            # A part of a pass is the start of this list, and must come from all of the data.
            other = self._shuffling.randrange(len(held))
            held[-1], held[other] = held[other], held[-1]

    def __len__(self) -> int:
        return self.n_draws

    def __getitem__(self, index: int) -> Drawn:
        example: Example = fetched(self._held_at(index))
        texts = _drawn(example, random.Random(f"{self._seed} {index}"))
        place = {text: at for at, text in enumerate(texts)}

        def places(among: Iterable[str]) -> list[int]:
            return [place[text] for text in among if text in place]

        contests = [(places(c.right), places(c.among), c.weight) for c in example.contests]
        return Drawn(self._encoder.encode(example.group, texts), contests)

    def _held_at(self, index: int) -> Any:
        """The data's own labels get at least half of the draws, however many a teacher adds."""
        labelled, taught = self._labelled, self._taught
        share = min(len(taught) / self.n_examples, 0.5) if labelled else 1
        n_taught = int(index * share)
        if int((index + 1) * share) > n_taught:
            return taught[n_taught % len(taught)]
        return labelled[(index - n_taught) % len(labelled)]


def _is_taught(question: Mapping[str, Any]) -> bool:
    return bool(question.get("labelled_by") == "teacher")


def _contests(group: Group, record: Mapping[str, Any]) -> Iterator[Contest]:
    asked = {name: record["questions"][name] for name in group.options}
    texts = {
        n: dict(zip(options_of(asked[n]), its, strict=True)) for n, its in group.options.items()
    }
    accepted = {n: list(map(option_name, q.get("accept", [q["label"]]))) for n, q in asked.items()}
    # An operation stands for all its elements, but only its target makes it right.
    targets = {
        t for n in asked for its in accepted[n] if len(texts[n][its]) == 1 for t in texts[n][its]
    }

    def right(name: str, options: Iterable[str]) -> list[str]:
        each = (texts[name][option] for option in options)
        return sorted({t for its in each for t in targets.intersection(its) or its})

    for name, question in asked.items():
        among = sorted({text for its in texts[name].values() for text in its})
        weight = TEACHER_WEIGHT if _is_taught(question) else 1.0
        if accepted[name][1:]:
            # After another right answer than the label, a page may be one that no record shows.
            for options in (accepted[name], [option_name(question["label"])]):
                yield Contest(right(name, options), among, weight / 2)
        else:
            shares = _shares(question) or {accepted[name][0]: 1.0}
            yield from (Contest(right(name, [its]), among, weight * p) for its, p in shares.items())


def _shares(question: Mapping[str, Any]) -> dict[str, float]:
    """The question's soft target, scaled to sum to 1."""
    target = question["target"] if isinstance(question.get("target"), dict) else {}
    weights = {option: target.get(option) for option in options_of(question)}
    positive = {k: w for k, w in weights.items() if isinstance(w, int | float) and 0 < w < 1e300}
    return {option: weight / sum(positive.values()) for option, weight in positive.items()}


def _drawn(example: Example, draws: random.Random) -> list[str]:
    group, chosen = example.group, dict[str, None]()

    def add(texts: Iterable[str], count: int) -> None:
        left = [text for text in texts if text not in chosen]
        chosen.update(dict.fromkeys(draws.sample(left, max(min(count, len(left)), 0))))

    for contest in example.contests:
        add(contest.right, RIGHT_TEXTS - sum(text in chosen for text in contest.right))
    for options in (its for its in group.options.values() if len(its) <= FEW_OPTIONS):
        for texts in options:
            if not any(text in chosen for text in texts):
                add([text for text in texts if text in group.likely] or texts, 1)
    add(sorted(group.likely), LIKELY_TEXTS)
    add(group.texts(), OTHER_TEXTS)
    return list(chosen)
