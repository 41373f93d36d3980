"""XPath, in a process of its own: a short expression can run for years, and libxml2 cannot be
interrupted. XPath 1.0 has no function that reads a file, and no extension is registered.
"""

import json
import os
import re
import subprocess
import sys
from collections.abc import Sequence

from lxml import etree

from nevkit.wci.recording import read_lines
from nevkit.wci.selectors.faults import (
    Deadline,
    InvalidSelectorError,
    TooCostlyError,
    UnsupportedError,
)
from nevkit.wci.tree import Tree, build

_LITERAL_OR_NAME = re.compile(r""""[^"]*"|'[^']*'|(@?)([A-Za-z][\w.-]*+)(?!\s*(?:\(|::))""")


def evaluate(
    tree: Tree, expression: str, roots: Sequence[int | None], deadline: Deadline
) -> list[int]:
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-c", f"import {__name__} as xpath; xpath.serve()"],
            input=json.dumps([tree.lines(), expression, roots]).encode(),
            capture_output=True,
            timeout=deadline.left(),
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            check=True,
        )
        found: list[int] | None = json.loads(done.stdout)
    except subprocess.TimeoutExpired:
        raise TooCostlyError from None
    except (OSError, ValueError, subprocess.CalledProcessError):
        raise UnsupportedError("the process that evaluates XPath failed") from None
    if found is None:
        raise InvalidSelectorError("not an XPath expression that gives elements")
    return found


def serve() -> None:
    lines, expression, roots = json.load(sys.stdin.buffer)
    print(json.dumps(_matches(Tree(build(read_lines(lines))), expression, roots)))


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
        if name[2] is None:
            return name[0]
        return f"{name[2]}-in-svg" if name[2] in foreign and not name[1] else name[0].lower()

    return _LITERAL_OR_NAME.sub(rename, expression)
