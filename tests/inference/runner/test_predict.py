"""`predict` and functions as engines."""

import asyncio
import json
import threading

import datasets
import numpy as np
import pytest

import nev_bench
import wci_bench
import web4_bench
from nevkit.core.errors import BenchError, BenchWarning
from tests.support.running import number_of
from tools.fixtures.made_up_rows import read_lines, record, request_of
from tools.fixtures.model_server import ModelServer


@pytest.fixture(scope="module")
def ds():
    return nev_bench.load(split="test", records=[record(number) for number in range(12)])


def oracle(request):
    number = number_of(request)
    target = np.eye(4)[number % 4]
    return nev_bench.answers(request, probabilities=[[0, 1, 0], target, number % 3 == 0])


class Counting:
    def __init__(self, fails_at=None):
        self.asked, self.fails_at = [], fails_at

    def __call__(self, request):
        if number_of(request) == self.fails_at:
            raise ZeroDivisionError
        self.asked.append(number_of(request))
        return oracle(request)


def test_a_plain_function_gets_requests_alone_on_the_calling_thread(ds):
    seen = []

    def engine(request):
        seen.append((json.dumps(request), threading.current_thread()))
        return oracle(request)

    predicted = nev_bench.predict(ds, engine)
    assert seen == [(json.dumps(request_of(n)), threading.current_thread()) for n in range(12)]
    assert predicted.column_names == [*ds.column_names, "prediction"]
    assert json.loads(predicted[5]["prediction"]) == oracle(request_of(5))
    assert nev_bench.score(predicted)["accuracy"] == 1


def test_nothing_is_reused_without_out(ds, capsys):
    engine = Counting()
    again = nev_bench.predict(nev_bench.predict(ds, engine), engine)
    assert len(engine.asked) == 24
    assert capsys.readouterr().err.count("12 answers asked for.") == 2
    assert json.loads(nev_bench.predict(again, lambda request: {})[0]["prediction"]) == {}


def test_an_exception_reaches_the_user_and_out_resumes(ds, tmp_path):
    out = tmp_path / "out.jsonl"
    with pytest.raises(ZeroDivisionError):
        nev_bench.predict(ds, Counting(fails_at=7), out=out)
    with pytest.warns(BenchWarning, match="If its weights have changed"):
        predicted = nev_bench.predict(ds, engine := Counting(), out=out)
    assert engine.asked == [7, 8, 9, 10, 11]
    assert nev_bench.score(predicted)["accuracy"] == nev_bench.score(out, ds)["accuracy"] == 1


def test_another_function_needs_the_users_word_or_the_same_name(ds, tmp_path):
    out = tmp_path / "out.jsonl"
    nev_bench.predict(ds, lambda request: {"done": True}, out=out)
    with pytest.raises(BenchError, match="resume=True"):
        nev_bench.predict(ds, lambda request: {"done": False}, out=out)
    kept = nev_bench.predict(ds, lambda request: {"done": False}, out=out, resume=True)
    assert json.loads(kept[0]["prediction"]) == {"done": True}
    with pytest.raises(BenchError, match="its function was '<lambda>' and is now 'Counting'"):
        nev_bench.predict(ds, engine := Counting(), out=out, resume=True)
    nev_bench.predict(ds, oracle, out=out, model="step-100", overwrite=True)
    with pytest.warns(BenchWarning, match="other code gave under the name 'step-100'"):
        nev_bench.predict(ds, engine, out=out, model="step-100")
    assert not engine.asked
    with pytest.raises(BenchError, match="another model's answers"):
        nev_bench.predict(ds, oracle, out=out, model="step-200", resume=True)


@pytest.mark.parametrize("disguised", [False, True])
def test_an_async_function_overlaps_inside_a_running_loop(ds, disguised):
    running, counts, loops = set(), [], set()

    async def engine(request):
        loops.add(asyncio.get_running_loop())
        running.add(number_of(request))
        await asyncio.sleep(0.1 - 0.008 * number_of(request))
        counts.append(len(running))
        running.remove(number_of(request))
        return oracle(request)

    async def cell():
        given = (lambda request: engine(request)) if disguised else engine
        return nev_bench.predict(ds, given, concurrency=5)

    for _ in range(2):
        assert nev_bench.score(asyncio.run(cell()))["accuracy"] == 1
    assert (max(counts), len(loops)) == (5, 1)


