"""However predictions are held or damaged, the figures stay, or something names the cause."""

import json
import random
import warnings
from functools import cache

import datasets
import duckdb
import evaluate
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import nev_bench
import wci_bench
import web4_bench
from tools.fixtures.steps import answered, mixed_records, write_lines


@cache
def valid(module):
    if module is nev_bench:
        records = mixed_records(10)
        return nev_bench.load(records=records, split="test"), answered(records)
    ds = module.load(split="test", data_dir=module.DEMO, sample=6)
    if module is wci_bench:
        return ds, list(module.predict(ds, "goal-blind")["prediction"])
    return ds, list(map(json.loads, module.predict(ds, "random")["prediction"]))


def as_numpy(value):
    if isinstance(value, dict):
        return {key: as_numpy(item) for key, item in value.items()}
    return {float: np.float64, str: np.str_}.get(type(value), lambda its: its)(value)


def completion(text):
    return {"id": "gen-1", "choices": [{"message": {"role": "assistant", "content": text}}]}


SYSTEM_ONE_FORMS = [
    lambda value: value,
    json.dumps,
    str,
    as_numpy,
    lambda value: [value],
    lambda value: {"model": "m", "answers": value},
    lambda value: json.dumps({"result": {"answers": value}, "success": True}),
    lambda value: {"answers": json.dumps(value)},
]
CHAT_FORMS = [str, np.str_, completion, lambda text: json.dumps(completion(text))]


def columns(ids, values):
    return {"id": ids, "prediction": values}


def lines(ids, values):
    return [{"id": id, "prediction": value} for id, value in zip(ids, values, strict=True)]


def written(name, write):
    def hold(ids, values, folder):
        write(pd.DataFrame(columns(ids, values)), folder / name)
        return folder / name

    return hold


HOLDERS = {
    "mapping": lambda ids, values, _: dict(zip(ids, values, strict=True)),
    "lines": lambda ids, values, _: lines(ids, values),
    "columns": lambda ids, values, _: columns(ids, values),
    "series": lambda ids, values, _: pd.Series(values, ids),
    "pandas": lambda ids, values, _: pd.DataFrame(columns(ids, values)),
    "arrow": lambda ids, values, _: pa.table(columns(ids, values)),
    "datasets": lambda ids, values, _: datasets.Dataset.from_dict(columns(ids, values)),
    "polars": lambda ids, values, _: pl.from_arrow(pa.table(columns(ids, values))),
    "duckdb": lambda ids, values, _: duckdb.from_arrow(pa.table(columns(ids, values))),
    "duckdb to pandas": lambda ids, values, _: duckdb.from_arrow(
        pa.table(columns(ids, values))
    ).df(),
    "jsonl": lambda ids, values, folder: write_lines(folder / "p.jsonl", lines(ids, values)),
    "parquet": written("p.parquet", pd.DataFrame.to_parquet),
    "csv": written("p.csv", pd.DataFrame.to_csv),
}


def renamed(old, new):
    return lambda answer: {new if key == old else key: value for key, value in answer.items()}


def with_numbers(change):
    def damage(answer):
        if "noul" in answer:
            return answer | {"noul": 1 + answer["noul"] * 100}
        return answer | {"probabilities": change(answer["probabilities"])}

    return damage


def to_one(damage):
    return lambda answers, name: answers | {name: damage(answers[name])}


# Each with words of which a warning must have one.
SYSTEM_ONE_DAMAGE = [
    (lambda answers, name: {k: v for k, v in answers.items() if k != name}, ["missing", "empty"]),
    (lambda answers, name: renamed(name, name.upper())(answers), ["does not ask"]),
    (lambda answers, name: {"outputs": answers}, ["'outputs'"]),
    (lambda answers, name: None, ["null or empty"]),
    (to_one(renamed("probabilities", "probs")), ["'probs'", "`probabilities`"]),
    (to_one(renamed("noul", "p")), ["`noul`"]),
    (
        to_one(with_numbers(lambda ps: {k: p * 100 for k, p in ps.items()})),
        ["sum", "0 and 1", "0 to 1"],
    ),
    (
        to_one(with_numbers(lambda ps: {k: p * 0.7 for k, p in ps.items()})),
        ["sum", "0 and 1", "0 to 1"],
    ),
    (
        to_one(with_numbers(lambda ps: {k: p - 2 for k, p in ps.items()})),
        ["negative", "0 and 1", "0 to 1"],
    ),
]
CHAT_DAMAGE = [
    (lambda text, _: "", ["empty"]),
    (lambda text, _: None, ["empty"]),
    (lambda text, _: json.dumps(text), ["twice"]),
    (lambda text, _: json.dumps({"output": text}), ["whole response"]),
]


def figures(result):
    return {name: value for name, value in result.items() if isinstance(value, int | float | None)}


def outcome(module, ds, values, holder, draw, folder):
    """The figures, and the warnings or the refusal."""
    order = draw.sample(range(len(ds)), len(ds))
    ids, values = [ds["id"][at] for at in order], [values[at] for at in order]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        if holder == "compute":
            metric = evaluate.load(module.__name__)
            found = metric.compute(predictions=values, references=ds.select(order)["reference"])
        else:
            found = module.score(HOLDERS[holder](ids, values, folder), ds)
    return figures(found), {str(its.message) for its in caught}


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 8))]
)
@pytest.mark.parametrize("holder", [*HOLDERS, "compute"])
@pytest.mark.parametrize("module", [nev_bench, web4_bench, wci_bench], ids=lambda its: its.__name__)
def test_never_another_figure_in_silence(module, holder, seed, tmp_path):
    draw, (ds, values) = random.Random(f"{holder} {seed}"), valid(module)
    expected = module.score(values, ds)
    is_chat = module is wci_bench
    form = draw.choice(CHAT_FORMS if is_chat else SYSTEM_ONE_FORMS)
    if holder == "csv" and form is as_numpy:
        form = str
    found, _ = outcome(module, ds, list(map(form, values)), holder, draw, tmp_path)
    assert found == pytest.approx(figures(expected), abs=1e-9)

    damage, causes = draw.choice(CHAT_DAMAGE if is_chat else SYSTEM_ONE_DAMAGE)
    damaged = list(values)
    for at in draw.sample(range(len(values)), draw.choice([1, 3, len(values)])):
        damaged[at] = damage(values[at], None if is_chat else draw.choice(list(values[at])))
    damaged = [None if value is None else form(value) for value in damaged]
    found, said = outcome(module, ds, damaged, holder, draw, tmp_path)
    new = " ".join(said - set(expected["warnings"]))
    assert found == pytest.approx(figures(expected), abs=1e-9) or any(w in new for w in causes)
