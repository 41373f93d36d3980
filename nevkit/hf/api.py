"""The public functions, for any benchmark: each checks its arguments once, and emits the warnings.

`tools/write_modules.py` writes `nev_bench.py` and the other modules from this file. It gives each
function its benchmark's declared options in place of `**keywords`, and fills in the `$names` of
the docstrings.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from nevkit.analysis import calibrate as calibrating
from nevkit.analysis import compare as comparing
from nevkit.analysis.audit import audit as auditing
from nevkit.analysis.calibrate import Calibration
from nevkit.analysis.leaderboard import leaderboard as ranking
from nevkit.analysis.leaderboard.entries import as_runs
from nevkit.analysis.leaderboard.leaderboard import Leaderboard
from nevkit.analysis.report import report as reporting
from nevkit.analysis.report.report import Report
from nevkit.core import registry
from nevkit.core.errors import BenchError, emitting, warn
from nevkit.core.options import as_names, checked
from nevkit.hf.public import PathLike, Predictions, Rows, emitted
from nevkit.predictions.selection import Selection
from nevkit.render.shown import ShownDict
from nevkit.scoring import score as scoring
from nevkit.scoring.result import Result, check_shape
from nevkit.scoring.score import Scoring, as_scorable, new_warnings
from nevkit.training import export as exporting


def load(
    benchmark: str,
    config: str | None = None,
    split: str | None = None,
    **keywords: object,
) -> Any:
    """Load $benchmark as a dataset. Without `data_dir`, its data is downloaded once.

    Args:
        config: By default `$config`. The configs, with their splits: $configs.
        split: A split, or a slice such as `"test[:10]"`. Without it, all of them.

    Returns:
        A `Dataset`; without a split, a `DatasetDict`. A row has an `id`, short columns to read
        it by, and two of JSON text: the `request` that a model is sent, and the `reference` that
        scoring needs.

    Example:
        >>> import $module
        >>> ds = $module.load(split="test", data_dir=$module.DEMO, sample=3)
        >>> len(ds), ds.column_names[-2:]
        (3, ['request', 'reference'])
    """
    from nevkit.hf import load as loading

    theirs = {name: keywords.pop(name) for name in loading.DATASETS_KEYWORDS if name in keywords}
    asked = Selection.of(benchmark, keywords | {"config": config})
    with emitting(asked.warnings):
        return loading.load(asked, split, theirs)


def score(
    benchmark: str,
    predictions: Predictions,
    ds: Rows | None = None,
    *,
    by: str | Iterable[Any] | None = None,
    flat: bool = False,
    per_row: bool = False,
    resample: bool = False,
    model: str | None = None,
    **keywords: object,
) -> Result:
    """Score predictions, with a 95% interval for each rate.

    Args:
        predictions: What `predict` returned, a file, a DataFrame or an `{id: prediction}` mapping,
            all joined on id; or a list in the order of `ds`. One prediction is $prediction.
        ds: The rows. Without it, those that the predictions hold; else they are loaded.
        by: Break the score down by a column's name, several names, or one value for each row.
        flat: Keep only numbers, for loggers.
        per_row: Add `rows`, a verdict for each row.
        resample: Add intervals for ECE and AURC. Only System One answers have those.
        model: The model to score, of a file that holds several.

    Returns:
        A dict that prints as a table, and has `to_pandas` and `to_eval_results`. Its main figure
        is `$main`, with its interval in `${main}_ci`. `evaluate.load("$benchmark")` lists the
        others in its `inputs_description`.

    Example:
        >>> import $module
        >>> ds = $module.load(split="test", data_dir=$module.DEMO)
        >>> result = $module.score($module.predict(ds, "$baseline"))
        >>> low, high = result["${main}_ci"]
        >>> low <= result["$main"] <= high
        True
    """
    asked, given = Scoring.of(benchmark, keywords, ds, by, model), as_scorable(predictions)
    check_shape(flat, per_row)
    with emitting(asked.selection.warnings) as warnings:
        if (result := scoring.score(given, asked)) is given:
            return result
        warnings += result.warnings
        return result.shaped(flat=flat, per_row=per_row, resample=resample)


def compare(
    benchmark: str,
    a: Predictions,
    b: Predictions,
    ds: Rows | None = None,
    *,
    figure: str | None = None,
    model: str | None = None,
    **keywords: object,
) -> ShownDict:
    """Say whether one run is better than another, row by row.

    Args:
        a: A score, or predictions in any form that `score` takes.
        b: The same, or a published row, as in `"published:$published"`.
        ds: The rows, as for `score`.
        figure: The rate that the verdict is about. By default `$main`.
        model: The model to compare, of a file that holds several.

    Returns:
        A dict with the `difference` (A minus B), `difference_ci`, `p_value`, a `verdict` on A
        and a `sentence`. `figures` has the same for every rate, and `contradicted_by` names the
        main rates whose verdict is another. `gate_failures` is empty unless A is a regression.

    Example:
        >>> import $module
        >>> ds = $module.load(split="test", data_dir=$module.DEMO)
        >>> run = $module.predict(ds, "$baseline")
        >>> $module.compare(run, run)["verdict"]
        'not distinguishable'
    """
    asked = Scoring.of(benchmark, keywords, ds, model=model)
    runs = as_scorable(a), comparing.as_rival(b)
    return emitted(asked.selection, lambda: comparing.compare(*runs, asked, figure))


def calibrate(
    benchmark: str,
    predictions: Predictions,
    ds: Rows | None = None,
    *,
    fit: Predictions | None = None,
    max_error: float = 0.05,
    out: PathLike | None = None,
    **keywords: object,
) -> Calibration:
    """Fit a temperature, and find the confidence at which a model may act alone.

    Args:
        predictions: System One answers with probabilities, in any form that `score` takes.
        ds: The rows, as for `score`.
        fit: The predictions to fit on. By default the tuning split's among `predictions`.
        max_error: The error rate that is allowed where the model acts alone.
        out: A file to write the tempered predictions to.

    Returns:
        A dict with the `temperature`, ECE, Brier and NLL `before` and `after`, and the `threshold`
        of confidence. Its attribute `predictions` has the tempered ones, by id.

    Example:
        >>> import $module
        >>> ds = $module.load(${questions}data_dir=$module.DEMO)
        >>> found = $module.calibrate($module.predict(ds, "$baseline"))
        >>> sorted(found["after"])
        ['brier', 'ece', 'nll']
    """
    asked, given = Scoring.of(benchmark, keywords, ds), as_scorable(predictions)
    path = None if out is None else Path(out).expanduser()
    how = None if fit is None else as_scorable(fit), max_error, path
    return emitted(asked.selection, lambda: calibrating.calibrate(given, asked, *how))


def probe(
    benchmark: str,
    ds: Rows | None = None,
    engine: str | Callable[..., Any] | Sequence[Any] | None = None,
    *,
    only: str | Iterable[str] | None = None,
    shuffles: int | None = None,
    out: PathLike | None = None,
    dry_run: bool = False,
    model: str | None = None,
    batch_size: int | None = None,
    concurrency: int | None = None,
    settings: Mapping[str, Any] | None = None,
    rate_limit: float | None = None,
    timeout: float | None = None,
    api_key: str | None = None,
    resume: bool = False,
    overwrite: bool = False,
    **keywords: object,
) -> ShownDict:
    """Ask the same rows again with one thing changed, to find out what a model really reads.

    Args:
        ds: The rows. Without it, they are loaded.
        engine: The model, in any form that `predict` takes.
        only: The name of a probe, or several. By default all: $probes.
        shuffles: How many orders `shuffled` tries. By default 3.
        out: A JSON Lines file that saves the answers and the result. A later call asks only for
            what is missing.
        dry_run: Count the requests and show the first, but send nothing.
        model: As for `predict`.
        batch_size: As for `predict`.
        concurrency: As for `predict`.
        settings: As for `predict`.
        rate_limit: As for `predict`.
        timeout: As for `predict`.
        api_key: As for `predict`.
        resume: As for `predict`.
        overwrite: As for `predict`.

    Returns:
        A dict of `probes` by name, each with its `rate`, the paired `difference` from the
        unchanged rows with `difference_ci`, the share of answers that `changed`, and a `sentence`.
        `raised` names those that expose a habit. None of these figures is an official score.

    Example:
        >>> import $module
        >>> ds = $module.load(split="test", data_dir=$module.DEMO)
        >>> found = $module.probe(ds, "first")
        >>> found["probes"]["shuffled"]["changed"] > found["probes"]["repeated"]["changed"]
        True
    """
    from nevkit.analysis.probe.probe import SHUFFLES, Probing
    from nevkit.inference.engines.base import EngineOptions
    from nevkit.inference.engines.choose import choose_engine
    from nevkit.inference.runner.run import saving_to

    asked, saving = Scoring.of(benchmark, keywords, ds), saving_to(out, overwrite, resume)
    options = EngineOptions(model, batch_size, concurrency, rate_limit, timeout, settings, api_key)

    def work() -> ShownDict:
        probing = Probing.of(
            asked, as_names(only or ()), SHUFFLES if shuffles is None else shuffles
        )
        chosen = choose_engine(engine, probing.task, options)
        return probing.preview(chosen) if dry_run else probing.run(chosen, saving, warn)

    return emitted(asked.selection, work)


def audit(
    benchmark: str,
    *,
    train: PathLike | Rows | None = None,
    **keywords: object,
) -> ShownDict:
    """Check the benchmark itself for flaws, computed from its data.

    Args:
        train: Your training records, as a file, a list or a table, to check for overlap.

    Returns:
        A dict of `findings`. `raised` names the checks that found a fault.

    Example:
        >>> import $module
        >>> found = $module.audit(data_dir=$module.DEMO)
        >>> "duplicates_within" in [finding["check"] for finding in found["findings"]]
        True
    """
    asked = Scoring.of(benchmark, keywords)
    return emitted(asked.selection, lambda: auditing.audit(asked, train))


def leaderboard(
    benchmark: str,
    *runs: Predictions,
    ds: Rows | None = None,
    model: str | None = None,
    **keywords: object,
) -> Leaderboard:
    """Rank your runs among the published results. With no run, it needs no data.

    Args:
        runs: Scores, or predictions in any form that `score` takes. A `{name: run}` mapping
            names its runs.
        ds: The rows, as for `score`.
        model: The model to rank, of a file that holds several.

    Returns:
        A dict of `rows`, with `to_markdown`, `to_csv`, `to_json` and `to_pandas`.
        `blind_baselines` has the best engine that never reads the instruction.

    Example:
        >>> import $module
        >>> ds = $module.load(split="test", data_dir=$module.DEMO)
        >>> board = $module.leaderboard({"mine": $module.predict(ds, "$baseline")})
        >>> [row["name"] for row in board["rows"] if not row["published"]]
        ['mine']
    """
    asked = Scoring.of(benchmark, keywords, ds, model=model)
    return emitted(asked.selection, lambda: ranking.leaderboard(as_runs(runs, asked.ds), asked))


def report(
    benchmark: str,
    *runs: Predictions,
    ds: Rows | None = None,
    out: PathLike | None = None,
    include_private: bool = False,
    by: str | Iterable[Any] | None = None,
    model: str | None = None,
    probes: PathLike | Mapping[str, Any] | Sequence[Any] | None = None,
    **keywords: object,
) -> Report:
    """Make one self-contained HTML page of scores, charts and mistakes.

    Args:
        runs: As for `leaderboard`. The others are compared with the first.
        ds: The rows, as for `score`.
        out: The file to write. Without it, a notebook shows the page.
        include_private: Show the text of rows that must not be published.
        by: Further breakdowns, as for `score`.
        model: The model to report on, of a file that holds several.
        probes: A result of `probe` or its file, or a list of them, to show as well.

    Returns:
        An object with the page as `html`, and its `path`.

    Example:
        >>> import $module
        >>> ds = $module.load(split="test", data_dir=$module.DEMO)
        >>> runs = {name: $module.predict(ds, name) for name in $baselines}
        >>> $module.report(runs, out="report.html").path.name
        'report.html'
    """
    asked = Scoring.of(benchmark, keywords, ds, by, model)
    named, path = as_runs(runs, asked.ds), None if out is None else Path(out).expanduser()
    how = path, include_private, probes
    return emitted(asked.selection, lambda: reporting.report(named, asked, *how))


def export(
    benchmark: str,
    out: PathLike,
    *,
    teacher: Predictions | None = None,
    allow_test: bool = False,
    soft_targets: bool = False,
    **keywords: object,
) -> ShownDict:
    """Write labelled records for training, as Kev's trainer and `records=` read them.

    Args:
        out: The JSON Lines file to write, gzipped if its name ends in `.gz`.
        teacher: A model's predictions, with ids. They label the questions that have no label.
        allow_test: Export a test split. Training on it voids every score there.
        soft_targets: Write `target`, which Kev's trainer learns from: the teacher's probabilities,
            or equal weights over the accepted answers.

    Returns:
        A dict with the `path`, counts of records and questions, and `max_state`: an estimate of
        the `--max_state` that Kev's trainer needs.

    Example:
        >>> import $module
        >>> rows = dict(${training}data_dir=$module.DEMO)
        >>> $module.export("train.jsonl", **rows)["records"] > 0
        True
    """
    asked, path = Selection.of(benchmark, keywords), Path(out).expanduser()
    given = None if teacher is None else as_scorable(teacher)
    return emitted(asked, lambda: exporting.export(asked, path, given, allow_test, soft_targets))


def train(
    benchmark: str,
    out: PathLike,
    *,
    teacher: Predictions | None = None,
    overwrite: bool = False,
    **keywords: object,
) -> ShownDict:
    """Train a small encoder, calibrate it, and save it for the engine `hf:OUT`.

    Args:
        out: The model's folder. The same call resumes a training that was stopped.
        teacher: A model's predictions, with ids. They label the questions that have no label.
        overwrite: Train anew in a folder that holds an earlier training.

    Returns:
        A dict with the `path`, the `temperature`, the scores of the `checkpoints`, and for each of
        the `sources` its signatures and its `score` on held-out rows.

    Example:
        >>> import $module
        >>> $module.train("model", data_dir=$module.DEMO, max_steps=20)  # doctest: +SKIP
    """
    from nevkit.training.train import recipe, sources, train

    values = {option.name: option.default for option in recipe.OPTIONS}
    chosen = recipe.Recipe(**values | checked(recipe.OPTIONS, keywords))
    asked = sources.selections_of(benchmark, {k: v for k, v in keywords.items() if k not in values})
    path, given = Path(out).expanduser(), None if teacher is None else as_scorable(teacher)
    with emitting([]) as warnings:
        try:
            outcome = train.train(asked, path, chosen, given, overwrite)
        finally:
            warnings += (warning for its in asked for warning in its.warnings)
        warnings += outcome.warnings
    return outcome


def build(benchmark: str, out: PathLike, **keywords: object) -> ShownDict:
    """Write the benchmark as a folder that is ready for the Hub.

    Args:
        out: A new folder, or an earlier build.

    Returns:
        A dict with the `path` and the `files`, each with its config, split and rows.

    Example:
        >>> import $module
        >>> built = $module.build("hub", data_dir=$module.DEMO)
        >>> built["files"][0]["config"]
        '$config'
    """
    from nevkit.hf import build as building

    asked = Selection.of(benchmark, keywords)
    return emitted(asked, lambda: building.build(asked, Path(out).expanduser()))


def submit(
    benchmark: str,
    predictions: Predictions,
    ds: Rows | None = None,
    *,
    out: PathLike,
    **keywords: object,
) -> ShownDict:
    """Write upstream's submission file and its leaderboard entry.

    A fact that is left out is taken from the predictions' own meta, and is otherwise undeclared.

    Args:
        predictions: For every split, in any form that `score` takes.
        ds: The rows, as for `score`.
        out: The folder for the two files.

    Returns:
        A dict with their paths and the test figures. It prints each condition of the challenge as
        met, unmet or undeclared.

    Example:
        >>> import $module
        >>> run = $module.predict($module.load(data_dir=$module.DEMO), "$baseline")
        >>> $module.submit(run, out="entry", name="mine")["entry"]
        'entry/mine.json'
    """
    if (submission := registry.benchmark(benchmark).submission) is None:
        raise BenchError(f"{benchmark} has no leaderboard to submit to.")
    facts, given = checked(submission.facts, keywords), as_scorable(predictions)
    asked = Scoring.of(benchmark, {k: v for k, v in keywords.items() if k not in facts}, ds)
    with emitting(asked.selection.warnings) as warnings:
        result = scoring.score(given, asked)
        warnings += new_warnings(given, result)
        entry: ShownDict = submission.write(result, Path(out).expanduser(), facts)
        warnings += entry.warnings
        return entry
