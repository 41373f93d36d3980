import shutil

import pytest

from nevkit.core import registry
from nevkit.hf.api import build
from tests.support.hub_upload import TOKEN, UploadHub


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """Each benchmark's demo data, built. Leave the folders as they are."""
    folder = tmp_path_factory.mktemp("built")
    for name in registry.BENCHMARKS:
        build(name, folder / name, data_dir=registry.demo_folder(name))
    return {name: folder / name for name in registry.BENCHMARKS}


@pytest.fixture
def folder(built, tmp_path):
    """A build of nev-bench that a test may change."""
    return shutil.copytree(built["nev-bench"], tmp_path / "folder")


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with UploadHub() as server:
        server.patch(monkeypatch, tmp_path)
        monkeypatch.setenv("HF_TOKEN", TOKEN)
        yield server
