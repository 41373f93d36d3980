"""The worked example, on the demo data."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from nevkit.hf.api import score
from tests.support.web4 import DEMO

EXAMPLE = Path(__file__).parents[3] / "examples/distil_web4.py"


@pytest.mark.model
def test_the_example_trains_a_model_and_enters_it(tmp_path):
    command = [sys.executable, EXAMPLE, "--demo", "--out", tmp_path, "--max-steps", "20"]
    offline = os.environ | {"HF_HUB_OFFLINE": "1"}
    done = subprocess.run(command, capture_output=True, text=True, timeout=900, env=offline)
    assert done.returncode == 0, done.stderr
    entry = json.loads((tmp_path / "small-encoder.json").read_bytes())
    assert entry["score"]["answers"] == {"total": 942, "invalid": 0, "missing": 0}
    result = score("web4", tmp_path / entry["submission"], data_dir=DEMO)
    assert result["raw_accuracy"] == entry["score"]["splits"]["test"]["rawAccuracy"]
    (source,) = json.loads((tmp_path / "model/training.json").read_bytes())["outcome"]["sources"]
    assert "split:dev" in source["signature"]
    assert source["score"] in [
        pytest.approx(its["raw_accuracy"]) for its in result["by_site"].values()
    ]
