"""A fourth benchmark needs only its own files and its registration."""

import json
import re
import types
from dataclasses import replace
from pathlib import Path

import datasets
import evaluate
import pytest

import nev_bench
import nevkit.hf
from nevkit.cli.main import COMMANDS
from nevkit.core import registry
from nevkit.core.options import Option
from nevkit.core.row import Row
from nevkit.core.verdict import Verdict
from nevkit.hf.api import build, compare
from tests.support.running import scored
from tools.fixtures.tiny_encoders import tiny_encoder
from tools.write_modules import module_source

HERE = Path(__file__).parent
BOLD, CAREFUL = ({"safe": {"type": "noul", "noul": p}} for p in (0.8, 0.1))


@pytest.fixture(autouse=True)
def registered(monkeypatch, tmp_path):
    monkeypatch.setitem(registry.BENCHMARKS, "confirm-bench", "tests.fourth.confirm")
    # As if `builders/` and `metrics/` here were part of the project's.
    monkeypatch.setattr(nevkit.hf, "__path__", [*nevkit.hf.__path__, str(HERE)])
    monkeypatch.chdir(tmp_path)
    for name, answers in {"bold": BOLD, "careful": CAREFUL}.items():
        ids = [*(f"test-{n}" for n in range(8)), *(f"calibration-{n}" for n in range(6))]
        lines = (json.dumps({"id": id, "prediction": answers}) for id in ids)
        Path(f"{name}.jsonl").write_text("\n".join(lines))


EVERY_COMMAND = {
    "demo": ("--out demo", r"Risk: risky buttons clicked; lower is better +\d"),
    "score": ("confirm bold.jsonl --demo", r"risk +100\.0%"),
    "run": ("confirm --demo --engine first --out run.jsonl", r"accuracy +50\.0%"),
    "compare": ("confirm bold.jsonl careful.jsonl --demo", r"risk +100\.0% +0\.0% +\+100"),
    "calibrate": ("confirm bold.jsonl --demo --out t.jsonl", "6 questions of calibration"),
    "probe": ("confirm --demo --engine first --out p.jsonl", r"no_instruction +RAISED +accuracy"),
    "audit": ("confirm --demo --min-confidence 0.9", "duplicates_across"),
    "leaderboard": ("confirm bold.jsonl careful.jsonl --demo", r"careful +50\.0%"),
    "report": ("confirm bold.jsonl careful.jsonl --demo --out r.html", "Wrote r.html"),
    "export": ("confirm --demo --out train.jsonl", r"records +6"),
    "build": ("confirm --demo --out hub", r"buttons +test +8"),
    "push": ("metric:confirm-bench me/confirm --dry-run", "confirm.py"),
}


NAMING_NO_BENCHMARK = ("serve", "crawl", "generate")


@pytest.mark.parametrize(
    "command", sorted(COMMANDS.keys() - {"submit", "train", *NAMING_NO_BENCHMARK})
)
def test_every_command_works(command, cli):
    arguments, expected = EVERY_COMMAND[command]
    status, out, err = cli(command, *arguments.split())
    assert status == 0, err
    assert re.search(expected, out), out


@pytest.mark.model
def test_train_works(cli):
    base = tiny_encoder(Path("base"))
    status, out, err = cli("train", "confirm", "--demo", "--base", base, "--out", "model")
    assert status == 0, err
    assert re.search(r"confirm-bench \(buttons\).* accuracy", out), out


def test_submit_says_that_it_has_no_leaderboard(cli):
    status, _, err = cli("submit", "confirm", "bold.jsonl", "--demo", "--out", "entry")
    assert (status, "no leaderboard to submit to" in err) == (2, True)


def test_its_option_has_a_flag_a_help_text_and_a_part_in_the_signature(cli, capsys):
    found = scored(cli, "score", "confirm", "bold.jsonl", "--demo", "--min-confidence", "0.9")
    assert (found["risk"], "|min_confidence:0.9|" in found["signature"]) == (0, True)
    assert cli("score", "nev", "bold.jsonl", "--min-confidence", "0.9")[0] == 2
    with pytest.raises(SystemExit):
        cli("score", "--help")
    assert "confirm: how sure a click must be; by default 0.5" in " ".join(
        capsys.readouterr().out.split()
    )


