"""Keywords are checked once, at the edge, before any file or network is touched."""

import socket

import pytest

import nev_bench
import wci_bench
import web4_bench
from nev_bench import DEMO, BenchError, BenchWarning

CALLS = {
    "load": (),
    "score": ("absent.jsonl",),
    "compare": ("absent.jsonl", "absent.jsonl"),
    "calibrate": ("absent.jsonl",),
    "audit": (),
    "leaderboard": ("absent.jsonl",),
    "report": ("absent.jsonl",),
    "export": ("out.jsonl",),
    "build": ("out",),
}


@pytest.fixture
def untouched(tmp_path, monkeypatch, cache):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("a lookup"))
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("a connection"))
    yield
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("module", [nev_bench, web4_bench, wci_bench])
@pytest.mark.parametrize("name", CALLS)
def test_a_mistyped_keyword_is_named_first(module, name, untouched):
    with pytest.raises(BenchError, match=r"`datadir`\. Did you mean `data_dir`") as caught:
        getattr(module, name)(*CALLS[name], datadir=DEMO)
    assert isinstance(caught.value, TypeError)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"scoring": "papper"}, "no scoring 'papper'. Choose from: paper, current, corrected"),
        ({"protocol": "old"}, "no protocol 'old'"),
        ({"min_coverage": 60}, "a number from 0 to 1"),
        ({"browser": "no"}, "True or False"),
        ({"sample": 0}, "a whole number of rows"),
        ({"config": "html"}, "no config 'html'"),
        ({"data_dir": 3}, "data_dir is 3. Give a path"),
        ({"flat": True, "per_row": True}, "excludes"),
    ],
)
def test_a_wrong_value_is_named_first(keywords, message, untouched):
    with pytest.raises(BenchError, match=message):
        wci_bench.score("absent.jsonl", **keywords)


def test_one_dict_of_keywords_serves_every_benchmark_and_function():
    shared = {"protocol": None, "records": None, "scoring": None, "flat": True, "resample": False}
    for module in (nev_bench, web4_bench):
        run = module.predict(module.load(split="test", data_dir=DEMO), "first")
        assert module.score(run, **shared)["n_unanswered"] == 0
        assert module.compare(run, run, **shared)["difference"] == 0


def test_each_warning_is_emitted_once_and_points_at_the_callers_line():
    ds = nev_bench.load(split="test", data_dir=DEMO)
    malformed = ["{"] * len(ds)
    with pytest.warns(BenchWarning) as caught:
        nev_bench.compare(malformed, malformed, ds)
    assert [(warning.filename, "malformed" in str(warning.message)) for warning in caught] == [
        (__file__, True)
    ]


def test_load_hands_on_the_keywords_of_datasets(tmp_path):
    ds = nev_bench.load(split="test", data_dir=DEMO)
    theirs = {"features": ds.features, "storage_options": {}, "writer_batch_size": 10}
    again = nev_bench.load(split="test", data_dir=DEMO, cache_dir=str(tmp_path), **theirs)
    assert again[:] == ds[:]
    assert again.cache_files[0]["filename"].startswith(str(tmp_path))


def test_a_bare_list_may_name_columns_and_named_values_never_do():
    run = nev_bench.predict(nev_bench.load(split="test", data_dir=DEMO), "first")
    result = nev_bench.score(run, by={"mistake": ["operation", "target"] * 16})
    assert (list(result["by_mistake"]), "by_target" in result) == (["operation", "target"], False)
    page = nev_bench.report(run.add_column("mine", [1] * 32), by=["id", "mine"]).html
    assert ("By id" in page, "By mine" in page) == (True, True)
    assert "By operation" in nev_bench.report(result, by=["operation"]).html
