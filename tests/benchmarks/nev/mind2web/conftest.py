import pytest


@pytest.fixture(autouse=True)
def _empty_caches(cache, tmp_path, monkeypatch):
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "datasets")
