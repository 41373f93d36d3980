"""A score: the metric's dict, and what stands behind it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress
from typing import Any, Literal

from nevkit.core.errors import BenchError, quoted
from nevkit.core.row import Row
from nevkit.core.task import Scored
from nevkit.core.verdict import Verdict
from nevkit.core.views import Part
from nevkit.render.shown import ShownDict
from nevkit.scoring.accounting import Accounted
from nevkit.scoring.signature import Signature
from nevkit.scoring.statistics.resampling import resampled_figures
from nevkit.scoring.summary import flattened, leading
from nevkit.scoring.tables import score_parts
from nevkit.systemone.calibration import BINS


def check_shape(flat: bool, per_row: bool) -> None:
    if flat and per_row:
        raise BenchError("flat=True gives numbers only, so it excludes per_row=True.")


class Result(ShownDict, Scored):
    """A score. It reads like the metric's dict, and prints as a table.

    `to_pandas` and `to_eval_results` are its only public methods.
    """

    def __init__(
        self,
        scored: Scored,
        signature: Signature,
        accounted: Sequence[Accounted],
        order: Sequence[str],
        by: Sequence[str],
        rows: Callable[[], Iterable[Row]] | None,
    ) -> None:
        # `figures` keeps all of them, whatever `shaped` leaves in the dict.
        super().__init__(scored.figures, (), scored.figures["warnings"])
        Scored.__init__(self, **vars(scored))
        self.signature, self.by, self._order, self._rows = signature, by, order, rows
        self.accounted = accounted

    def to_pandas(self, level: Literal["row", "question"] = "row") -> Any:
        """The verdicts as a table.

        Args:
            level: `"row"` for a line per row, or `"question"` for one per labelled question.

        Returns:
            A pandas `DataFrame` with the rows' short columns and their verdicts.

        Example:
            >>> import nev_bench
            >>> ds = nev_bench.load(split="test", data_dir=nev_bench.DEMO)
            >>> result = nev_bench.score(nev_bench.predict(ds, "lexical"))
            >>> wrong = result.to_pandas("question").query("not correct")
            >>> {"id", "question", "label", "chosen"} <= set(wrong.columns)
            True
        """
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
        """The score as a model's repository on the Hub keeps it, in `.eval_results/`.

        Args:
            dataset_id: The dataset on the Hub that was scored, as `owner/name`.
            task_id: Write only the main rate, under this task. By default each rate has an
                entry, whose task is `<config>_<split>_<rate>`.
            revision: The dataset's revision.
            source_url: Where the score can be checked.

        Returns:
            YAML text.

        Example:
            >>> import nev_bench
            >>> ds = nev_bench.load(split="test", data_dir=nev_bench.DEMO)
            >>> result = nev_bench.score(nev_bench.predict(ds, "lexical"))
            >>> "heldout_test_steps_fully_right" in result.to_eval_results("me/steps")
            True
        """
        from nevkit.scoring.eval_results import eval_results

        return eval_results(self, self.signature, dataset_id, task_id, revision, source_url)

    def shaped(self, *, flat: bool, per_row: bool, resample: bool) -> "Result":
        """Apply the metrics' options of these names."""
        if resample:
            n_bins = self.options.get(BINS.name, BINS.default)
            added = resampled_figures(self.figures, self.leading_verdicts(), n_bins)
            self.figures |= added
            self.update(added)
        if flat:
            self.clear()
            self.update(flattened(self.figures, self.by))
        if per_row:
            lines = {verdict.id: verdict.line() for verdict in self.verdicts}
            self["rows"] = [lines[id] for id in self._order]
        return self

    def rows(self) -> Iterator[Row]:
        """The rows with their requests, one at a time, in the order of the verdicts."""
        if self._rows is None:
            raise BenchError("This score has no requests. Score a dataset that has that column.")
        seen = set()
        for row in self._rows():
            if row.id not in seen:
                seen.add(row.id)
                yield row

    def was_asked(self, id: str) -> bool:
        """A row with no line was not. One that is null or failed was, and is wrong."""
        return not self.run.predictions or id in self.run.predictions

    def leading_verdicts(self) -> list[Verdict]:
        """Those behind the top-level figures."""
        return list(compress(self.verdicts, leading(self.task, self.references)))

    def parts(self) -> Sequence[Part]:
        verdicts = self.leading_verdicts()
        name = self.run.name
        return score_parts(
            self.task, self.figures, verdicts, self.accounted, self.signature, self.by, name
        )
