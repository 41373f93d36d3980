"""docs/api.md lists the public surface, and each public function explains itself."""

import doctest
import inspect
import re
import subprocess
import sys
from pathlib import Path

import evaluate
import huggingface_hub
import pytest

import nev_bench
import wci_bench
import web4_bench
from nevkit.analysis.leaderboard.leaderboard import Leaderboard
from nevkit.cli.main import COMMANDS
from nevkit.core import registry
from nevkit.hf.names import metric_names
from nevkit.pages.step import Step
from nevkit.scoring.result import Result
from tools.write_modules import module_source

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs/api.md").read_text(encoding="utf-8")
MODULES = (nev_bench, web4_bench, wci_bench)
METHODS = [
    getattr(owner, name)
    for owner in (Result, Leaderboard, Step)
    for name in vars(owner)
    if name.startswith(("to_", "element"))
]
FUNCTIONS = {
    f"{function.__module__}.{function.__qualname__}": function
    for function in (
        *(getattr(module, name) for module in MODULES for name in module.__all__),
        *METHODS,
    )
    if inspect.isfunction(function)
}
every_function = pytest.mark.parametrize("function", FUNCTIONS.values(), ids=FUNCTIONS)


def run_examples(text):
    examples = doctest.DocTestParser().get_doctest(text, {}, "example", None, 0)
    said = []
    outcome = doctest.DocTestRunner().run(examples, out=said.append)
    assert outcome.attempted > 0
    assert not said, "".join(said)


@pytest.mark.parametrize("module", MODULES, ids=lambda module: module.__name__)
def test_a_module_offers_what_the_page_lists(module):
    def named(text):
        return set(re.findall(r"`(\w+)`", text))

    tables = PAGE.partition("## Commands")[0]
    rows = re.findall(r"(?m)^\| `(\w+)(\(.*?\))?`.*", tables.partition("## Keywords")[0])
    listed = dict(rows)
    assert set(module.__all__) <= listed.keys() == {name for its in MODULES for name in its.__all__}
    shared = named(tables.partition("## Keywords")[2].partition("## Datasets")[0])
    for name in (name for name in module.__all__ if listed[name]):
        parameters = inspect.signature(getattr(module, name)).parameters.values()
        own = set(re.findall(r"(\w+)(?:=[^,)]+)?[,)]", listed[name]))
        bare = inspect.Signature(
            [p.replace(annotation=p.empty) for p in parameters if p.name in own]
        )
        assert str(bare).replace("*, ", "") == listed[name].replace(", …", "").replace("*, ", "")
        assert {p.name for p in parameters} - own <= (shared if "…" in listed[name] else set())


@every_function
def test_a_function_has_explicit_typed_and_documented_arguments(function):
    signature, text = inspect.signature(function), inspect.getdoc(function)
    parameters = [p for p in signature.parameters.values() if p.name != "self"]
    assert [p for p in parameters if p.kind is p.VAR_KEYWORD or p.annotation is p.empty] == []
    assert signature.return_annotation is not signature.empty
    documented = re.findall(
        r"(?m)^    (\w+): ", text.partition("Args:")[2].partition("Returns:")[0]
    )
    assert documented == [p.name for p in parameters]
    assert "\nReturns:\n" in text


@pytest.mark.slow
@every_function
def test_a_functions_example_runs(function, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if function is Result.to_eval_results and not hasattr(huggingface_hub, "EvalResultEntry"):
        with pytest.raises(AssertionError, match="too old"):
            run_examples(inspect.getdoc(function))
    else:
        run_examples(inspect.getdoc(function))


@pytest.mark.parametrize("name", metric_names())
def test_a_metric_has_its_own_usage_text_and_citation(name):
    metric = evaluate.load(name)
    run_examples(metric.inputs_description)
    assert f'evaluate.load("{name}")' in metric.compute.__doc__
    assert metric.citation.startswith("@misc{")
    assert ("resample" in metric.inputs_description) == ("ece:" in metric.inputs_description)


def test_wcis_metric_tells_of_its_own_options_and_figures_only():
    text = evaluate.load("wci-bench").inputs_description
    assert all(word in text for word in ("scoring:", "min_coverage:", "decoy_rate:", "lower is"))
    assert not re.search("ECE|AURC|ece", text)


@pytest.mark.parametrize("module", MODULES, ids=lambda module: module.__name__)
def test_a_dataset_has_its_citation(module):
    ds = module.load(split="test", data_dir=module.DEMO)
    assert ds.citation == registry.benchmark(module.__name__).citation != ""


@pytest.mark.lint
@pytest.mark.parametrize("name", registry.BENCHMARKS)
def test_the_written_modules_are_up_to_date(name):
    written = (ROOT / f"{name.replace('-', '_')}.py").read_text("utf-8")
    assert written == module_source(name), "run `python -m tools.write_modules`"


@pytest.mark.lint
def test_a_type_checker_finds_mistyped_keywords_and_wrong_types(tmp_path):
    right = [
        'load(split="test", sample=5)',
        'score("a.jsonl", by="site")',
        'compare("a", {"x": 1})',
    ]
    mistyped = [
        'load(datadir="x")',
        'score("a.jsonl", datadir="x")',
        'compare("a", "b", figur="x")',
    ]
    wrong = [
        'load(sample="ten")',
        "score(3)",
        'score("a", flat="yes")',
        'compare("a", "b", figure=3)',
    ]
    calls = {f"{m.__name__}.{call}": call for m in MODULES for call in (*right, *mistyped, *wrong)}
    lines = ["import nev_bench, web4_bench, wci_bench", *calls]
    (tmp_path / "user.py").write_text("\n".join(lines))
    command = [sys.executable, "-m", "mypy", tmp_path / "user.py"]
    said = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    found = re.findall(r"user.py:(\d+): error: .*\[(.*)\]", said)
    expected = dict.fromkeys(mistyped, "call-arg") | dict.fromkeys(wrong, "arg-type")
    assert {lines[int(number) - 1]: code for number, code in found} == {
        line: expected[call] for line, call in calls.items() if call in expected
    }


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_takes_the_flags_that_the_page_lists(command, cli, capsys):
    def flags(text):
        return set(re.findall(r"(?<![\w-])--(?!no-)[a-z][\w-]+", text))

    with pytest.raises(SystemExit, match="0"):
        cli(command, "--help")
    taken = flags(capsys.readouterr().out.partition("\n\n")[0])
    own = flags(re.search(rf"(?m)^\| `{command}[ `].*", PAGE)[0])
    shared = flags(PAGE.partition("| Command |")[0])
    assert own <= taken <= own | shared
