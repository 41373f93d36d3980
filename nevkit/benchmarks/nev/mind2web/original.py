"""Reading the steps of Mind2Web's original JSON files: lists of tasks, of up to a gigabyte."""

import json
import re
from collections.abc import Container, Iterator
from pathlib import Path
from typing import IO, Any

from nevkit.benchmarks.nev.mind2web.steps import ID, REQUIRED, Stored
from nevkit.core.errors import BenchError, some
from nevkit.sources.text import file_encoding, too_large, unreadable

MAX_TASK = 512 * 2**20
_CHUNK = 2**22
_BETWEEN = re.compile(r"[\s,\[\]\ufeff]*")
# The longest token that the end of a chunk can cut is a pair of `\uXXXX`.
_CUT_TOKEN = 16


def read_original(path: Path, location: str, wanted: Container[str] | None) -> Iterator[Stored]:
    """The steps whose ids are `wanted`, or all, in the shape of the Parquet release's rows."""
    try:
        with path.open(encoding=file_encoding(path)) as stream:
            number = 0
            for number, task in enumerate(_tasks(stream, location), 1):
                rows = _rows(task, f"{location}, task {number}")
                yield from (row for row in rows if wanted is None or str(row[ID]) in wanted)
        if not number:
            raise BenchError(f"{location}: there is no task in it. Download or unpack it again.")
    except UnicodeError:
        raise BenchError(f"{location}: not UTF-8 text. Unpack it, or download it again.") from None
    except OSError as error:
        raise unreadable(location, error) from None


def _rows(task: Any, location: str) -> Iterator[Stored]:
    actions = task.get("actions") if isinstance(task, dict) else None
    if not isinstance(actions, list) or not all(isinstance(action, dict) for action in actions):
        raise BenchError(
            f"{location}: there is no list of `actions`. Pass Mind2Web's own JSON files, or name "
            "built records <split>.<variant>.jsonl."
        )
    for position, action in enumerate(actions):
        row = {**task, **action, "target_action_index": position}
        if missing := [name for name in REQUIRED if name not in row]:
            raise BenchError(
                f"{location}, action {position + 1}: there is no {some(missing, len(REQUIRED))}. "
                "Pass Mind2Web's own JSON files, with their HTML and candidates."
            )
        yield row


def _tasks(stream: IO[str], location: str) -> Iterator[Any]:
    """The items of a JSON list, one in memory at a time."""
    decoder, text, start, line, depth = json.JSONDecoder(), "", 0, 1, 0
    while True:
        between = _BETWEEN.match(text, start)
        assert between is not None
        start = between.end()
        depth += between[0].count("[") - between[0].count("]")
        failure = None
        if start < len(text):
            try:
                task, start = decoder.raw_decode(text, start)
            except json.JSONDecodeError as error:
                failure = error
            except (ValueError, RecursionError):
                raise _malformed(location, line, "a value is too deep or too long") from None
            else:
                yield task
                continue
        if len(text) - start > MAX_TASK:
            raise too_large(f"{location}, a task", MAX_TASK)
        # Doubling what is held keeps the repeated attempts at a long task linear in all.
        more = stream.read(max(_CHUNK, len(text) - start))
        if failure and not (more and _ran_out(failure)):
            raise _malformed(location, line + failure.lineno - 1, failure.msg.removesuffix(" at"))
        line += text.count("\n", 0, start)
        if not more:
            if depth:
                raise _malformed(location, line, "the list of tasks does not end")
            return
        text, start = text[start:] + more, 0


def _ran_out(error: json.JSONDecodeError) -> bool:
    return error.msg.startswith("Unterminated") or error.pos >= len(error.doc) - _CUT_TOKEN


def _malformed(location: str, line: int, cause: str) -> BenchError:
    return BenchError(
        f"{location}, line {line}: not valid JSON ({cause}). Download or unpack the file again; in "
        "a Git clone, run `git lfs pull`."
    )