@pytest.mark.parametrize("error", [KeyError, TimeoutError, SystemExit])
def test_an_async_functions_exception_reaches_the_user(ds, error):
    async def engine(request):
        raise error

    with pytest.raises(error):
        nev_bench.predict(ds, engine)


def test_an_endpoint_works_inside_a_running_loop(ds):
    async def cell():
        return nev_bench.predict(ds, server.url)

    with ModelServer(expected=map(request_of, range(12))) as server:
        assert nev_bench.score(asyncio.run(cell()))["n_unanswered"] == 0


@pytest.mark.parametrize(("size", "sizes"), [(5, [5, 5, 2]), (1, [1] * 12)])
def test_batches(ds, size, sizes):
    seen = []

    def engine(requests):
        seen.append(len(requests))
        return [json.dumps({"answers": oracle(request)}) for request in requests]

    assert nev_bench.score(nev_bench.predict(ds, engine, batch_size=size))["accuracy"] == 1
    assert seen == sizes


@pytest.mark.parametrize(
    ("engine", "more", "message"),
    [
        (lambda requests: [{}], {"batch_size": 5}, "list of 5 requests and returned a list of 1"),
        (lambda requests: {"a": 1}, {"batch_size": 1}, "returned a dict"),
        (lambda request: object(), {}, "prediction for 'r0' cannot be saved"),
        (oracle, {"repeats": 2}, "one answer a row"),
        (oracle, {"resume": True}, "out="),
    ],
)
def test_misuse_is_explained(ds, engine, more, message):
    with pytest.raises(BenchError, match=message):
        nev_bench.predict(ds, engine, **more)


def test_anything_but_a_dataset_is_refused(ds):
    for wrong in (
        ds[:2],
        ds[0],
        ds.to_iterable_dataset(),
        ds.remove_columns("request"),
        ds.select([]),
    ):
        with pytest.raises(BenchError, match=r"needs a Dataset|no column `request`|no rows"):
            nev_bench.predict(wrong, "first")


def test_a_list_of_records_is_pointed_to_load():
    with pytest.raises(BenchError, match=r"load\(records="):
        nev_bench.predict([record(0)], "first")


def test_none_is_unanswered_in_a_column_of_text(ds):
    with pytest.warns(BenchWarning, match="12 requests have no answer"):
        predicted = nev_bench.predict(ds, lambda request: None)
    assert predicted.features["prediction"] == datasets.Value("string")
    assert nev_bench.score(predicted)["n_unanswered"] == 12


def test_a_shuffled_formatted_part_keeps_its_order_and_is_scored_as_that_part(ds, tmp_path):
    part, out = ds.select([7, 2, 7]).with_format("numpy"), tmp_path / "out.jsonl"
    predicted = nev_bench.predict(part, engine := Counting(), out=out)
    assert engine.asked == [7, 2]
    expected = [oracle(request_of(number)) for number in (7, 2, 7)]
    assert list(map(json.loads, predicted["prediction"])) == expected
    assert nev_bench.score(out, records=[record(n) for n in range(12)])["n_rows"] == 2


def test_web4s_splits_and_repeats_go_into_one_file(tmp_path):
    both, out, calls = web4_bench.load(data_dir=web4_bench.DEMO), tmp_path / "out.jsonl", []

    def engine(request):
        calls.append(len(request.pop("questions")))
        return {"turn": len(calls)}

    web4_bench.predict(both, engine, out=out)
    predicted = web4_bench.predict(both, engine, out=out, repeats=3)
    n_rows = sum(both.num_rows.values())
    assert len(calls) == 3 * n_rows
    turns = [repeat["turn"] for repeat in json.loads(predicted["dev"][0]["prediction"])]
    assert turns == [1, n_rows + 1, n_rows + 2]
    assert (read_lines(out)[0]["split"], read_lines(out)[0]["repeats"]) == (["dev", "test"], 3)


def test_a_chat_prediction_is_the_reply_and_the_score_states_changed_settings():
    ds = wci_bench.load(split="test", data_dir=wci_bench.DEMO)
    assert wci_bench.predict(ds, lambda request: '"a" \ud83d')[0]["prediction"] == '"a" \\ud83d'
    with ModelServer() as server, pytest.warns(BenchWarning, match="cut off by the token limit"):
        predicted = wci_bench.predict(ds, server.url, settings={"max_tokens": 2})
    assert wci_bench.score(predicted)["changed_settings"] == {"max_tokens": 2}
