import subprocess
import sys
from pathlib import Path

import pytest

from tools.fixtures.tiny_encoders import tiny_encoder

EXAMPLE = Path(__file__).parents[2] / "examples" / "train_with_trainer.py"


@pytest.mark.model
def test_it_trains_a_model_and_compares_it(tmp_path):
    tiny_encoder(tmp_path / "tiny")
    flags = ["--demo", "--model", "tiny", "--out", "run", "--max-steps", "4"]
    done = subprocess.run(
        [sys.executable, EXAMPLE, *flags], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "(whole sites)" in done.stdout
    assert "lexical" in done.stdout
    assert (tmp_path / "run/model.safetensors").is_file()
