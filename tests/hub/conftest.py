import shutil

import pytest

from nevkit import catalog
from nevkit.hf.build import build
from tests.support.hub_upload import TOKEN, UploadHub


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """Each benchmark's demo data, built. Leave the folders as they are."""
    folder = tmp_path_factory.mktemp("built")
    for name in catalog.ROOMS:
        build(name, folder / name, data_dir=catalog.demo_folder(name))
    return {name: folder / name for name in catalog.ROOMS}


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
