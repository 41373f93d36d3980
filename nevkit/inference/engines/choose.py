"""From what a user gave as the engine to an `Engine`."""

import importlib
import math
import os
import re
import sys
from collections.abc import Callable, Mapping
from dataclasses import fields, replace
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from nevkit.browser.episode_task import EpisodeTask
from nevkit.core import registry
from nevkit.core.benchmark import Baseline
from nevkit.core.errors import BenchError, quoted
from nevkit.core.task import Task
from nevkit.inference.engines.base import Engine, EngineOptions
from nevkit.inference.engines.functions import BaselineEngine, FunctionEngine
from nevkit.inference.engines.http.address import LOCAL_SERVER, with_scheme
from nevkit.inference.engines.http.providers import OPENROUTER_ADDRESS, OPENROUTER_VARIABLE
from nevkit.inference.engines.local.checkpoint import not_an_engine
from nevkit.inference.engines.local.wrappers import unwrapped
from nevkit.inference.engines.settings import check_settings

MAX_CONCURRENCY = 512
_FUNCTION = re.compile(r"(.+\.py|[\w.]+):([^\W\d][\w.]*)")
_HOST_AND_PORT = re.compile(r"(localhost|127(\.\d+){3}|\[::1\]):\d+(/.*)?")


def choose_engine(engine: Any, task: Task, options: EngineOptions) -> Engine:
    """Nothing is sent and no weights are loaded until the engine is asked who it is."""
    _check(options)
    if isinstance(task, EpisodeTask) and task.info.request_format == "episode":
        from nevkit.inference.engines.player import Player

        asked = choose_engine(engine, task.as_asked(), replace(options, concurrency=None))
        return Player(asked, task, options.concurrency)
    if engine is None:
        engine = default_engine(task)
    if isinstance(engine, str):
        return _named(engine.strip(), task, options)
    if _library(engine) == "transformers" and hasattr(engine, "tokenizer"):
        engine = (engine.model, engine.tokenizer)
    if isinstance(engine, tuple | list) and len(engine) == 2:
        if not hasattr(model := unwrapped(engine[0]), "config"):
            raise not_an_engine(type(model).__name__)
        return _local((model, engine[1]), task, options)
    # A transformers model can be called, but not with a request.
    inner = unwrapped(engine) if _library(engine) == "torch" else engine
    if callable(engine) and _library(inner) != "transformers":
        return _function(engine, options)
    raise BenchError(f"A {type(inner).__name__} is not an engine. {_offer(task)}")


def default_engine(task: Task) -> str:
    """Where upstream's own scripts would look."""
    if task.info.request_format == "chat":
        if not os.environ.get("OPENROUTER_API_KEY"):
            raise BenchError(f"No engine was given. {_offer(task)}")
        return "openrouter"
    for variable in task.info.address_variables:
        if address := os.environ.get(variable, "").strip():
            return with_scheme(address)
    return LOCAL_SERVER


def _library(value: object) -> str:
    return type(value).__module__.partition(".")[0]


def _named(name: str, task: Task, options: EngineOptions) -> Engine:
    baselines = _baselines(task)
    if (baseline := name.replace("_", "-")) in baselines:
        return _taking(BaselineEngine(baseline, baselines[baseline]), options, "a baseline")
    if name.startswith("hf:"):
        return _local(name.removeprefix("hf:"), task, options)
    if name == "laya" and task.info.request_format == "systemone":
        from nevkit.inference.engines.laya import LayaEngine

        return _taking(LayaEngine(task, options), options, "Laya in process", "model", "settings")
    if name == "openrouter":
        name = with_scheme(os.environ.get(OPENROUTER_VARIABLE, "").strip() or OPENROUTER_ADDRESS)
    if "://" in name or _HOST_AND_PORT.fullmatch(name):
        from nevkit.inference.engines.http.endpoint import EndpointEngine

        taken = (field.name for field in fields(options) if field.name != "batch_size")
        engine = EndpointEngine(with_scheme(name), task, options)
        return _taking(engine, options, "an endpoint", *taken)
    if found := _FUNCTION.fullmatch(name):
        return _function(_imported(found[1], found[2]), options)
    # An address without its scheme may still hold a password or a key.
    shown = name.rpartition("@")[2].partition("?")[0]
    raise BenchError(f"{task} has no engine {quoted(shown)}. {_offer(task)}")


