"""Making the bare names work in `load_dataset` and `evaluate.load`.

Neither library has a plugin interface, so their module factories are wrapped. Every other name
reaches the original function untouched.
"""

import functools
import os
from collections.abc import Callable
from types import ModuleType
from typing import Any

import datasets.load
from wrapt import register_post_import_hook

from nevkit import __version__
from nevkit.core import registry

_GENERAL_METRICS = ("steps_fully_right", "kind_accuracy", "calibration_error", "task_success")
_MARK = "_nevkit_original"


def metric_names() -> list[str]:
    return [*_GENERAL_METRICS, *(name.replace("-", "_") for name in registry.BENCHMARKS)]


def builder_module(benchmark: str) -> str:
    return f"nevkit.hf.builders.{registry.short_name(benchmark)}"


def metric_module(name: str) -> str:
    return f"nevkit.hf.metrics.{name}.{name}"


def _dataset(path: object, revision: object = None, *_: Any, **__: Any) -> Any:
    if isinstance(path, str) and not os.path.isdir(path):
        path = path.replace("_", "-")
    if not isinstance(path, str) or path not in registry.BENCHMARKS:
        return None
    keywords = {"dataset_name": path} | ({} if revision is None else {"revision": str(revision)})
    return datasets.load.DatasetModule(builder_module(path), __version__, keywords)


def _metric(path: object, *_: Any, **__: Any) -> Any:
    if not isinstance(path, str) or (name := path.replace("-", "_")) not in metric_names():
        return None
    from evaluate.loading import ImportableModule

    return ImportableModule(metric_module(name), __version__)


_FACTORIES: dict[str, tuple[str, Callable[..., Any]]] = {
    "datasets.load": ("dataset_module_factory", _dataset),
    "datasets.inspect": ("dataset_module_factory", _dataset),
    "evaluate.loading": ("evaluation_module_factory", _metric),
}


def register() -> None:
    """Calling it again changes nothing."""
    # `evaluate` imports torch and transformers where it finds them, so that is left to the user.
    for module in _FACTORIES:
        register_post_import_hook(_patch, module)


def _patch(module: ModuleType) -> None:
    name, ours = _FACTORIES[module.__name__]
    if not hasattr(factory := getattr(module, name), _MARK):
        setattr(module, name, _wrapped(factory, ours))


def _wrapped(original: Callable[..., Any], ours: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(original)
    def factory(*args: Any, **kwargs: Any) -> Any:
        return ours(*args, **kwargs) or original(*args, **kwargs)

    setattr(factory, _MARK, original)
    return factory
