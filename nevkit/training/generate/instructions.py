"""Steps that ask for an action.

A page's steps are shared out among its operations. Then the target is drawn, and the words last. A
BLOCKED step is an ordinary one whose target has been taken off the page.
"""

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from nevkit.core.draws import Draws
from nevkit.pages.elements import OPERATIONS
from nevkit.pages.recorded import Control, Move, Page
from nevkit.pages.wording import BLOCKED, MAX_RECENT_ACTIONS
from nevkit.training.generate.descriptions import DESCRIPTIONS, Description, by_name
from nevkit.training.generate.inputs import Value, value_for
from nevkit.training.generate.phrases import Phrases, capitalised, plain_name
from nevkit.training.generate.records import Made
from nevkit.training.generate.scene import Scene, after_setting, is_settable, key_of, window

_LABELS = {"CLICK": 1.2, "FILL": 1.05, "SELECT": 1.05, BLOCKED: 0.9}
"""Nearly even, so that always giving one answer gains little over guessing."""
_KINDS = {
    "twin": 12.0,
    "purpose": 6.0,
    "state": 4.0,
    "position": 1.5,
    "sequence": 1.5,
    "partial": 1.0,
    "name": 1.0,
    "misspelt": 0.8,
    "neighbour": 0.8,
    "contrast": 0.8,
}
"""The first that fits the target is used, so those that seldom fit weigh most."""
_VERBS = dict.fromkeys(("radio", "tab", "option", "menuitemradio"), "choose") | {"link": "follow"}
_ATTEMPTS = 6
_MAX_REMOVED = 8
_REMEMBERED = 200


@dataclass(frozen=True)
class _Draft:
    action: str
    page: Page
    history: Sequence[Move]
    right: Sequence[int]
    rivals: Callable[[], Sequence[int]] | None
    """None if the step would have an answer even without its target."""
    value: Value
    is_compound: bool = False


class Instructions:
    """Those of one split."""

    def __init__(self, is_test: bool) -> None:
        self._is_test = is_test
        self._elsewhere = {
            operation: deque[Control](maxlen=_REMEMBERED) for operation in OPERATIONS
        }

    def on(self, page: Page, history: Sequence[Move], count: int, draws: Draws) -> Iterator[Made]:
        page = replace(page, controls=window(page.controls, draws))
        scene, said = Scene(page.controls), set()
        labels = {label: _LABELS[label] for label in (*scene.by_operation, BLOCKED)}
        n_recent = draws.below(MAX_RECENT_ACTIONS + 1)
        for label in draws.in_proportion(labels, min(count, 2 * len(page.controls))):
            for _ in range(_ATTEMPTS):
                step = _Step(page, scene, history, n_recent, draws, self._is_test)
                made = step.blocked(self._elsewhere) if label == BLOCKED else step.doing(label)
                if made and (folded := made.sentence.casefold()) not in said:
                    said.add(folded)
                    yield made
                    break
        for operation, takers in scene.by_operation.items():
            if scene.is_quotable(at := draws.one_of(takers)):
                self._elsewhere[operation].append(replace(page.controls[at], index="", within=None))


