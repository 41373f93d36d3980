"""The functions that `nev_bench`, `web4_bench` and `wci_bench` share."""

import os
from typing import Any

from nevkit import catalog
from nevkit.audit.audit import Audit, audit
from nevkit.calibrate import Calibration, calibrate
from nevkit.compare import Comparison, compare
from nevkit.hf import names
from nevkit.hf.build import Built, build
from nevkit.hf.load import load
from nevkit.leaderboard.leaderboard import Leaderboard, leaderboard
from nevkit.render.shown import View
from nevkit.report.report import Report, report
from nevkit.scoring.result import Result
from nevkit.scoring.score import score
from nevkit.selection import Ids
from nevkit.show import show
from nevkit.training.export import Exported, export


class Api:
    """Its methods, bound to one benchmark, are that benchmark's module."""

    def __init__(self, benchmark: str) -> None:
        self.benchmark = benchmark
        self.demo = catalog.demo_folder(benchmark)
        names.register()

    def load(
        self,
        config: str | None = None,
        split: str | None = None,
        *,
        sample: int | None = None,
        ids: Ids | None = None,
        **dataset_keywords: Any,
    ) -> Any:
        """The benchmark as a `Dataset`, or as a `DatasetDict` when no split is given.

        `sample` keeps N rows, always the same ones. `ids` keeps those of a list or a file.
        The other keywords are `data_dir` and the benchmark's own, and those of `load_dataset`.
        """
        return load(self.benchmark, config, split, sample, ids, dataset_keywords)

    def score(self, predictions: Any, ds: Any = None, *, by: Any = None, **keywords: Any) -> Result:
        """Score predictions. The result reads like a dict and prints as a table.

        `predictions` is what `predict` returned, a file, a DataFrame or an `{id: prediction}`
        mapping, all joined on id, or a list in the order of `ds`. Without `ds`, the rows are
        loaded, and the keywords of `load` choose them. The other keywords are the metric's.
        """
        return score(self.benchmark, predictions, ds, by=by, **keywords)

    def show(self, row: Any, prediction: Any = None) -> View:
        """A row as a person reads it, with the verdict on its prediction if there is one."""
        return show(row, prediction)

    def compare(
        self, a: Any, b: Any, ds: Any = None, *, figure: str | None = None, **keywords: Any
    ) -> Comparison:
        """The paired difference between two runs, with its interval, p-value and verdict.

        Each run is a result or anything that `score` takes, with its keywords. `b` may be a
        published row, such as `"published:nev-0.8b"`. `figure` names the rate to judge by.
        """
        return compare(self.benchmark, a, b, ds, figure=figure, **keywords)

    def calibrate(
        self,
        predictions: Any,
        ds: Any = None,
        *,
        fit: Any = None,
        max_error: float = 0.05,
        out: str | os.PathLike[str] | None = None,
        **keywords: Any,
    ) -> Calibration:
        """Fit a temperature, and show ECE, Brier and NLL before and after.

        It is fitted on the predictions `fit`, else on the tuning split's rows among
        `predictions`. The result also has the confidence at which errors stay within
        `max_error`, and the tempered predictions as `.predictions`; `out` writes them.
        """
        return calibrate(
            self.benchmark, predictions, ds, fit=fit, max_error=max_error, out=out, **keywords
        )

    def audit(self, *, train: Any = None, **keywords: Any) -> Audit:
        """Check the benchmark itself for flaws, computed from its data.

        `train`, a file or a list of labelled records, is checked for overlap with the test
        split. The other keywords are those of `load`.
        """
        return audit(self.benchmark, train=train, **keywords)

    def leaderboard(self, *runs: Any, ds: Any = None, **keywords: Any) -> Leaderboard:
        """The published rows, with your runs ranked among them.

        A run is a result or anything that `score` takes, with its keywords. One `{name: run}`
        mapping names its runs.
        """
        return leaderboard(self.benchmark, *runs, ds=ds, **keywords)

    def report(
        self,
        *runs: Any,
        ds: Any = None,
        out: str | os.PathLike[str] | None = None,
        include_private: bool = False,
        **keywords: Any,
    ) -> Report:
        """One self-contained HTML page of scores, charts and mistakes; `out` writes it.

        Runs are given as to `leaderboard`. Mind2Web's test text needs `include_private`.
        """
        return report(
            self.benchmark, *runs, ds=ds, out=out, include_private=include_private, **keywords
        )

    def build(self, out: str | os.PathLike[str], **dataset_keywords: Any) -> Built:
        """Write the benchmark, or your own `records`, as a folder that is ready for the Hub."""
        return build(self.benchmark, out, **dataset_keywords)

    def export(
        self,
        out: str | os.PathLike[str],
        *,
        teacher: Any = None,
        allow_test: bool = False,
        **keywords: Any,
    ) -> Exported:
        """Write labelled records for training, as Kev's trainer and `records=` read them.

        With `teacher`, predictions in any form that `score` takes, every answered question gets
        the teacher's answer. A test split needs `allow_test`. The rest are the keywords of `load`.
        """
        return export(self.benchmark, out, teacher=teacher, allow_test=allow_test, **keywords)
