"""The elements that a step shows, and which of them could be taken for one another."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache

from nevkit.core.draws import Draws
from nevkit.pages.cut import MAX_ELEMENTS
from nevkit.pages.recorded import Control, Move, Page
from nevkit.pages.secrets import HIDDEN
from nevkit.training.generate.phrases import Purpose, noun_of, plain_name, purpose_of

MAX_QUOTED = 70
_WORD = re.compile(r"[^\W_]+")


class Scene:
    """Elements are known by their positions in `controls`."""

    def __init__(self, controls: Sequence[Control]) -> None:
        self.controls = controls
        self.keys = list(map(key_of, controls))
        self.by_key: defaultdict[str, list[int]] = defaultdict(list)
        self.by_operation: defaultdict[str, list[int]] = defaultdict(list)
        for at, control in enumerate(controls):
            self.by_key[self.keys[at]].append(at)
            self.by_operation[control.operation].append(at)

    @cached_property
    def stems(self) -> list[frozenset[str]]:
        return list(map(stems_of, self.keys))

    @cached_property
    def purposes(self) -> list[Purpose | None]:
        return list(map(purpose_of, self.controls))

    def twins(self, at: int) -> list[int]:
        """Those that go by its noun and name, itself among them."""
        noun = noun_of(self.controls[at])
        return [n for n in self.by_key[self.keys[at]] if noun_of(self.controls[n]) == noun]

    def is_quotable(self, at: int) -> bool:
        return is_quotable(self.controls[at].name)

    def is_known_by_name(self, at: int) -> bool:
        return len(self.by_key[self.keys[at]]) == 1 and self.is_quotable(at)

    def containing(self, text: str) -> list[int]:
        return [at for at, key in enumerate(self.keys) if text in key]

    def lookalikes(self, at: int) -> list[int]:
        """Those that a reader could settle for if it were gone, whatever their operation."""
        own, purpose = self.stems[at], self.purposes[at]
        return [
            other
            for other, stems in enumerate(self.stems)
            if self.keys[other] == self.keys[at]
            or ((shared := len(own & stems)) and 2 * shared > min(len(own), len(stems)))
            or (purpose and purpose.is_near(self.purposes[other]))
        ]


def key_of(control: Control) -> str:
    return plain_name(control).casefold()


@lru_cache(512)
def stems_of(text: str) -> frozenset[str]:
    return frozenset([word.removesuffix("s") or word for word in _WORD.findall(text.casefold())])


def is_quotable(text: str) -> bool:
    return 0 < len(text) <= MAX_QUOTED and not text.endswith("…") and HIDDEN not in text


def window(controls: list[Control], draws: Draws, around: int | None = None) -> list[Control]:
    """An unbroken stretch of a long page, so that rows and forms stay whole.

    Its size varies, or else one that has lost its target would be told by its length.
    """
    if len(controls) <= MAX_ELEMENTS:
        return controls
    size = MAX_ELEMENTS - draws.below(MAX_ELEMENTS // 2)
    start = draws.below(len(controls) - size + 1) if around is None else around - draws.below(size)
    start = min(max(start, 0), len(controls) - size)
    return controls[start : start + size]


def is_settable(control: Control) -> bool:
    """Whether what an action does to it is known without a browser."""
    if control.operation == "FILL":
        return control.input_type != "password" and "password" not in control.name.lower()
    return control.role in ("checkbox", "switch") or len(control.choices) > 1


def after_setting(page: Page, control: Control, value: str) -> tuple[Page, Move]:
    """The page as it would be once a settable control is filled, selected from or clicked."""
    if control.operation == "CLICK":
        changed = replace(control, checked=not control.checked)
    else:
        changed = replace(control, value=value)
    controls = [changed if its is control else its for its in page.controls]
    return replace(page, controls=controls), Move(control, value, "value")