@dataclass
class _Step:
    page: Page
    scene: Scene
    history: Sequence[Move]
    n_recent: int
    draws: Draws
    is_test: bool

    def doing(self, operation: str) -> Made | None:
        found = self._drafted(self.draws.one_of(self.scene.by_operation[operation]))
        return found and self._made(*found)

    def blocked(self, elsewhere: Mapping[str, Sequence[Control]]) -> Made | None:
        offered = list(self.scene.by_operation)
        takers = self.scene.by_operation[operation := self.draws.one_of(offered)]
        at, gone = self.draws.one_of(takers), set()
        # To take a page's only field away would change the operations on offer, so it is lent one.
        if len(takers) == 1 and self.scene.keys[at] and elsewhere[operation]:
            controls = [*self.page.controls, self.draws.one_of(elsewhere[operation])]
            self.page, self.scene = replace(self.page, controls=controls), Scene(controls)
            gone.add(at := len(controls) - 1)
        if (found := self._drafted(at)) is None or (rivals := found[1].rivals) is None:
            return None
        # Without the lent one, "the first field" or "the empty field" may fit the page's own.
        if gone and found[0] in ("position", "state", "neighbour"):
            return None
        _, draft, phrases = found
        gone.update(rivals())
        kept = [control for n, control in enumerate(draft.page.controls) if n not in gone]
        if len(gone) > _MAX_REMOVED or {control.operation for control in kept} != set(offered):
            return None
        left = replace(draft, page=replace(draft.page, controls=kept), right=(), value=Value())
        return self._made("blocked", left, phrases)

    def _made(self, kind: str, draft: _Draft, phrases: Phrases) -> Made:
        said = (
            f"{draft.action}."
            if draft.is_compound
            else phrases.say("sentence", action=draft.action)
        )
        return Made(
            kind, phrases.is_unseen, draft.page, draft.history, capitalised(said), None,
            draft.right, draft.value.inputs, draft.value.text,
        )  # fmt: skip

    def _drafted(self, at: int) -> tuple[str, _Draft, Phrases] | None:
        if self.scene.controls[at].checked and not is_settable(self.scene.controls[at]):
            return None
        special = {"sequence": self._sequence, "contrast": self._contrast}
        for kind in self.draws.by_weight(_KINDS):
            phrases = Phrases(self.draws, self.is_test)
            if kind in special:
                draft = special[kind](at, phrases)
            else:
                described = DESCRIPTIONS[kind](self.scene, at, phrases)
                draft = described and self._single(at, described, phrases)
            if draft:
                return kind, draft, phrases
        return None

    def _single(
        self, at: int, described: Description, phrases: Phrases, must_quote: bool = False
    ) -> _Draft | None:
        control = self.scene.controls[at]
        # A value is asked for one field, and twins may be in different states.
        is_plain = control.operation == "CLICK" and control.checked is None
        if len(described.right) > 1 and not is_plain:
            return None
        value, action = value_for(control, phrases, must_quote=must_quote), described.phrase
        if not described.is_action:
            action = phrases.say(_verb(control, value), it=action, value=value.said)
        right = [at, *(other for other in described.right if other != at)]
        return _Draft(action, self.page, self._recent(at), right, described.rivals, value)

    def _recent(self, *meant: int) -> list[Move]:
        """Without actions on the elements meant, since a model is told not to repeat one."""
        keys = [self.scene.keys[at] for at in meant]
        others = [move for move in self.history if key_of(move.control) not in keys]
        return others[-self.n_recent :] if self.n_recent else []

    def _named(self, at: int, phrases: Phrases) -> _Draft | None:
        described = by_name(self.scene, at, phrases)
        return described and self._single(at, described, phrases, must_quote=True)

    def _contrast(self, at: int, phrases: Phrases) -> _Draft | None:
        scene = self.scene
        takers = scene.by_operation[scene.controls[at].operation]
        other = self.draws.one_of(takers)
        if scene.keys[other] == scene.keys[at] or not scene.is_quotable(other):
            return None
        draft, name = self._named(at, phrases), phrases.quote(plain_name(scene.controls[other]))
        return draft and replace(
            draft, action=phrases.say("contrast", action=draft.action, other=name), is_compound=True
        )

    def _sequence(self, at: int, phrases: Phrases) -> _Draft | None:
        """Two actions in one step. Only the history and the page tell which is due."""
        scene, controls = self.scene, self.scene.controls
        is_first = is_settable(controls[at]) and self.draws.chance(0.5)
        partners = [
            other
            for other, control in enumerate(controls)
            if other != at and (is_first or is_settable(control))
        ]
        if not partners or not scene.is_known_by_name(other := self.draws.one_of(partners)):
            return None
        own, its, recent = (
            self._named(at, phrases),
            self._named(other, phrases),
            self._recent(at, other),
        )
        if not (own and its and recent):
            return None
        first, second = (own, its) if is_first else (its, own)
        action = phrases.say("sequence", first=first.action, second=second.action)
        own = replace(own, action=action, is_compound=True)
        if is_first:
            return replace(own, history=recent, rivals=None)
        page, move = after_setting(self.page, controls[other], its.value.text)
        return replace(own, page=page, history=[*recent[1:], move])


def _verb(control: Control, value: Value) -> str:
    if control.operation == "FILL":
        return "fill" if value.said else "fill_fitting"
    if control.operation == "SELECT":
        return "select" if value.said else "select_any"
    if control.role in ("checkbox", "switch"):
        return "untick" if control.checked else "tick"
    return _VERBS.get(control.role, "click")
