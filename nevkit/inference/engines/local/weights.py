"""A network that its owner may be training: knowing it again, and leaving it as it was."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from nevkit.core import jsontext

_SAMPLED_WEIGHTS = 2048


def weights_digest(network: Any) -> str:
    """Its name stays the same while it is trained."""
    parts = []
    for name, weights in network.named_parameters():
        if not weights.is_meta:
            flat = weights.detach().reshape(-1)
            # An odd stride does not keep to one column of a matrix.
            sample = flat[:: len(flat) // _SAMPLED_WEIGHTS | 1].float().cpu().numpy()
            parts += [name, sample.tobytes()]
    return jsontext.digest(*parts)[:16]


@contextmanager
def evaluating(network: Any) -> Iterator[None]:
    """Without dropout or gradients. A model that was training is left training."""
    import torch

    training = [module for module in network.modules() if module.training]
    network.eval()
    try:
        with torch.no_grad():
            yield
    finally:
        for module in training:
            module.training = True
