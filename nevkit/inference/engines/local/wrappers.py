"""The model inside the wrappers that a training script puts around it."""

from typing import Any


def unwrapped(model: Any) -> Any:
    """Without `torch.compile`, `DataParallel`, `DistributedDataParallel` and their like."""
    # Not `getattr`, which many wrappers pass on to their model.
    parts = getattr(model, "__dict__", {})
    parts = {**parts, **parts.get("_modules", {})}
    # Each prompt has another length, for which a compiled model would compile again.
    if "_orig_mod" in parts:
        return unwrapped(parts["_orig_mod"])
    # A wrapper that can generate stays: one that shards the weights must gather them.
    if "module" in parts and not hasattr(model, "generate"):
        return unwrapped(parts["module"])
    return model
