"""XPath, in a process of its own: a short expression can run for years, and libxml2 cannot be
interrupted. XPath 1.0 has no function that reads a file, and no extension is registered.
"""

import atexit
import faulthandler
import json
import os
import re
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress

from lxml import etree

from nevkit.benchmarks.wci.recording import read_lines
from nevkit.benchmarks.wci.selectors import faults
from nevkit.benchmarks.wci.tree import Tree, build

MAX_LENGTH = 5_000
"""Each `.` in a `concat` copies the page's text, so the length bounds the memory."""

_LITERAL_OR_COMMENT = re.compile(r""""[^"]*"|'[^']*'|\b(comment)\s*\(""")
_OPERATORS = ("and", "or", "mod")
_LITERAL_OR_NAME = re.compile(r""""[^"]*"|'[^']*'|(@?)([A-Za-z][\w.-]*+)(?!\s*(?:\(|::))""")


class _Worker:
    """The process starts with the first expression, and ends itself when one takes too long."""

    def __init__(self) -> None:
        self._turn = threading.Lock()
        # By owner: a forked process must not share its parent's pipes.
        self._processes: dict[int, subprocess.Popen[bytes]] = {}

    def ask(self, question: bytes) -> bytes:
        """Empty if the process gave up."""
        answer = b""
        with self._turn:
            try:
                process = self._running()
                assert process.stdin
                assert process.stdout
                process.stdin.write(question + b"\n")
                process.stdin.flush()
                answer = process.stdout.readline()
            finally:
                if not answer:
                    self.stop()
        return answer

    def stop(self) -> None:
        if process := self._processes.pop(os.getpid(), None):
            with suppress(OSError), process:
                process.kill()

    def _running(self) -> "subprocess.Popen[bytes]":
        known = self._processes.get(os.getpid())
        if known and known.poll() is None:
            return known
        self.stop()
        process = self._processes[os.getpid()] = subprocess.Popen(
            [sys.executable, "-P", "-c", f"import {__name__} as xpath; xpath.serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )
        assert process.stdout
        # Whatever the interpreter's start-up prints comes before this line.
        if not any(line.strip() == b"ready" for line in process.stdout):
            raise ChildProcessError
        return process


_WORKER = _Worker()
atexit.register(_WORKER.stop)


def evaluate(
    tree: Tree, expression: str, roots: Sequence[int | None], deadline: faults.Deadline
) -> list[int]:
    if len(expression) > MAX_LENGTH:
        raise faults.TooCostlyError
    if any(found[1] for found in _LITERAL_OR_COMMENT.finditer(expression)):
        raise faults.UnsupportedError(
            "comment() needs the page's comments, which only a browser keeps"
        )
    try:
        answer = _WORKER.ask(
            json.dumps([tree.lines(), expression, roots, deadline.left()]).encode()
        )
    except OSError:
        raise faults.UnsupportedError("the process that evaluates XPath failed") from None
    if not answer:
        raise faults.TooCostlyError
    found: list[int] | None = json.loads(answer)
    if found is None:
        raise faults.InvalidSelectorError("not an XPath expression that gives elements")
    return found


def serve() -> None:
    print("\nready", flush=True)
    for question in sys.stdin.buffer:
        lines, expression, roots, seconds = json.loads(question)
        # This watchdog needs no interpreter lock, and outlives a parent that is killed.
        faulthandler.dump_traceback_later(seconds, exit=True)
        found = _matches(Tree(build(read_lines(lines))), expression, roots)
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(found), flush=True)


def _matches(tree: Tree, expression: str, roots: Sequence[int | None]) -> list[int] | None:
    expression = _as_in_html(tree, expression)
    found = []
    for root in roots:
        if root is not None:
            path = "." + expression if expression.startswith("/") else expression
        else:
            # lxml starts a relative path at `html`, a browser at the document above it.
            path = re.sub(r"^([\s(]*+)(?![\w-]+\s*\(|/)", r"\1/", expression)
        try:
            nodes = etree.XPath(path, regexp=False)(tree.elements[root or 0])
        except (etree.XPathError, ValueError):
            return None
        if not isinstance(nodes, list):
            return None
        found += [tree.numbers[node] for node in nodes if isinstance(node, etree._Element)]
    return found


def _as_in_html(tree: Tree, expression: str) -> str:
    """In a browser a name fits HTML's elements in any case, and never those of SVG."""
    drawn = {inner for svg in tree.elements[0].iter("svg") for inner in svg.iter()}
    foreign = {e.tag for e in drawn} - {e.tag for e in tree.elements if e not in drawn}

    def rename(name: re.Match[str]) -> str:
        if name[2] is None or name[0].lower() in _OPERATORS:
            return name[0]
        return f"{name[2]}-in-svg" if name[2] in foreign and not name[1] else name[0].lower()

    return _LITERAL_OR_NAME.sub(rename, expression)
