"""`predict`: a dataset in, the same dataset with a `prediction` column out."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import datasets
import pyarrow as pa

from nevkit.core import jsontext
from nevkit.core.errors import BenchError, quoted, warn
from nevkit.core.faults import MORE_CONTEXT
from nevkit.core.prediction import Details, Prediction
from nevkit.core.row import Row, read_reference
from nevkit.inference.engines.base import EngineOptions
from nevkit.inference.engines.choose import choose_engine
from nevkit.inference.runner.plan import Plan, make_plan
from nevkit.inference.runner.run import Line, run_plan, saving_to
from nevkit.inference.runner.tally import Tally
from nevkit.predictions.details import RUN_ATTRIBUTE, describe_run
from nevkit.predictions.lines import details_of


def predict(
    ds: Any,
    engine: str | Callable[..., Any] | Sequence[Any] | None,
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
    """Ask an engine for every row.

    Args:
        ds: A `Dataset` or a `DatasetDict`, from `load` or `load_dataset`.
        engine: A function (plain or async) from a request to a prediction, a server's URL,
            `"openrouter"`, `"laya"`, `"hf:NAME"`, a pair of a loaded model and its tokenizer, or
            a baseline's name.
        model: The name to ask the server for, or to file a function's answers under.
        out: A JSON Lines file to which each answer is saved as it arrives. A later call asks only
            for what is missing or failed. Without it, nothing is saved or reused.
        batch_size: Give a function a list of this many requests; it returns a list.
        concurrency: How many requests are under way at once.
        repeats: How often each row is asked, where the benchmark scores repeats.
        settings: Other fields of each request, such as `max_tokens` or Laya's `max_len`. None
            takes one of the benchmark's own out.
        rate_limit: At most this many requests a second.
        timeout: Seconds to wait for a reply.
        api_key: The server's key. It is never saved.
        resume: Reuse answers in `out` whose model cannot be told to be the same.
        overwrite: Start `out` afresh.

    Returns:
        `ds` with a `prediction` column: JSON text (for a chat prompt, the reply), and None for an
        unanswered row. It also knows who answered and at what cost, which `score` reads.

    Example:
        >>> import nev_bench
        >>> ds = nev_bench.load(split="test", data_dir=nev_bench.DEMO, sample=3)
        >>> run = nev_bench.predict(ds, lambda request: {"operation": "CLICK"})
        >>> run[0]["prediction"]
        '{"operation":"CLICK"}'
    """
    parts = {name: bare(part) for name, part in splits_of(ds, "predict").items()}
    saving = saving_to(out, overwrite, resume)
    # By part, each row's id and split.
    seen: dict[str, list[tuple[str, str]]] = {}

    def rows() -> Iterator[Row]:
        for name, part in parts.items():
            its = []
            for row in rows_of(part):
                its.append((row.id, row.reference["split"]))
                yield row
            seen[name] = its

    plan = make_plan(rows, repeats)
    options = EngineOptions(model, batch_size, concurrency, rate_limit, timeout, settings, api_key)
    texts: dict[tuple[str, int], str] = {}
    details: dict[str, list[Details]] = {}

    def keep(line: Line) -> None:
        id, repeat = line["id"], line.get("repeat", 0)
        details.setdefault(id, [Details()] * plan.repeats)[repeat] = details_of(line)
        if line["prediction"] is not None:
            texts[id, repeat] = _text(line["prediction"], plan)

    outcome = run_plan(plan, choose_engine(engine, plan.task, options), saving, keep, warn)
    warn(*_warnings(outcome.tally))
    done = {}
    for name, part in splits_of(ds, "predict").items():
        found = {
            id: Prediction(_cell(texts, id, plan.repeats), details[id]) for id, _ in seen[name]
        }
        meta = {**outcome.meta, "split": list(dict.fromkeys(split for _, split in seen[name]))}
        done[name] = part = _with_column(part, [found[id].value for id, _ in seen[name]])
        part.info.version = part.info.version or datasets.Version("0.0.0")
        setattr(part.info.version, RUN_ATTRIBUTE, describe_run(meta, found))
    return done[""] if isinstance(ds, datasets.Dataset) else datasets.DatasetDict(done)


def splits_of(ds: Any, function: str) -> Mapping[str, Any]:
    if isinstance(ds, list) and ds and isinstance(ds[0], Mapping) and "questions" in ds[0]:
        raise BenchError(
            f"{function} needs a Dataset, not a list of records. Make one of them with "
            'nev_bench.load(records=…, split="test").'
        )
    parts = ds if isinstance(ds, Mapping) else {"": ds}
    if not all(isinstance(part, datasets.Dataset) for part in parts.values()):
        raise BenchError(
            f"{function} needs a Dataset or a DatasetDict, not this {type(ds).__name__}. Load the "
            "benchmark without streaming, and take rows with ds.select(...), not with ds[...]."
        )
    return parts


def bare(part: Any) -> Any:
    if absent := [name for name in ("request", "reference") if name not in part.column_names]:
        raise BenchError(
            f"The dataset has no column `{absent[0]}`. Keep `request` and `reference` as loaded, "
            "and choose a config that has them."
        )
    if part.format["type"] == "custom":
        warn(
            "The dataset's transform is not applied: the stored requests are asked. To edit them, "
            "use ds.map(...)."
        )
    return part.with_format(None).select_columns(["request", "reference"])


def rows_of(part: Any) -> Iterator[Row]:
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


def _with_column(part: Any, column: Sequence[str | None]) -> Any:
    if "prediction" in part.column_names:
        part = part.remove_columns("prediction")
    if not column:
        features = datasets.Features({**part.features, "prediction": datasets.Value("string")})
        return datasets.Dataset.from_dict({its: [] for its in features}, features)
    # `add_column` would write a selection's rows beside the dataset, which may be read-only.
    folders = {os.path.dirname(file["filename"]) for file in part.cache_files}
    if not all(os.access(folder, os.W_OK) for folder in folders):
        part = part.flatten_indices(keep_in_memory=True)
    return part.add_column("prediction", pa.array(column, pa.string()))


def _warnings(tally: Tally) -> Iterator[str]:
    for kind, count in tally.faults.most_common():
        detail = f" The first: {tally.examples[kind]}" if tally.examples[kind] else ""
        yield f"{count:,} requests have no answer: {kind}.{detail}"
    if tally.truncated:
        yield (
            f"The server cut {tally.truncated:,} requests short before it answered them. "
            + MORE_CONTEXT
        )
    if tally.shortened:
        yield f"{tally.shortened:,} requests were shortened to fit the encoder (docs/encoders.md)."
    if tally.cut_off:
        yield f"{tally.cut_off:,} replies were cut off by the token limit."
