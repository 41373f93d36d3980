"""Write `nev_bench.py` and the other public modules, from `nevkit/hf/api.py` and the benchmarks.

Each function gets its benchmark's declared options as real keywords, with their types and
documentation, so that `help()`, editors and type checkers all see them. Run it from the project's
root after changing either: `python -m tools.write_modules`. A test fails until then.
"""

import ast
import json
import re
import subprocess
import sys
import textwrap
from dataclasses import replace
from pathlib import Path
from string import Template

import nevkit.benchmarks  # noqa: F401 (it registers them)
from nevkit.analysis.probe.variants import REPEATED
from nevkit.core import registry
from nevkit.core.benchmark import Benchmark
from nevkit.core.options import DATA_DIR, RECORDS, DataOptions, Option
from nevkit.hf.load import DATASETS_KEYWORDS
from nevkit.hf.usage import PREDICTIONS
from nevkit.predictions.selection import ROW_OPTIONS
from nevkit.training.train import recipe

ROOT = Path(__file__).resolve().parents[1]
SHARED = (
    "BenchError",
    "BenchWarning",
    "__version__",
    "answers",
    "predict",
    "push",
    "questions",
    "show",
)
_THEIRS = "as for `datasets.load_dataset`"
_TYPES = {"streaming": bool, "keep_in_memory": bool, "num_proc": int, "writer_batch_size": int}
HEAD = Template('''\
"""$benchmark in Python. Importing this makes `load_dataset` and `evaluate.load` know its name."""

# Written by `python -m tools.write_modules` from nevkit/hf/api.py. Edit that, not this.

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from nevkit import __version__
from nevkit.analysis.calibrate import Calibration
from nevkit.analysis.leaderboard.leaderboard import Leaderboard
from nevkit.analysis.report.report import Report
from nevkit.analysis.show import show
from nevkit.core.errors import BenchError, BenchWarning
from nevkit.core.registry import demo_folder
from nevkit.hf import api, names
from nevkit.hf.own_site import crawl, generate
from nevkit.hf.predict import predict
from nevkit.hf.public import PathLike, Predictions, Rows, public
from nevkit.hf.push import push
from nevkit.hf.questions import questions
from nevkit.inference.engines.answers import answers
from nevkit.hf.step import step
from nevkit.render.shown import ShownDict
from nevkit.scoring.result import Result

__all__ = $names

_NEVKIT_BENCHMARK = "$benchmark"
DEMO = demo_folder(_NEVKIT_BENCHMARK)
"""The folder of made-up demo data, for `data_dir`."""

names.register()
''')


def options_of(function: str, benchmark: Benchmark) -> list[Option]:
    """What stands in place of the function's `**keywords`."""
    data = [*ROW_OPTIONS, *benchmark.data_options]
    if function == "build":
        configs = benchmark.public_configs
        return list({o.name: o for its in configs for o in its.info.all_data_options}.values())
    if function == "submit":
        return [*benchmark.submission.facts, DATA_DIR]
    if function == "train":
        several = {"config": "str | Sequence[str]", RECORDS.name: "Any"}
        return [
            replace(its, annotation=several[its.name], help=f"{its.help}; or a list of several")
            if its.name in several
            else its
            for its in (*recipe.OPTIONS, *data)
        ]
    if function == "load":
        theirs = (
            Option(name, _TYPES.get(name, object), help=_THEIRS) for name in DATASETS_KEYWORDS
        )
        return [*data, *theirs]
    return data if function == "export" else [*data, *benchmark.scoring_options]


def words_of(benchmark: Benchmark) -> dict[str, str]:
    """The `$names` of the docstrings."""
    first = benchmark.task()
    asking = next((t for t in benchmark.tasks if t.info.request_format == "systemone"), first)
    baselines = sorted(benchmark.baselines(first), key="lexical".__ne__) or ["module:function"]
    questions = "" if asking is first else f'config="{asking.config}", '
    probes = [*benchmark.probes(first, DataOptions()), REPEATED]
    return {
        "benchmark": benchmark.name,
        "module": benchmark.name.replace("-", "_"),
        "config": first.config,
        "configs": ", ".join(
            f"`{c.config}` ({', '.join(c.splits(DataOptions()))})" for c in benchmark.configs
        ),
        "prediction": PREDICTIONS[first.info.request_format],
        "baseline": baselines[0],
        "baselines": json.dumps(baselines[:2]),
        "main": first.info.rates[0],
        "published": next((row.id for row in benchmark.published(first)), "NAME"),
        "probes": ", ".join(f"`{its.name}`" for its in probes),
        "questions": questions,
        "training": questions + ("" if asking.info.tuning_split else "allow_test=True, "),
    }


