"""The page on which a baseline's answer is judged: `raw.html` after its scripts have run."""

import base64
import bz2
import json
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from nevkit.benchmarks.wci.recording import Recording, shipped_recording
from nevkit.benchmarks.wci.scenario import Scenario
from nevkit.benchmarks.wci.selectors import SelectorError, UnsupportedError, select, select_standard
from nevkit.benchmarks.wci.tree import Tree
from nevkit.core import jsontext
from nevkit.core.errors import BenchError, quoted
from nevkit.pages.html import MAX_LENGTH, Element, parse_html


class JudgedPage:
    def __init__(
        self,
        parsed: Tree,
        recording: Recording | None,
        selectors: Sequence[str],
        parsed_target: int | None,
    ) -> None:
        self.parsed = parsed
        """The page with no script run, from which the prompts are made."""
        self.tree = parsed if recording is None else recording.apply(parsed)
        self.recording = recording
        self.selectors = selectors
        self.parsed_target = parsed_target

    def select(self, selector: str) -> list[int]:
        """What a Playwright locator finds, or `SelectorError`."""
        return select(self.tree, selector)

    def select_standard(self, selector: str) -> list[int]:
        """What `querySelectorAll` finds, or `SelectorError`."""
        return select_standard(self.tree, selector)

    @cached_property
    def accepted(self) -> frozenset[int]:
        """The elements that upstream takes for the target, when a selector finds them first."""
        return frozenset(number for found in self._truth[0] for number in found)

    @cached_property
    def accepted_by_index(self) -> frozenset[int]:
        return frozenset(found[0] for found in self._truth[0] if found)

    @property
    def doubt(self) -> str | None:
        """Why a browser may accept more elements than these."""
        return self._truth[1]

    @cached_property
    def target(self) -> int | None:
        """The intended element: the annotated one, unless the scripts have rebuilt it."""
        if self.parsed_target is not None and not (self.recording and self.recording.changes):
            return self.parsed_target
        found = _matches(self.tree, self.selectors)
        if self.recording and self.parsed_target is not None:
            followed = self.recording.follow(self.parsed_target)
            if followed in found or not found:
                return followed
        return found[0] if found else None

    @cached_property
    def shown_index(self) -> int | None:
        """The target's number in a prompt's list of candidates, were the list long enough."""
        listed = self.parsed.candidates
        return listed.index(self.parsed_target) if self.parsed_target in listed else None

    @cached_property
    def is_unscripted(self) -> bool:
        """Whether it has scripts whose effect is unknown, or `noscript`, which is then text."""
        return self.recording is None and not {"script", "noscript"}.isdisjoint(self.parsed.tags)

    @cached_property
    def _truth(self) -> tuple[list[list[int]], str | None]:
        matches, doubt = [], None
        for selector in self.selectors:
            try:
                matches.append(self.select_standard(selector))
            except UnsupportedError as error:
                doubt = f"the ground truth has {quoted(selector)}, and {error}"
            except SelectorError:
                # Upstream gives up at the first ground-truth selector that is not standard CSS.
                break
        return matches, doubt


def judged_page(scenario: Scenario, annotated: Element | None = None) -> JudgedPage:
    """Pass the parsed `annotated.html` if it is at hand."""
    parsed = Tree(parse_html(scenario.raw, f"{scenario.location}/raw.html"))
    if annotated is None:
        annotated = parse_html(scenario.annotated, f"{scenario.location}/annotated.html")
    target = _parsed_target(scenario, parsed, Tree(annotated))
    recording = shipped_recording(scenario.page_digest)
    return JudgedPage(parsed, recording, scenario.truth.selectors, target)


def pack(html: str, recording: Recording | None) -> str:
    """A page for a reference. zlib's builds differ, but bzip2 always gives the same bytes."""
    content = jsontext.dumps([html, recording and recording.stored()])
    return base64.b64encode(bz2.compress(content.encode())).decode()


def unpack(packed: str, id: str) -> tuple[str, Recording | None]:
    try:
        content = bz2.BZ2Decompressor().decompress(base64.b64decode(packed), 8 * MAX_LENGTH)
        html, stored = json.loads(content)
        return html, stored and Recording.restored(stored)
    except (OSError, ValueError, TypeError, KeyError):
        raise BenchError(
            f"The page in the reference of {id} is damaged. Load the dataset again, and pass its "
            "`reference` column unchanged."
        ) from None


def _parsed_target(scenario: Scenario, parsed: Tree, annotated: Tree) -> int | None:
    if annotated.tags == parsed.tags:
        for number, id in annotated.values("data-wci-id").items():
            if id == scenario.truth.node_id:
                return number
    return next(iter(_matches(parsed, scenario.truth.selectors)), None)


def _matches(tree: Tree, selectors: Sequence[str]) -> list[int]:
    found = []
    for selector in selectors:
        with suppress(SelectorError):
            found += select(tree, selector)
    return found