def _function(function: Callable[[Any], Any], options: EngineOptions) -> Engine:
    taken = ("model", "batch_size", "concurrency", "rate_limit", "timeout")
    return _taking(FunctionEngine(function, options), options, "a function", *taken)


def _local(model: str | tuple[Any, Any], task: Task, options: EngineOptions) -> Engine:
    from nevkit.inference.engines.local.engine import LocalEngine

    batched = ("batch_size",) if task.info.request_format == "chat" else ()
    engine = LocalEngine(model, task, options)
    return _taking(engine, options, "a local model", "model", "settings", *batched)


def _imported(module: str, name: str) -> Callable[[Any], Any]:
    """Errors inside the user's module keep their traceback."""
    folder = os.getcwd()
    if module.endswith(".py"):
        path = Path(module).expanduser().resolve()
        if not path.is_file():
            raise BenchError(f"{module}: no such file. Check the path of the engine.")
        folder, module = str(path.parent), path.stem
    if folder not in sys.path:
        sys.path.insert(0, folder)
    try:
        found: Any = importlib.import_module(module.lstrip("."))
    except ModuleNotFoundError as error:
        if not f"{module.lstrip('.')}.".startswith(f"{error.name}."):
            raise
        raise BenchError(
            f"There is no module {quoted(module)} in {folder} or among the installed ones. "
            "Run from its folder, or write path/to/file.py:function."
        ) from None
    for part in name.split("."):
        found = getattr(found, part, None)
    if not callable(found):
        raise BenchError(f"The module {quoted(module)} has no function {quoted(name)}. Check it.")
    function: Callable[[Any], Any] = found
    return function


def _check(options: EngineOptions) -> None:
    for name, kind, most in (
        ("batch_size", Integral, math.inf),
        ("concurrency", Integral, MAX_CONCURRENCY),
        ("rate_limit", Real, math.inf),
        ("timeout", Real, math.inf),
    ):
        value: Any = getattr(options, name)
        if value is not None and not (isinstance(value, kind) and 0 < float(value) <= most):
            number = "a whole number" if kind is Integral else "a number"
            bound = "above 0" if most == math.inf else f"from 1 to {most}"
            raise BenchError(f"{_spelled(name)} must be {number} {bound}, not {quoted(value)}.")
    if options.model is not None and not (isinstance(options.model, str) and options.model):
        raise BenchError(
            "--model (model=) is the model's name. Pass a loaded model as the engine: "
            "(model, tokenizer)."
        )
    if options.settings:
        check_settings(options.settings)


def _baselines(task: Task) -> Mapping[str, Baseline]:
    return registry.benchmark(task.benchmark).baselines(task)


def _taking(engine: Engine, options: EngineOptions, kind: str, *taken: str) -> Engine:
    """The engine, with a warning of each given option that is not among those `taken`."""
    if options.settings and "settings" not in taken:
        raise BenchError(f"Settings cannot reach {kind}. Leave out --set (settings=).")
    engine.warnings = [
        f"{_spelled(field.name)} has no effect on {kind}."
        for field in fields(options)
        if field.name not in (*taken, "settings") and getattr(options, field.name) is not None
    ]
    return engine


def _spelled(name: str) -> str:
    flag = "key-env" if name == "api_key" else name.replace("_", "-")
    return f"--{flag} ({name}=)"


def _offer(task: Task) -> str:
    laya = ["laya"] if task.info.request_format == "systemone" else []
    names = ", ".join([*_baselines(task), "openrouter", *laya])
    return (
        "Give a URL, hf:NAME, module:function (in Python also a function, or a model and its "
        f"tokenizer as a pair), or one of: {names}."
    )
