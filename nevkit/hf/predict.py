"""`predict`: a dataset in, the same dataset with a `prediction` column out."""

import os
from collections.abc import Iterator, Mapping
from typing import Any

import datasets
import pyarrow as pa

from nevkit import jsontext
from nevkit.engines.base import Choices
from nevkit.engines.choose import choose_engine
from nevkit.errors import BenchError, quoted, warn
from nevkit.predictions.lines import details_of
from nevkit.rows import Row, read_reference
from nevkit.runner.plan import Plan, make_plan
from nevkit.runner.run import Line, Saving, run_plan
from nevkit.runner.tally import Tally
from nevkit.runs import attach_run


def predict(
    ds: Any,
    engine: Any,
    *,
    model: str | None = None,
    out: str | os.PathLike[str] | None = None,
    batch_size: int | None = None,
    concurrency: int | None = None,
    repeats: int = 1,
    settings: Mapping[str, Any] | None = None,
    rate_limit: float | None = None,
    timeout: float | None = None,
    api_key: str | None = None,
    resume: bool = False,
    overwrite: bool = False,
) -> Any:
    """Ask `engine` for every row, and return the dataset with a `prediction` column.

    `ds` is a `Dataset` or a `DatasetDict`. `engine` is a function (plain or async) from a request
    to a prediction, a URL, `"hf:NAME"`, a pair of a loaded model and its tokenizer, or the name
    of a baseline. With `batch_size` a function gets a list of requests and returns a list.

    With `out`, each answer is saved to that JSON Lines file as it arrives, and a later call asks
    only for what is missing or failed. Without it, nothing is saved or reused. `overwrite` starts
    afresh; `resume` reuses answers whose model cannot be told to be the same.

    The column holds JSON text (for a chat prompt, the reply), and None for an unanswered row.
    """
    parts = {name: _bare(part) for name, part in _splits(ds).items()}
    if out is None and resume:
        raise BenchError("There is nothing to resume from. Name the file with out=.")
    ids: dict[str, list[str]] = {}

    def rows() -> Iterator[Row]:
        for name, part in parts.items():
            seen = []
            for row in _rows(part):
                seen.append(row.id)
                yield row
            ids[name] = seen

    plan = make_plan(rows, repeats)
    choices = Choices(model, batch_size, concurrency, rate_limit, timeout, settings, api_key)
    texts: dict[tuple[str, int], str] = {}
    details: dict[str, list[Line]] = {}

    def keep(line: Line) -> None:
        id, repeat = line["id"], line.get("repeat", 0)
        details.setdefault(id, [{}] * plan.repeats)[repeat] = details_of(line)
        if line["prediction"] is not None:
            texts[id, repeat] = _text(line["prediction"], plan)

    saving = None if out is None else Saving(out, overwrite, resume, trusts_functions=True)
    outcome = run_plan(plan, choose_engine(engine, plan.task, choices), saving, keep)
    _warn_of(outcome.tally)
    done = {
        name: _with_column(part, [_cell(texts, id, plan.repeats) for id in ids[name]])
        for name, part in _splits(ds).items()
    }
    predicted = done[""] if isinstance(ds, datasets.Dataset) else datasets.DatasetDict(done)
    attach_run(predicted, outcome.meta, details)
    return predicted


def _splits(ds: Any) -> Mapping[str, Any]:
    if isinstance(ds, list) and ds and isinstance(ds[0], Mapping) and "questions" in ds[0]:
        raise BenchError(
            "predict needs a Dataset, not a list of records. Make one of them with "
            'nev_bench.load(records=…, split="test").'
        )
    parts = ds if isinstance(ds, Mapping) else {"": ds}
    if not all(isinstance(part, datasets.Dataset) for part in parts.values()):
        raise BenchError(
            f"predict needs a Dataset or a DatasetDict, not this {type(ds).__name__}. Load the "
            "benchmark without streaming, and take rows with ds.select(...), not with ds[...]."
        )
    return parts


def _bare(part: Any) -> Any:
    if absent := [name for name in ("request", "reference") if name not in part.column_names]:
        raise BenchError(
            f"The dataset has no column `{absent[0]}`. Keep `request` and `reference` as loaded, "
            "and choose a config that has them."
        )
    return part.with_format(None).select_columns(["request", "reference"])


def _rows(part: Any) -> Iterator[Row]:
    for batch in part.iter(batch_size=32):
        for request, stored in zip(batch["request"], batch["reference"], strict=True):
            reference = read_reference(stored)
            try:
                parsed = jsontext.loads(request)
            except (ValueError, TypeError):
                raise BenchError(
                    f"The request of {quoted(reference['id'], 120)} is not JSON text. If you "
                    "changed the column, write it with json.dumps: Arrow reorders and pads dicts."
                ) from None
            yield Row(parsed, reference)


def _text(prediction: Any, plan: Plan) -> str:
    if not isinstance(prediction, str):
        return jsontext.dumps(prediction)
    if plan.repeats > 1:
        try:
            return jsontext.dumps(jsontext.loads(prediction))
        except ValueError:
            return jsontext.dumps(prediction)
    # Arrow cannot hold a lone surrogate.
    return prediction.encode(errors="backslashreplace").decode()


def _cell(texts: Mapping[tuple[str, int], str], id: str, repeats: int) -> str | None:
    found = [texts.get((id, repeat)) for repeat in range(repeats)]
    if repeats == 1 or not any(found):
        return found[0]
    return f"[{','.join(text or 'null' for text in found)}]"


def _with_column(part: Any, column: list[str | None]) -> Any:
    if "prediction" in part.column_names:
        part = part.remove_columns("prediction")
    if not column:
        features = datasets.Features({**part.features, "prediction": datasets.Value("string")})
        return datasets.Dataset.from_dict({name: [] for name in features}, features)
    return part.add_column("prediction", pa.array(column, pa.string()))


def _warn_of(tally: Tally) -> None:
    for kind, count in tally.faults.most_common():
        detail = f" The first: {tally.examples[kind]}" if tally.examples[kind] else ""
        warn(f"{count:,} requests have no answer: {kind}.{detail}")
    if tally.cut_off:
        warn(f"{tally.cut_off:,} replies were cut off by the token limit.")
