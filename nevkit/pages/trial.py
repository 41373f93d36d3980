"""Finding out whether a page can be parsed at a bearable cost.

HTML5's error recovery makes some small pages take minutes or gigabytes, and the parser can be
neither limited nor interrupted. So a doubtful page is first parsed by a process that can be ended:
this file, run as a script.
"""

import os
import re
import sys
import threading
import time
import tracemalloc
from pathlib import Path

MAX_SECONDS = 1
"""Of processor time, which a busy machine does not use up."""
MAX_BYTES = 256 * 2**20

_NOT_STARTED, _TOO_COSTLY = (1, 2), 3
_FEW_TAGS = 4096
_FEW_COPIES = 3_000_000
_FEW_COMPARISONS = 16_000**2
_START_TAG = re.compile(
    r"""(<([a-z][^\t\n\f\r />]*+)(?:[^>=]++|=\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]*+))*+)""",
    re.IGNORECASE | re.ASCII,
)
_REOPENED = frozenset(
    {"b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u"}
)


def is_too_costly(text: str, options: int, scripting: bool) -> bool | None:
    """None where no process can be started to find out."""
    if _is_plain(text):
        return False
    if not sys.executable or getattr(sys, "frozen", False):
        return None
    import subprocess

    import selectolax

    library = str(Path(selectolax.__file__).parents[1])
    command = [sys.executable, "-I", "-S", __file__, library, str(options), str(int(scripting))]
    try:
        done = subprocess.run(command, input=text.encode(errors="ignore"), capture_output=True)
    except OSError:
        return None
    return None if done.returncode in _NOT_STARTED else done.returncode != 0


def _is_plain(text: str) -> bool:
    """Whether the page is cheap however its tags nest. Most are, and need no process."""
    if (n_tags := text.count("<")) > _FEW_TAGS:
        return False
    tags = [(name.lower(), len(tag)) for tag, name in _START_TAG.findall(text)]
    # Any tag may reopen every unclosed formatting element, and one link.
    reopened = sum(size for name, size in tags if name in _REOPENED)
    reopened += max((size for name, size in tags if name == "a"), default=0)
    # Each attribute is compared with the others of its element. Repeated `body` tags add up.
    merged = sum(size for name, size in tags if name in ("html", "body"))
    comparisons = merged**2 + sum(size**2 for _, size in tags)
    return n_tags * reopened <= _FEW_COPIES and comparisons <= _FEW_COMPARISONS


def _try_parsing(library: str, options: str, scripting: str) -> None:
    sys.path.append(library)
    from selectolax.lexbor import LexborHTMLParser

    data = sys.stdin.buffer.read()
    deadline = time.process_time() + MAX_SECONDS
    # The parser allocates through Python, and lets other threads run.
    tracemalloc.start()
    parsed = []

    def parse() -> None:
        parsed.append(LexborHTMLParser(data, options=int(options), scripting=scripting == "1"))

    parsing = threading.Thread(target=parse)
    parsing.start()
    while time.process_time() < deadline and tracemalloc.get_traced_memory()[1] < MAX_BYTES:
        if not parsing.is_alive():
            break
        parsing.join(0.005)
    os._exit(0 if parsed and tracemalloc.get_traced_memory()[1] < MAX_BYTES else _TOO_COSTLY)


if __name__ == "__main__":
    _try_parsing(*sys.argv[1:])
