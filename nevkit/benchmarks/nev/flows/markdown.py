"""The two parts of a Flow Skill's file: its header, and its numbered steps."""

import re
from typing import Any

import yaml

from nevkit.core.errors import BenchError, quoted

MAX_LENGTH = 2**18
MAX_STEPS = 100

_HEADER = re.compile(r"(\s*)---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_UNREAD = re.compile(
    r"<!--.*?(?:-->|\Z)|^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)", re.DOTALL | re.MULTILINE
)
_CUT_SHORT = re.compile(r"(?<=[^:\s])[ \t]+#(?! [^\d])|(?<=[0-9]),[0-9]")
_ITEM = re.compile(r"( {0,3})[0-9]{1,3}[.)][ \t]+(.*)")
_DONE_WHEN = re.compile(r"(?:[-*+] +)?[*_]{0,2}Done when[*_]{0,2} ?:[*_]{0,2}", re.IGNORECASE)


class _AmbiguousError(yaml.MarkedYAMLError):
    """Valid YAML that may not mean what its author thinks."""


class _Loader(yaml.BaseLoader):
    """Every value stays text, so that `007`, `no` and `18:00` are typed as written."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value in seen:
                problem = f"{quoted(key.value)} stands twice. Keep one"
                raise _AmbiguousError(None, None, problem, key.start_mark)
            seen.add(key.value if isinstance(key, yaml.ScalarNode) else None)
        return super().construct_mapping(node, deep)

    def construct_scalar(self, node: Any) -> Any:
        end = node.end_mark
        if node.style is None and (found := _CUT_SHORT.match(end.buffer, end.pointer)):
            problem = (
                f"YAML ends the value {quoted(node.value)} at the `{found[0].strip()[0]}`. Put "
                "quotes around the whole value"
            )
            raise _AmbiguousError(None, None, problem, end)
        return super().construct_scalar(node)


def split_flow(text: str, location: str) -> tuple[dict[str, Any], list[tuple[str, str]]]:
    """The header, and each step's instruction and condition."""
    if len(text) > MAX_LENGTH:
        raise BenchError(f"{location}: longer than {MAX_LENGTH:,} characters, the limit of a flow.")
    text = text.replace("\r", "\n")
    if (found := _HEADER.match(text)) is None:
        raise BenchError(
            f"{location}: it does not start with a header between two lines of `---`. Put one at "
            "the very top, with `start` or `folder`, and `must_have`."
        )
    body = "\n" * text.count("\n", 0, found.end()) + text[found.end() :]
    return _header(found[2], found[1].count("\n") + 2, location), _steps(body, location)


def _header(text: str, first_line: int, location: str) -> dict[str, Any]:
    try:
        header = yaml.load(text, _Loader)
    except (yaml.YAMLError, RecursionError) as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None)
        line = f", line {first_line + mark.line}" if mark else ""
        if isinstance(error, _AmbiguousError):
            raise BenchError(f"{location}{line}: {problem}.") from None
        raise BenchError(
            f"{location}{line}: the header is not valid YAML ({problem or 'it is not plain'}). "
            "Put quotes around a value that starts with {{ or holds a colon."
        ) from None
    if not isinstance(header, dict):
        raise BenchError(f"{location}: the header has no keys. Write `start:` and `must_have:`.")
    return header


def _steps(body: str, location: str) -> list[tuple[str, str]]:
    items: list[tuple[int, list[str]]] = []
    indent, is_open, after_gap = 0, False, False
    body = _UNREAD.sub(lambda found: "\n" * found[0].count("\n"), body)
    for number, line in enumerate(body.replace("\xa0", " ").split("\n"), 1):
        item = _ITEM.fullmatch(line)
        if item and not (is_open and len(item[1]) > indent + 1):
            items.append((number, [item[2]]))
            indent, is_open = len(item[1]), True
        elif line.strip():
            goes_on = not after_gap or line[0].isspace() or _DONE_WHEN.match(line)
            if is_open := is_open and bool(goes_on) and not line.startswith("#"):
                items[-1][1].append(line)
            elif _DONE_WHEN.search(line):
                raise BenchError(
                    f"{location}, line {number}: this `Done when:` is in no numbered step. Start "
                    "each step with its number, as in `1. Open the basket.`"
                )
        after_gap = not line.strip()
    if not 1 <= len(items) <= MAX_STEPS:
        raise BenchError(
            f"{location}: it has {len(items):,} numbered steps, and needs 1 to {MAX_STEPS}. Write "
            "each as `1. Open the basket. Done when: the basket is shown.`"
        )
    return [_step(" ".join(lines), f"{location}, line {number}") for number, lines in items]


def _step(text: str, location: str) -> tuple[str, str]:
    parts = [part.strip() for part in _DONE_WHEN.split(" ".join(text.split()))]
    if len(parts) != 2 or not all(parts):
        raise BenchError(
            f"{location}: a step needs an instruction, then `Done when:` once, then a condition. "
            "Use bullets for a list that is not of steps."
        )
    return parts[0], parts[1]
