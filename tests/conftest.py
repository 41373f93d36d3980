"""Every test gets private caches and talks to loopback only.

Tests that need more than the `test` extra say so: the `reference` fixture, or a marker named in
NEV_BENCH_EXTRAS. With NEV_BENCH_NO_SKIPS set, as in CI, a skipped test is a failure.
"""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

import nevkit.benchmarks  # noqa: F401 (it registers them)
from nevkit.core import errors

_HOME = Path(tempfile.mkdtemp(prefix="nev-bench-tests-"))
atexit.register(shutil.rmtree, _HOME, ignore_errors=True)
os.environ.update(
    HF_DATASETS_CACHE=str(_HOME / "datasets"),
    HF_EVALUATE_CACHE=str(_HOME / "evaluate"),
    HF_METRICS_CACHE=str(_HOME / "metrics"),
    HF_MODULES_CACHE=str(_HOME / "modules"),
    NEV_BENCH_CACHE=str(_HOME / "nev-bench"),
    # Nothing listens here, so a stray call to the Hub fails at once. Models come from the cache.
    HF_ENDPOINT="http://127.0.0.1:9",
    HF_HUB_DISABLE_XET="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    HF_UPDATE_DOWNLOAD_COUNTS="0",
    # The tests run side by side, and torch's threads spin while they wait for a core.
    OMP_NUM_THREADS="1",
)
_OF_SERVERS = ("JEV_", "OPENROUTER_", "OPENAI_", "TYPESAFE_", "CLOUDFLARE_", "LAYA_", "W4_")
for _name in list(os.environ):
    if _name.startswith((*_OF_SERVERS, "HF_TOKEN", "NEV_BENCH_SERVE_KEY")):
        del os.environ[_name]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

EXTRAS = ("slow", "lint", "browser", "model", "install")


@pytest.fixture(scope="session")
def reference():
    """The folder of upstream's real data and expected outputs."""
    folder = os.environ.get("NEV_BENCH_REFERENCE")
    if not folder:
        pytest.skip("NEV_BENCH_REFERENCE is not set")
    assert Path(folder).is_dir(), f"NEV_BENCH_REFERENCE names no folder: {folder}"
    return Path(folder).resolve()


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty download cache."""
    monkeypatch.setenv("NEV_BENCH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(autouse=True)
def _no_warning_shown_yet():
    errors._shown.clear()


def pytest_collection_modifyitems(items):
    """The tutorial takes minutes, so it starts while the other workers still have tests to run."""
    items.sort(key=lambda item: item.path.name != "test_docs.py")


def pytest_runtest_setup(item):
    wanted = os.environ.get("NEV_BENCH_EXTRAS", "").split(",")
    for extra in EXTRAS:
        if item.get_closest_marker(extra) and extra not in wanted:
            pytest.skip(f"NEV_BENCH_EXTRAS does not name `{extra}`")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    return _fail_if_skipped((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _fail_if_skipped((yield))


def _fail_if_skipped(report):
    if report.skipped and os.environ.get("NEV_BENCH_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"Skipped, but NEV_BENCH_NO_SKIPS is set: {report.longrepr}"
    return report


@pytest.fixture
def cli(capsys):
    """Run `nev-bench` in this process, and get its status, output and messages."""
    from nevkit.cli.main import main

    def run(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run
