"""The ways to say which element is meant. Each gives None where it would leave a doubt."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from nevkit.training.generate.phrases import Phrases, noun_of, plain_name
from nevkit.training.generate.scene import Scene, is_quotable, stems_of

MAX_RIGHT = 2
"""Elements that one description may fit, such as a link above the text and again below it."""
_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_MAX_COUNTED = 8
_LONG_WORD = re.compile(r"(?<![\w'’])[^\W\d_]{5,}(?![\w'’…])")
_CONTEXT_WORDS = 3


class Description(NamedTuple):
    phrase: str
    right: Sequence[int]
    rivals: Callable[[], Sequence[int]]
    """Without these elements, nothing on the page fits it."""
    is_action: bool = False
    """Whether the phrase says what to do, and not only to what."""


def by_name(scene: Scene, at: int, phrases: Phrases, name: str = "") -> Description | None:
    control, twins = scene.controls[at], scene.twins(at)
    if len(twins) > MAX_RIGHT or not scene.is_quotable(at):
        return None
    phrase = phrases.quote(name or plain_name(control))
    if len(scene.by_key[scene.keys[at]]) > len(twins) or phrases.draws.chance(0.7):
        phrase = phrases.say("name", name=phrase, noun=noun_of(control))
    return Description(phrase, twins, lambda: scene.lookalikes(at))


def misspelt(scene: Scene, at: int, phrases: Phrases) -> Description | None:
    name = plain_name(scene.controls[at])
    if not (word := max(_LONG_WORD.findall(name), key=len, default="")):
        return None
    cut = 1 + phrases.draws.below(len(word) - 3)
    slip = word[:cut] + word[cut + 1] + word[cut] + word[cut + 2 :]
    if scene.containing(slip.casefold()):
        return None
    found = by_name(scene, at, phrases, name.replace(word, slip, 1))
    return found and found._replace(
        rivals=lambda: [*scene.lookalikes(at), *scene.containing(word.casefold())]
    )


def by_part(scene: Scene, at: int, phrases: Phrases) -> Description | None:
    control, twins = scene.controls[at], scene.twins(at)
    if len(scene.stems[at]) < 2 or len(twins) > MAX_RIGHT:
        return None
    for word in phrases.draws.shuffled(_LONG_WORD.findall(control.name))[:3]:
        # Its start, so that "install" is not taken to set one apart from "installing".
        if scene.containing(word.casefold()[: max(len(word) - 3, 4)]) == twins:
            phrase = phrases.say("partial", noun=noun_of(control), part=phrases.quote(word))
            return Description(phrase, twins, lambda: scene.lookalikes(at))
    return None


def by_context(scene: Scene, at: int, phrases: Phrases) -> Description | None:
    control, others = scene.controls[at], [its for its in scene.twins(at) if its != at]
    if not control.within or (control.name and not (others and scene.is_quotable(at))):
        return None
    contexts = [scene.controls[other].within or "" for other in others]
    taken = scene.stems[at].union(*map(stems_of, contexts))
    words = [word for word in control.within.split() if not word.endswith("…")]
    own = (
        n
        for n, word in enumerate(words)
        if any(len(its) > 2 or its.isdigit() for its in stems_of(word) - taken)
    )
    if not all(contexts) or (found := next(own, None)) is None:
        return None
    # From the start of the text if that is near, since a row or a card begins with its name.
    start = 0 if found < _CONTEXT_WORDS else found - 1
    context = " ".join(words[start : start + _CONTEXT_WORDS])
    context = context.removesuffix(f" {control.name}").strip(" ,;:")
    phrase = phrases.say("twin", named=_named(scene, at, phrases), context=phrases.quote(context))

    def rivals() -> list[int]:
        telling, near = stems_of(context) - taken, set(scene.lookalikes(at)) - set(others)
        return [n for n, stems in enumerate(scene.stems) if n in near or stems & telling]

    return Description(phrase, [at], rivals)


def by_position(scene: Scene, at: int, phrases: Phrases) -> Description | None:
    control, group = scene.controls[at], scene.twins(at)
    is_named = len(group) > 1 and scene.is_quotable(at)
    if not is_named:
        noun = noun_of(control)
        group = [n for n, its in enumerate(scene.controls) if noun_of(its) == noun]
        # Nobody could say which of a page's elements count as items, or as buttons.
        if len(group) > _MAX_COUNTED or (control.operation == "CLICK" and control.checked is None):
            return None
    place = group.index(at)
    if len(group) == 1:
        phrase = phrases.say("only", noun=noun_of(control))
    elif (is_last := at == group[-1]) or place < len(_ORDINALS):
        is_last = is_last and (place >= len(_ORDINALS) or phrases.draws.chance(0.5))
        named = _named(scene, at, phrases) if is_named else noun_of(control)
        phrase = phrases.say(
            "position", named=named, ordinal="last" if is_last else _ORDINALS[place]
        )
    else:
        return None
    return Description(phrase, [at], lambda: scene.lookalikes(at) if is_named else group)


def by_neighbour(scene: Scene, at: int, phrases: Phrases) -> Description | None:
    slot, other = phrases.draws.one_of((("after", at - 1), ("before", at + 1)))
    if not (0 <= other < len(scene.controls) and scene.is_known_by_name(other)):
        return None
    name = phrases.quote(plain_name(scene.controls[other]))
    phrase = phrases.say(slot, noun=noun_of(scene.controls[at]), other=name)
    return Description(phrase, [at], lambda: [at, *scene.lookalikes(other)])


def by_purpose(scene: Scene, at: int, phrases: Phrases) -> Description | None:
    control = scene.controls[at]
    if (purpose := scene.purposes[at]) is None:
        return None
    takers = scene.by_operation[control.operation]
    right = [n for n in takers if scene.purposes[n] is purpose]
    is_click = control.operation == "CLICK"
    if len(right) > (MAX_RIGHT if is_click else 1):
        return None
    # "Edit" is in doubt beside "Edit profile".
    own = stems_of(purpose.label) | scene.stems[at]
    if any(n not in right and scene.stems[n] & own for n in takers):
        return None
    phrase = phrases.one_of(purpose.says)
    if not is_click:
        phrase = phrases.say("purpose", noun=noun_of(control), purpose=phrase)
    return Description(phrase, right, lambda: scene.lookalikes(at), is_click)


def by_state(scene: Scene, at: int, phrases: Phrases) -> Description | None:
    control, noun = scene.controls[at], noun_of(scene.controls[at])
    if control.operation == "CLICK" and control.role not in ("checkbox", "switch"):
        return None
    states = [_state(its.checked, its.value) for its in scene.controls if noun_of(its) == noun]
    if len(states) < 2 or states.count(_state(control.checked, control.value)) > 1:
        return None
    if control.checked is not None:
        phrase = phrases.say("ticked" if control.checked else "unticked", noun=noun)
    elif not control.value:
        phrase = phrases.say("empty", noun=noun)
    elif is_quotable(control.value) and stems_of(control.value):
        phrase = phrases.say("holding", noun=noun, value=phrases.quote(control.value))
    else:
        return None
    return Description(phrase, [at], lambda: [at])


def _state(checked: bool | None, value: str | None) -> object:
    return checked, (value or "").casefold()


def _named(scene: Scene, at: int, phrases: Phrases) -> str:
    control = scene.controls[at]
    name = phrases.quote(plain_name(control)) if control.name else ""
    return f"{name} {noun_of(control)}".lstrip()


DESCRIPTIONS: Mapping[str, Callable[[Scene, int, Phrases], Description | None]] = {
    "name": by_name,
    "misspelt": misspelt,
    "partial": by_part,
    "twin": by_context,
    "position": by_position,
    "neighbour": by_neighbour,
    "purpose": by_purpose,
    "state": by_state,
}
