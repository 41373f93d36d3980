"""Knowing a network again by its weights: its name stays the same while it is trained."""

from typing import Any

from nevkit.core import jsontext

_SAMPLED_WEIGHTS = 2048


def weights_digest(network: Any) -> str:
    parts = []
    for name, weights in network.named_parameters():
        if not weights.is_meta:
            flat = weights.detach().reshape(-1)
            # An odd stride does not keep to one column of a matrix.
            sample = flat[:: len(flat) // _SAMPLED_WEIGHTS | 1].float().cpu().numpy()
            parts += [name, sample.tobytes()]
    return jsontext.digest(*parts)[:16]
