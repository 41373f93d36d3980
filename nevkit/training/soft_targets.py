"""The question key `target`: the weights by option that Kev's trainer learns from."""

from collections.abc import Mapping
from typing import Any

from nevkit.systemone.protocol import option_name


def soft_target(labels: Mapping[str, Any]) -> dict[str, float] | None:
    """From a question's `label`, `accept` and `teacher`. None if the label says it all."""
    accepted = [option_name(answer) for answer in labels.get("accept", [labels["label"]])]
    match labels.get("teacher"):
        # A teacher that the data proves wrong is not learnt from.
        case {"answer": answer, "probabilities": dict(weights)} if option_name(answer) in accepted:
            return weights
    return dict.fromkeys(accepted, 1 / len(accepted)) if len(accepted) > 1 else None