def docstring(text: str, options: list[Option], words: dict[str, str]) -> str:
    added = "".join(f"\n    {o.name}: {o.explained[0].upper()}{o.explained[1:]}." for o in options)
    text = Template(text).substitute(words).replace("\n\nReturns:", f"{added}\n\nReturns:")
    # An argument's entry, and a paragraph, are each wrapped anew.
    text = re.sub(r"\n {8}(?=\S)", " ", text)
    text = re.sub(r"(?s)(?<=Returns:\n    ).*?(?=\n\n)", lambda m: " ".join(m[0].split()), text)
    lines, hanging = [], 12
    for line in textwrap.indent(text, "    ").split("\n"):
        hanging = 8 if line.endswith("Returns:") else hanging
        wrapped = textwrap.wrap(line, 100, subsequent_indent=" " * hanging, break_on_hyphens=False)
        lines += [line] if ">>>" in line or not line else wrapped
    return '    """' + "\n".join(lines).lstrip() + '\n    """'


def annotation_of(option: Option) -> str:
    plain = "PathLike" if option.value_type is Path else option.value_type.__name__
    return option.annotation or plain


def function_source(function: ast.FunctionDef, benchmark: Benchmark) -> str:
    given = function.args
    own = {argument.arg for argument in (*given.args, *given.kwonlyargs)}
    options = [option for option in options_of(function.name, benchmark) if option.name not in own]
    added = [f"{option.name}: {annotation_of(option)} | None = None" for option in options]
    arguments = ast.arguments(**{**vars(given), "args": given.args[1:], "kwarg": None})
    star = [] if given.kwonlyargs or given.vararg else ["*"]
    signature = ", ".join(filter(None, [ast.unparse(arguments), *star, *added]))
    first, passed = "", "**locals()"
    if given.vararg:
        first = "    keywords = dict(locals())\n"
        passed = f"*keywords.pop({given.vararg.arg!r}), **keywords"
    return (
        f"\n\n@public\ndef {function.name}({signature}) -> {ast.unparse(function.returns)}:\n"
        f"{docstring(ast.get_docstring(function), options, words_of(benchmark))}\n"
        f"{first}    return api.{function.name}(_NEVKIT_BENCHMARK, {passed})\n"
    )


def module_source(name: str) -> str:
    benchmark = registry.benchmark(name)
    asks = any(task.info.request_format == "systemone" for task in benchmark.tasks)
    offered = {"submit": benchmark.submission, "calibrate": asks, "export": asks}
    offered["probe"] = benchmark.probes(benchmark.task(), DataOptions())
    offered["train"] = any(task.info.tuning_split for task in benchmark.tasks)
    functions = [
        node
        for node in ast.parse((ROOT / "nevkit/hf/api.py").read_text("utf-8")).body
        if isinstance(node, ast.FunctionDef) and offered.get(node.name, True)
    ]
    own_site = ["step", "crawl", "generate"] if RECORDS in benchmark.data_options else []
    names = ["DEMO", *SHARED, *own_site, *(function.name for function in functions)]
    source = HEAD.substitute(benchmark=name, names=names)
    source += "".join(function_source(function, benchmark) for function in functions)
    for command in (["check", "--fix", "--exit-zero", "--quiet"], ["format"]):
        ruff = [sys.executable, "-m", "ruff", *command, "--stdin-filename", "module.py"]
        done = subprocess.run(
            ruff, input=source, cwd=ROOT, capture_output=True, encoding="utf-8", check=True
        )
        source = done.stdout
    return source


if __name__ == "__main__":
    for name in registry.BENCHMARKS:
        (ROOT / f"{name.replace('-', '_')}.py").write_text(module_source(name), "utf-8")
