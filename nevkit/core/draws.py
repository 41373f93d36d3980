"""Seeded choices that are the same on every machine and in every version of Python."""

import random
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import TypeVar

T = TypeVar("T")


class Draws:
    def __init__(self, *seed: object) -> None:
        # Of a generator's methods, only `random` is promised to stay the same between Pythons.
        self.next = random.Random(" ".join(map(str, seed)).encode(errors="replace")).random

    def below(self, limit: int) -> int:
        return int(self.next() * limit)

    def chance(self, probability: float) -> bool:
        return self.next() < probability

    def one_of(self, items: Sequence[T]) -> T:
        return items[int(self.next() * len(items))]

    def shuffled(self, items: Iterable[T]) -> list[T]:
        return sorted(items, key=lambda _: self.next())

    def by_weight(self, weights: Mapping[T, float]) -> list[T]:
        """All keys. Each comes next with a chance in proportion to its weight."""
        return sorted(weights, key=lambda key: -(self.next() ** (1 / weights[key])))

    def in_proportion(self, weights: Mapping[T, float], count: int) -> list[T]:
        """`count` keys in a shuffled order, each as often as its weight's share, to within one."""
        keys, ends, offset = list(weights), list(accumulate(weights.values())), self.next()
        points = ((number + offset) / count * ends[-1] for number in range(count))
        return self.shuffled([keys[bisect_left(ends, point)] for point in points])
