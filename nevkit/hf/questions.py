"""`questions`: a dataset with a row for each question."""

from typing import Any

import datasets
import pyarrow as pa

from nevkit.core import registry
from nevkit.core.errors import BenchError, warn
from nevkit.hf.predict import bare, rows_of, splits_of
from nevkit.hf.public import Predictions, public


@public
def questions(ds: Any, *, teacher: Predictions | None = None) -> Any:
    """One row for each question of a System One dataset, in typed columns without nulls.

    Args:
        ds: A loaded `Dataset` or `DatasetDict`.
        teacher: A model's predictions for these rows, with ids. They fill
            `teacher_probabilities`, and label the questions that have no label.

    Returns:
        A `Dataset`, or a `DatasetDict` for one. `context` and `options` are the texts that `hf:`
        shows to a cross-encoder. `label` and `accepted` are positions in `options`; without a
        label they are -1 and empty.

    Example:
        >>> import nev_bench
        >>> asked = nev_bench.questions(nev_bench.load(split="test", data_dir=nev_bench.DEMO))
        >>> asked[0]["label"] in range(len(asked[0]["options"]))
        True
    """
    parts = {name: _questions(part, teacher) for name, part in splits_of(ds, "questions").items()}
    return parts[""] if isinstance(ds, datasets.Dataset) else datasets.DatasetDict(parts)


def _questions(part: Any, teacher: Predictions | None) -> Any:
    from nevkit.core.row import read_references
    from nevkit.predictions.selection import Selection
    from nevkit.scoring.score import as_scorable
    from nevkit.training.questions import questions_of
    from nevkit.training.teacher import lessons_in, teacher_run

    text, part = pa.string(), bare(part)
    schema = pa.schema(
        dict.fromkeys(("id", "question", "kind", "context"), text)
        | dict.fromkeys(("options", "option_names"), pa.list_(text))
        | {"label": pa.int64(), "accepted": pa.list_(pa.int64()), "labelled_by": text}
        | {"teacher_probabilities": pa.list_(pa.float64())}
    )
    references = read_references(part["reference"])
    if other := next((its for its in references if "questions" not in its), None):
        raise BenchError(
            f"The rows of {registry.task_of(other)} hold no System One questions. Load a config "
            "that has them."
        )
    taught: Any = [{}] * len(references)
    if teacher is not None and references:
        first = references[0]
        asked = Selection(
            registry.benchmark(first["benchmark"]), first["config"], (first["split"],)
        )
        taught, warnings = lessons_in(teacher_run(as_scorable(teacher), asked), references)
        warn(*warnings)
    batches = (
        pa.RecordBatch.from_pylist(list(questions_of(row, lesson)), schema)
        for row, lesson in zip(rows_of(part), taught, strict=True)
    )
    return datasets.Dataset(pa.Table.from_batches(batches, schema).combine_chunks())
