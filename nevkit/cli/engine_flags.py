"""The flags that describe an engine, for the commands that ask one."""

import os
from collections.abc import Sequence
from typing import Any

from nevkit.core import jsontext
from nevkit.core.errors import BenchError, quoted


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
