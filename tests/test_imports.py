"""The rules of docs/architecture.md on who may import whom."""

import ast
from pathlib import Path

import pytest

from nevkit import catalog

ROOT = Path(__file__).parents[1]
ROOMS = set(catalog.ROOMS.values())
SOURCES = {
    ".".join(path.relative_to(ROOT / "nevkit").with_suffix("").parts): path.read_text("utf-8")
    for path in sorted((ROOT / "nevkit").rglob("*.py"))
}
# Data moves from left to right, so none of these imports one that stands after it.
FLOW = ("sources", "engines", "scoring", "leaderboard", "report", "cli")


def imports(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ("." * node.level + f"{node.module}.{alias.name}" for alias in node.names)


def breaches(module, source):
    here = module.partition(".")[0]
    for name in imports(source):
        library, there, *_ = [*name.split("."), ""]
        if not library:
            yield f"{name}: a relative import"
        elif library in ("datasets", "evaluate") and here != "hf":
            yield f"{name}: only nevkit.hf imports it"
        elif library in ("builders", "metrics", "nev_bench", "web4_bench", "wci_bench", "tests"):
            yield f"{name}: the core does not import what is built on it"
        elif library == "nevkit" and there in ROOMS - {here}:
            yield f"{name}: a room is reached only through the catalog"
        elif library == "nevkit" and here in FLOW and there in FLOW[FLOW.index(here) + 1 :]:
            yield f"{name}: against the flow"
    if here not in (*ROOMS, "catalog"):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Compare | ast.MatchValue):
                constants = {n.value for n in ast.walk(node) if isinstance(n, ast.Constant)}
                if constants & {*ROOMS, *catalog.ROOMS}:
                    yield f"line {node.lineno}: a branch on a benchmark's name"


def test_the_core_keeps_the_rules():
    assert len(SOURCES) > 100
    assert [f"{m}: {found}" for m, source in SOURCES.items() for found in breaches(m, source)] == []


@pytest.mark.parametrize(
    ("module", "source"),
    [
        ("scoring.score", "def f():\n    import datasets"),
        ("wci.task", "from nevkit.web4 import task"),
        ("compare", "from nevkit import nev"),
        ("compare", "from .wci import task"),
        ("hf.api", "import nev_bench"),
        ("sources.text", "from nevkit.scoring.score import score"),
        ("report.page", "if name == 'web4-bench': pass"),
    ],
)
def test_a_breach_is_found(module, source):
    assert len(list(breaches(module, source))) == 1
