"""What becomes of `eval.yaml` in a rebuild and a push. `test_eval_results` checks its ids."""

import shutil
from pathlib import Path

import pytest
import yaml

import nev_bench
from nevkit.core.errors import BenchWarning
from tools.fixtures.steps import record

pytestmark = pytest.mark.slow

RELEASED = Path(__file__).parents[2] / "formats/samples/0.1.0/built"


def splits_in(folder):
    return {task["split"] for task in yaml.safe_load((folder / "eval.yaml").read_text())["tasks"]}


def pushed(folder):
    return nev_bench.push(folder, "me/data", dry_run=True)["files"]


def test_it_follows_the_data_and_may_be_left_out(folder):
    assert splits_in(folder) == {"test", "calibration"}
    nev_bench.build(folder, records=[record("a")])
    assert splits_in(folder) == {"test"}
    assert "eval.yaml" in pushed(folder)
    (folder / "eval.yaml").unlink()
    assert "eval.yaml" not in pushed(folder)


def test_a_released_build_is_pushed_without_one_and_gets_one_when_rebuilt(tmp_path):
    folder = shutil.copytree(RELEASED, tmp_path / "old")
    assert "eval.yaml" not in pushed(folder)
    nev_bench.build(folder, records=[record("a")])
    assert "eval.yaml" in pushed(folder)


@pytest.mark.parametrize("is_released", [True, False])
def test_the_publishers_own_outlives_every_rebuild(is_released, folder, tmp_path):
    folder = shutil.copytree(RELEASED, tmp_path / "old") if is_released else folder
    (folder / "eval.yaml").write_text("name: mine\n")
    for _ in range(2):
        with pytest.warns(BenchWarning, match="eval.yaml is your own"):
            nev_bench.build(folder, records=[record("a")])
        assert pushed(folder)["eval.yaml"] == len("name: mine\n")
