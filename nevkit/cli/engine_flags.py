"""The flags that describe an engine, for the commands that ask one."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import redirect_stdout
from typing import Any

from nevkit.core import jsontext
from nevkit.core.errors import BenchError, quoted
from nevkit.core.task import Task
from nevkit.inference.engines.base import (
    DEFAULT_CONCURRENCY,
    DEFAULT_TIMEOUT,
    Engine,
    EngineOptions,
)
from nevkit.inference.engines.choose import choose_engine


def add_run_flags(parser: ArgumentParser) -> Any:
    """Returns the group of flags on the run."""
    parser.add_argument(
        "--engine",
        metavar="NAME_OR_URL",
        help="a URL, openrouter, laya, hf:NAME, module:function or a baseline such as random "
        "(default: where upstream looks, such as JEV_URL, else 127.0.0.1:8009)",
    )
    parser.add_argument("--out", metavar="FILE", help="where the answers are saved, as JSON Lines")
    add = parser.add_argument_group("the model").add_argument
    add("--model", help="the name to ask the server for, or to file a function's answers under")
    add("--set", action="append", metavar="KEY=JSON", help="add or change a field of each request")
    add("--key-env", metavar="NAME", help="the environment variable that holds the server's key")
    add = (group := parser.add_argument_group("the run")).add_argument
    add("--concurrency", type=int, metavar="N", help=f"default: {DEFAULT_CONCURRENCY} at once")
    add("--rate-limit", type=float, metavar="N", help="at most N requests a second")
    add("--timeout", type=float, metavar="S", help=f"default: {DEFAULT_TIMEOUT:g} s for a reply")
    add("--batch-size", type=int, metavar="N", help="give a function or a local model N at once")
    add("--resume", action="store_true", help="reuse saved answers: the model is the same")
    add("--overwrite", action="store_true", help="start afresh")
    add("--dry-run", action="store_true", help="say what would be sent, and send nothing")
    add("--price", metavar="IN[/OUT]", help="dollars for a million tokens, to estimate the cost")
    return group


def engine_of(args: Namespace, task: Task) -> Engine:
    options = EngineOptions(
        model=args.model,
        batch_size=args.batch_size,
        concurrency=args.concurrency,
        rate_limit=args.rate_limit,
        timeout=args.timeout,
        settings=settings_in(args.set),
        api_key=key_in(args.key_env),
    )
    # A dry run sends nothing, so it needs no key to stand for upstream's default.
    keyless = args.dry_run and args.engine is None and task.info.request_format == "chat"
    named = "openrouter" if keyless else args.engine
    # What the user's code prints, on import or as it answers, is not part of the result.
    with redirect_stdout(sys.stderr):
        return choose_engine(named, task, options)


def key_in(variable: str | None) -> str | None:
    """The key that `--key-env` names."""
    if variable is not None and not os.environ.get(variable):
        # It is not quoted, in case it is the key itself.
        raise BenchError(
            "--key-env names no environment variable that is set. Export the key, and give "
            "the variable's name, without a $."
        )
    return os.environ[variable] if variable else None


def settings_in(given: Sequence[str] | None) -> dict[str, Any]:
    """From each `--set`."""
    return dict(map(_setting, given or ()))


def _setting(text: str) -> tuple[str, Any]:
    name, _, value = text.partition("=")
    try:
        if name.strip():
            return name.strip(), jsontext.loads(value, strict=True)
    except ValueError:
        pass
    raise BenchError(
        f"--set {quoted(text)} is not KEY=JSON. Write it like max_tokens=128, reasoning=null "
        'or \'reasoning={"effort": "high"}\'.'
    )
