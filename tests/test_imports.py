"""The rules of docs/architecture.md on who may import whom, and who may know what."""

import ast
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

from nevkit.browser.episode_task import EPISODE_INFO
from nevkit.core import registry
from nevkit.core.options import DATA_DIR, RECORDS, TOKEN
from nevkit.systemone.steps import STEP_INFO

ROOT = Path(__file__).parents[1]
SOURCES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(
        ".__init__"
    ): path.read_text("utf-8")
    for path in sorted((ROOT / "nevkit").rglob("*.py"))
}
# From the bottom up. Packages in one layer do not import each other.
LAYERS = """
core  sources,render  predictions  systemone  pages  browser  scoring  inference  analysis  training
benchmarks  hf  cli  __main__
"""
LAYER = {name: at for at, layer in enumerate(LAYERS.split()) for name in layer.split(",")}
ONLY_IN = {"datasets": "hf", "evaluate": "hf", "playwright": "browser"}
BUILT_ON_IT = ("builders", "metrics", "nev_bench", "web4_bench", "wci_bench", "tests", "tools")
EDGES = ("nevkit.hf.", "nevkit.cli.", "nevkit.inference.engines.answers")
BENCHMARKS = list(map(registry.benchmark, registry.BENCHMARKS))
PACKAGES = set(map(registry.short_name, registry.BENCHMARKS))
OWN_NAMES = {
    *PACKAGES,
    *(name for name in registry.BENCHMARKS if name != "nev-bench"),  # That is the command's too.
    *(option.name for its in BENCHMARKS for option in (*its.data_options, *its.scoring_options)),
    *(metric.name for its in BENCHMARKS for task in its.tasks for metric in task.info.metrics),
} - {
    *(option.name for option in (DATA_DIR, RECORDS, TOKEN)),
    *STEP_INFO.by_name,
    *EPISODE_INFO.by_name,
    # Keys of the stored formats and of other protocols, and ordinary words.
    *("protocol", "meta", "revision", "prompt_tokens", "tasks", "scoring"),
}


def imports(source):
    """Lazy ones and those under TYPE_CHECKING too."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ("." * node.level + f"{node.module}.{alias.name}" for alias in node.names)


def breaches(module, source):
    _, here, mine, *_ = [*module.split("."), "", ""]
    for name in imports(source):
        library, there, theirs, *_ = [*name.split("."), "", ""]
        if not library:
            yield f"{name}: a relative import"
        elif ONLY_IN.get(library, here) != here:
            yield f"{name}: only nevkit.{ONLY_IN[library]} imports it"
        elif library in BUILT_ON_IT:
            yield f"{name}: it is built on nevkit"
        elif library != "nevkit" or there == "__version__":
            continue
        elif there != here and LAYER[there] >= LAYER[here]:
            yield f"{name}: it is not in a lower layer"
        elif there == "benchmarks" and theirs in PACKAGES - {mine}:
            yield f"{name}: a benchmark is reached only through the registry"
        elif name.endswith((".warn", ".emitting")) and not module.startswith(EDGES):
            yield f"{name}: below the public functions and commands, warnings are values"
    if here != "benchmarks":
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Constant) and node.value in OWN_NAMES:
                yield f"line {node.lineno}: {node.value} is one benchmark's"


def circle(sources):
    def module_of(name):
        return name if name in sources else module_of(name.rpartition(".")[0]) if name else None

    graph = {
        module: set(map(module_of, imports(text))) - {None} for module, text in sources.items()
    }
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return error.args[1]
    return None


def test_the_code_keeps_the_rules():
    assert {module.split(".")[1] for module in SOURCES if "." in module} == LAYER.keys()
    assert [f"{m}: {found}" for m, source in SOURCES.items() for found in breaches(m, source)] == []


def test_no_imports_form_a_circle():
    assert circle(SOURCES) is None


@pytest.mark.parametrize("how", ["def f():", "if TYPE_CHECKING:"])
def test_a_circle_is_found(how):
    closing = {"nevkit.core.row": f"{how}\n    from nevkit.core.task import Task"}
    assert {"nevkit.core.row", "nevkit.core.task"} <= set(
        circle(closing | {"nevkit.core.task": SOURCES["nevkit.core.task"]})
    )


@pytest.mark.parametrize(
    ("module", "source"),
    [
        ("scoring.score", "def f():\n    import datasets"),
        ("benchmarks.wci.browser", "from playwright.async_api import Error"),
        ("benchmarks.wci.task", "from nevkit.benchmarks.web4 import task"),
        ("hf.load", "from nevkit.benchmarks import nev"),
        ("analysis.compare", "from .wci import task"),
        ("hf.api", "import nev_bench"),
        ("sources.text", "if TYPE_CHECKING:\n    from nevkit.scoring.result import Result"),
        ("sources.text", "from nevkit.render import text"),
        ("scoring.judging", "from nevkit.core.errors import warn"),
        ("analysis.report.page", "if name == 'web4-bench': pass"),
        ("predictions.selection", "keywords['mind2web_splits']"),
        ("analysis.compare", "figures['decoy_rate']"),
    ],
)
def test_a_breach_is_found(module, source):
    assert len(list(breaches(f"nevkit.{module}", source))) == 1


def test_the_speed_scripts_import_nothing_from_the_tests():
    paths = [*ROOT.glob("perf/*.py"), *ROOT.glob("tools/fixtures/*.py")]
    names = {name.partition(".")[0] for path in paths for name in imports(path.read_text("utf-8"))}
    assert "nevkit" in names
    assert "tests" not in names