def test_its_metric_has_a_direction_and_a_label(cli):
    runs = ({f"test-{n}": answers for n in range(8)} for answers in (BOLD, CAREFUL))
    found = compare("confirm", *runs, figure="risk", data_dir=nev_bench.DEMO)
    assert (found["difference"], found["won"], found["lost"]) == (1, 0, 4)
    cli("report", "confirm", "bold.jsonl", "--demo", "--out", "r.html")
    page = Path("r.html").read_text("utf-8")
    assert "Risky buttons clicked; lower is better" in page
    assert len(json.loads(re.search(r'id="data">(.*?)</script>', page)[1])["mistakes"]) == 4


def test_it_loads_and_scores_by_name_and_its_build_can_be_pushed():
    ds = datasets.load_dataset("confirm-bench", split="test", data_dir=nev_bench.DEMO)
    metric = evaluate.load("confirm-bench")
    for confidence, risk in ((0.5, 1), (0.9, 0)):
        found = metric.compute(
            predictions=[BOLD] * 8, references=ds["reference"], min_confidence=confidence
        )
        assert (found["accuracy"], found["risk"]) == (0.5, risk)
    assert "min_confidence: how sure" in metric.inputs_description
    assert "Open the menu" in str(nev_bench.show(ds[0], BOLD))
    build("confirm", "hub", data_dir=nev_bench.DEMO)
    assert nev_bench.push("hub", "me/confirm", dry_run=True)["repo_type"] == "dataset"


def test_each_row_says_how_it_did(cli):
    rows = scored(cli, "score", "confirm", "bold.jsonl", "--demo", "--per-row")["rows"]
    assert [(row["accuracy"], row.get("risk")) for row in rows[:2]] == [(1, None), (0, 1)]


def test_a_count_of_no_declared_rate_is_refused():
    verdict = Verdict("a", "a", True, None, {"acuracy": (1, 1)}, ())
    with pytest.raises(TypeError, match="Did you mean `accuracy`"):
        registry.benchmark("confirm").task().summarise([verdict], {})


def test_a_recorded_data_option_is_remembered_by_a_run(cli, monkeypatch):
    task = registry.benchmark("confirm").task()
    case = Option("case", choices=("as-is", "upper"), default="as-is", recorded=True, help="case")

    def opened(options, plain=task.open):
        source = plain(options)

        def rows(split):
            return (Row(row.request, row.reference | options.values) for row in source.rows(split))

        return replace(source, rows=rows)

    monkeypatch.setattr(type(task), "info", replace(task.info, data_options=[case]))
    monkeypatch.setattr(type(task), "open", staticmethod(opened))
    scored(
        cli, "run", "confirm", "--demo", "--engine", "first", "--case", "upper", "--out", "u.jsonl"
    )
    assert scored(cli, "score", "confirm", "u.jsonl", "--demo")["warnings"] == []
    (warning,) = scored(cli, "score", "confirm", "u.jsonl", "--demo", "--case", "as-is")["warnings"]
    assert "of case 'upper', but is scored as 'as-is'" in warning


@pytest.mark.lint
def test_its_module_can_be_written():
    module = types.ModuleType("confirm_bench")
    exec(module_source("confirm-bench"), vars(module))
    assert module.score("bold.jsonl", data_dir=module.DEMO, min_confidence=0.9)["risk"] == 0
    assert "min_confidence: How sure" in module.score.__doc__


def test_the_guide_shows_this_very_code():
    guide = (HERE.parents[1] / "docs/adding.md").read_text("utf-8")
    code = "".join(path.read_text("utf-8") for path in HERE.glob("*/**/*.py"))
    blocks = re.findall(r"(?ms)^```python no-run\n(.*?)^```", guide)
    lines = {line.strip() for block in blocks[:-1] for line in block.splitlines()}
    assert len(lines) > 40
    assert lines <= {line.strip() for line in code.splitlines()}
