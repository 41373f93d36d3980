"""A score: the metric's dict, and what stands behind it."""

from collections.abc import Callable, Sequence
from itertools import compress
from typing import Any, Literal

from nevkit.errors import BenchError, quoted
from nevkit.render.shown import ShownDict
from nevkit.rows import Reference, Row
from nevkit.runs import Run
from nevkit.scoring.signature import Signature
from nevkit.scoring.summary import flat, leading
from nevkit.scoring.tables import score_parts
from nevkit.task import Figures, Options, Task
from nevkit.verdicts import Verdict
from nevkit.views import Part


class Result(ShownDict):
    """Reads like the metric's dict, prints as a table, and has `to_pandas()`.

    That and `to_eval_results()` are its only public methods.
    """

    def __init__(
        self,
        figures: Figures,
        *,
        task: Task,
        references: Sequence[Reference],
        predictions: Sequence[Any],
        verdicts: Sequence[Verdict],
        options: Options,
        signature: Signature,
        run: Run | None,
        order: Sequence[str],
        by: Sequence[str],
        rows: Callable[[], Sequence[Row]] | None,
    ) -> None:
        super().__init__(figures)
        self.figures = figures
        """All of them, whatever `shape` leaves in the dict."""
        self.task = task
        self.references = references
        self.predictions = predictions
        self.verdicts = verdicts
        self.options = options
        self.signature = signature
        self.run = run
        self.name = run.name if run else "predictions"
        self.by = by
        self._order = order
        self._rows = rows

    def to_pandas(self, level: Literal["row", "question"] = "row") -> Any:
        """A DataFrame with a line per row, or per labelled question."""
        import pandas as pd

        if level not in ("row", "question"):
            raise BenchError(f'There is no level {quoted(level)}. Choose "row" or "question".')
        lines = []
        for reference, verdict in zip(self.references, self.verdicts, strict=True):
            row = {"id": verdict.id, **reference["columns"]}
            if level == "row":
                lines.append(row | verdict.line())
                continue
            for answer in verdict.questions:
                lines.append(
                    row
                    | {"question": answer.name, "kind": answer.kind, "status": answer.status}
                    | {"label": answer.accept[0], "chosen": answer.chosen}
                    | {"correct": answer.correct, "confidence": answer.confidence}
                    | {"p_label": None if answer.confidence is None else answer.p_label}
                    | {"n_options": answer.n_options}
                )
        return pd.DataFrame(lines)

    def to_eval_results(
        self,
        dataset_id: str,
        *,
        task_id: str | None = None,
        revision: str | None = None,
        source_url: str | None = None,
    ) -> str:
        """The YAML that a model's repository on the Hub keeps in `.eval_results/`."""
        from nevkit.hf.results import eval_results

        return eval_results(
            self, dataset_id, task_id=task_id, revision=revision, source_url=source_url
        )

    def shape(self, *, flat_: bool = False, per_row: bool = False) -> "Result":
        """Apply the metrics' `flat` and `per_row`."""
        if flat_ and per_row:
            raise BenchError("flat=True gives numbers only, so it excludes per_row=True.")
        if flat_:
            self.clear()
            self.update(flat(self.figures, self.by))
        if per_row:
            lines = {verdict.id: verdict.line() for verdict in self.verdicts}
            self["rows"] = [lines[id] for id in self._order]
        return self

    def rows(self) -> Sequence[Row]:
        """The rows with their requests, in the order of the verdicts."""
        if self._rows is None:
            raise BenchError("This score has no requests. Score a dataset that has that column.")
        by_id = {row.id: row for row in self._rows()}
        return [by_id[verdict.id] for verdict in self.verdicts]

    def was_asked(self, id: str) -> bool:
        """A row with no line was not. One that is null or failed was, and is wrong."""
        return self.run is None or not self.run.predictions or id in self.run.predictions

    def leading_verdicts(self) -> list[Verdict]:
        """Those behind the top-level figures."""
        return list(compress(self.verdicts, leading(self.task, self.references)))

    def parts(self) -> Sequence[Part]:
        name = self.run.name if self.run else None
        verdicts = self.leading_verdicts()
        return score_parts(self.task, self.figures, verdicts, self.signature, self.by, name)
