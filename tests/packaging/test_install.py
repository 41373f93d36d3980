"""The package as a stranger gets it: built, and installed away from the checkout."""

import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from tests.support.environments import Environment, linked

pytestmark = pytest.mark.install

ROOT = Path(__file__).parents[2]
MODULES = ("nev_bench", "web4_bench", "wci_bench")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("install")


@pytest.fixture(scope="module")
def sources(home):
    """What pip may be given. Each is made from the files that git would take, as they are now."""
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    repository = home / "repository"
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (repository / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, repository / name)
    # A checkout that has been used has these.
    (repository / "builders/__pycache__").mkdir()
    (repository / "builders/__pycache__/nev.pyc").touch()
    git = ["git", "-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "commit.gpgsign=0"]
    for command in (
        [*git, "init"],
        [*git, "add", "--all"],
        [*git, "commit", "--message", "As it is"],
        [sys.executable, "-m", "hatchling", "build", "--directory", home],
    ):
        subprocess.run(command, cwd=repository, check=True, capture_output=True)
    return {
        "wheel": next(home.glob("*.whl")),
        "sdist": next(home.glob("*.tar.gz")),
        "git": f"git+{repository.as_uri()}",
    }


@pytest.fixture(scope="module")
def installed(home, sources):
    """An environment for each source, with the declared dependencies and nothing else."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    links = linked(home / "dependencies", project["project"]["dependencies"])
    tools = linked(home / "tools", ["pip", *project["build-system"]["requires"]])
    pip = ["-m", "pip", "install", "--no-index", "--no-build-isolation", "--no-cache-dir"]
    environments = {}
    for name, source in sources.items():
        environment = environments[name] = Environment(home / name, links)
        environment.run("python", *pip, "--no-compile", source, cwd=home, PYTHONPATH=str(tools))
    return environments


@pytest.mark.parametrize("source", ["wheel", "sdist", "git"])
def test_the_readmes_example_and_the_demo_run_from_another_folder(installed, source, tmp_path):
    environment = installed[source]
    # Users have files with the names of our two top folders.
    for name in ("metrics.py", "builders.py"):
        (tmp_path / name).write_text("raise SystemExit('the wrong module')")
    example = re.search(r"(?ms)^```python\n(.*?)^```", (ROOT / "README.md").read_text("utf-8"))[1]
    printed = environment.run(
        "python", "-c", f"{example}\nimport nevkit\nprint(nevkit.__file__)", cwd=tmp_path
    )
    assert Path(printed.splitlines()[-1]).is_relative_to(environment.site_packages)
    shown = environment.run("nev-bench", "demo", cwd=tmp_path)
    assert all(name in shown for name in ("nev-bench", "web4-bench", "wci-bench"))


@pytest.mark.parametrize("benchmark", ["nev", "web4", "wci"])
def test_a_plain_install_scores_probes_and_gates(installed, benchmark, tmp_path):
    script = f"""
import importlib.util
from nevkit.cli.main import main

assert not any(map(importlib.util.find_spec, ["torch", "transformers", "playwright"]))
for command in (
    "run --engine lexical --out a",
    "probe --engine lexical --out p",
    "score a --format markdown",
    "compare a a",
    "leaderboard a",
    "audit",
    "report a --probes p --out a.html",
):
    name, *rest = command.split()
    assert main([name, "{benchmark}", *rest, "--demo"]) == 0, command
# On web4 the rules carry `lexical`, so no gate passes it.
gate = main(["score", "{benchmark}", "a", "--demo", "--fail-under", "n_rows=1"])
assert gate == {1 if benchmark == "web4" else 0}
"""
    assert "not official" in installed["wheel"].run("python", "-c", script, cwd=tmp_path)


def test_all_three_install_the_same_files(installed):
    wheel, sdist, git = (
        {
            path.relative_to(environment.site_packages): path.read_bytes()
            for path in environment.site_packages.rglob("*")
            if path.is_file() and path.suffix != ".pyc" and "dist-info" not in str(path)
        }
        for environment in installed.values()
    )
    assert Path("nevkit/hf/builders/nev.md") in wheel
    assert wheel == sdist == git


def test_an_installed_package_finds_its_cards(installed, tmp_path):
    script = (
        "import nev_bench\n"
        "nev_bench.build('hub', data_dir=nev_bench.DEMO)\n"
        "print(nev_bench.push('metric:kind_accuracy', 'me/score', dry_run=True))"
    )
    assert "score.py" in installed["wheel"].run("python", "-c", script, cwd=tmp_path)
    assert "Citation" in (tmp_path / "hub/README.md").read_text("utf-8")


def test_the_wheel_adds_no_generic_top_level_name(sources):
    names = zipfile.ZipFile(sources["wheel"]).namelist()
    top = {name.partition("/")[0] for name in names if ".dist-info/" not in name}
    assert top == {"nevkit", *(f"{module}{end}" for module in MODULES for end in (".py", "-stubs"))}
    assert not [name for name in names if "__pycache__" in name]


def test_a_users_type_checker_sees_every_public_name(installed, tmp_path):
    names = [f"{m}.{name}" for m in MODULES for name in __import__(m).__all__]
    lines = [f"import {', '.join(MODULES)}", *(f"reveal_type({name})" for name in names)]
    lines += ["reveal_type(nev_bench.score('run.jsonl'))", "nev_bench.load(sample='ten')"]
    (tmp_path / "user.py").write_text("\n".join(lines))
    checker = [sys.executable, "-m", "mypy", "--python-executable", installed["wheel"].python]
    # The libraries behind ours take long to analyse, and are not what is being checked.
    (tmp_path / "mypy.ini").write_text(
        "[mypy]\n[mypy-numpy.*,huggingface_hub.*,pyarrow.*]\n"
        "follow_imports = skip\nfollow_imports_for_stubs = true\n"
    )
    said = subprocess.run(
        [*checker, "user.py"], cwd=tmp_path, capture_output=True, text=True
    ).stdout
    *revealed, result = re.findall(r'Revealed type is "(.*)"', said)
    assert [name for name, type_ in zip(names, revealed, strict=True) if type_ == "Any"] == []
    assert result == "nevkit.scoring.result.Result"
    (error,) = re.findall(r"\d: error: (.*)", said)
    assert error.startswith('Argument "sample"')
