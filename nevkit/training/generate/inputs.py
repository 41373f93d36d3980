"""What a step types or selects, among inputs that would be wrong."""

from dataclasses import dataclass, field

from nevkit.pages.given import numbered_inputs
from nevkit.pages.recorded import Control
from nevkit.training.generate.phrases import Phrases, purpose_of, purposes


@dataclass(frozen=True)
class Value:
    text: str = ""
    """Empty for a click, and for a dropdown whose options are not known."""
    said: str = ""
    """How the step refers to it. Empty if the field alone shows which input fits."""
    inputs: dict[str, str] = field(default_factory=dict)


def value_for(control: Control, phrases: Phrases, *, must_quote: bool) -> Value:
    if control.operation == "CLICK":
        return Value()
    draws, (search, *specific) = phrases.draws, purposes("FILL")
    purpose = purpose_of(control)
    if control.role == "spinbutton" and not (purpose and purpose.near == "number"):
        own, purpose = next(its for its in specific if its.input == "number"), None
    else:
        own = purpose or search
    # Mostly the step quotes its value. Or else an input's name would tell that it is the right one.
    is_named = control.operation == "FILL" and not must_quote and draws.chance(0.4)
    if is_named and own is search and (purpose is None or draws.chance(0.7)):
        own, purpose = draws.one_of([its for its in specific if its.input != "password"]), None
    elif own is not search:
        is_named = is_named and draws.chance(0.5)
    fitting = control.choices if control.operation == "SELECT" else own.values
    if not (new := draws.shuffled(its for its in fitting if its != control.value)):
        return Value()
    n_wrong = 1 + draws.below(3)
    unlike = draws.shuffled(its for its in specific if not own.is_near(its))[:n_wrong]
    wrong = {its.input: draws.one_of(its.values) for its in unlike}
    if is_named:
        inputs = dict(draws.shuffled([(own.input, new[0]), *wrong.items()]))
        is_implied = purpose is not None and draws.chance(0.5)
        said = "" if is_implied else phrases.say("input", name=own.input.replace("_", " "))
        return Value(new[0], said, inputs)
    texts = {its.casefold(): its for its in reversed([*new[:3], *wrong.values()][: n_wrong + 1])}
    if len(texts) < 2:
        return Value(new[0], phrases.quote(new[0]))
    return Value(new[0], phrases.quote(new[0]), numbered_inputs(draws.shuffled(texts.values())))
