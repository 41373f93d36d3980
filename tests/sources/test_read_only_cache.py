"""A cache that cannot be written is named, with the setting that moves it."""

import json
import os
import subprocess
import sys

import pytest

from tests.support.hub import Hub, HubHandler
from tools.fixtures.made_up_rows import record

pytestmark = pytest.mark.slow

# Root writes everywhere, unless it gives up the capability to.
AS_A_USER = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
SCRIPT = """
import contextlib, io, json, os, subprocess, sys
import datasets, evaluate, nev_bench
from nev_bench import DEMO, build, load, predict
from nevkit.cli.main import main

def cli(*arguments):
    with contextlib.redirect_stderr(io.StringIO()) as said:
        if main(arguments) == 2:
            raise ValueError(said.getvalue().rpartition("error: ")[2].strip())

MIRROR, outcomes = os.environ["HF_ENDPOINT"] + "/mirror", {}
exec(sys.argv[1])
subprocess.run(["chmod", "-R", "a-w", "home"], check=True)
for code in sys.argv[2:]:
    try:
        exec(code)
        outcomes[code] = "works"
    except Exception as error:
        outcomes[code] = str(error) if isinstance(error, ValueError) else repr(error)
print(json.dumps(outcomes))
"""
RUN = "cli('run', 'nev', '--engine', 'first', '--out', 'out.jsonl'"


class WithModels(HubHandler):
    def parse_request(self):
        """A model's files have no prefix in their address."""
        self.raw_requestline = self.raw_requestline.replace(b" /me/", b" /models/me/")
        return super().parse_request()


@pytest.fixture
def outcomes(tmp_path):
    """What each piece of code comes to, in a process whose `home` is made read-only."""
    (home := tmp_path / "home").mkdir()
    data = json.dumps(record(1)).encode()
    files = {f"heldout/{split}.jsonl": data for split in ("test", "calibration")}
    static = {f"/mirror/{name}": data for name in files}
    model = {"config.json": b'{"model_type": "gpt2"}'}
    repos = {"datasets/akshat-OwO/nev-bench": files, "models/me/model": model}

    def run(codes, first="", **variables):
        command = [*(AS_A_USER if os.geteuid() == 0 else ()), sys.executable, "-c", SCRIPT, first]
        with Hub(repos, static, WithModels) as hub:
            environment = hub.environment(home, **variables)
            done = subprocess.run(
                [*command, *codes], env=environment, cwd=tmp_path, capture_output=True, text=True
            )
        assert done.returncode == 0, done.stderr
        found = json.loads(done.stdout.splitlines()[-1])
        return {code: text.replace(f"{tmp_path}/", "") for code, text in found.items()}

    yield run
    subprocess.run(["chmod", "-R", "u+w", home], check=True)


def message(folder, setting, cause="Permission denied"):
    return (
        f"{folder}: the cache cannot be written ({cause}). Set {setting} to a folder that can be."
    )


DATASETS = message("home/datasets", "HF_HOME (or HF_DATASETS_CACHE)")
HUB = message("home/hub", "HF_HOME (or HF_HUB_CACHE)")
OURS = message("home/nev-bench", "HF_HOME (or NEV_BENCH_CACHE)")


def test_every_route_names_the_folder_and_the_setting(outcomes):
    expected = {
        "load(data_dir=DEMO)": DATASETS,
        "datasets.load_dataset('nev-bench', data_dir=DEMO)": DATASETS,
        "load(data_dir=DEMO, cache_dir='home/mine')": message("home/mine", "cache_dir"),
        "evaluate.load('nev-bench')": message("home/metrics", "HF_HOME (or HF_METRICS_CACHE)"),
        "load()": HUB,
        "build('out')": HUB,
        f"{RUN})": HUB,
        "load(data_dir=MIRROR)": OURS,
        "cli('build', 'nev', '--data', MIRROR, '--out', 'out')": OURS,
        f"{RUN}, '--demo', '--config', 'mind2web-goal')": OURS,
        "build('out', data_dir=DEMO)": "works",
        f"{RUN}, '--demo')": "works",
        "predict(load(data_dir=DEMO, sample=2, cache_dir='other'), 'first')": "works",
    }
    assert outcomes(expected) == expected


def test_a_cache_that_was_filled_earlier(outcomes):
    first = "ds = load(data_dir=DEMO, sample=2); load(); evaluate.load('nev-bench')"
    expected = {
        "load(data_dir=DEMO)": DATASETS,
        "evaluate.load('nev-bench', num_process=2, experiment_id='a').compute()": message(
            "home/metrics", "HF_HOME (or HF_METRICS_CACHE)"
        ),
        f"{RUN})": "works",
        "assert nev_bench.score(predict(ds, 'first')['test'])['n_unanswered'] == 0": "works",
    }
    assert outcomes(expected, first) == expected


@pytest.mark.model
def test_a_model_that_cannot_be_downloaded_into_it(outcomes):
    code = "cli('run', 'nev', '--demo', '--engine', 'hf:me/model', '--out', 'out.jsonl')"
    assert outcomes([code]) == {code: HUB}


def test_the_setting_that_is_in_force_is_named(outcomes, tmp_path):
    (tmp_path / "file").touch()
    codes = {
        "HF_DATASETS_CACHE": "load(data_dir=DEMO)",
        "HF_HUB_CACHE": "build('out')",
        "NEV_BENCH_CACHE": "build('out', data_dir=MIRROR)",
    }
    found = outcomes(codes.values(), **{name: str(tmp_path / "file" / name) for name in codes})
    assert list(found.values()) == [
        message(f"file/{name}", name, "Not a directory") for name in codes
    ]
