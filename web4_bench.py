"""web4-bench in Python. Importing this makes `load_dataset` and `evaluate.load` know its name."""

# Written by `python -m tools.write_modules` from nevkit/hf/api.py. Edit that, not this.

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from nevkit import __version__
from nevkit.analysis.calibrate import Calibration
from nevkit.analysis.leaderboard.leaderboard import Leaderboard
from nevkit.analysis.report.report import Report
from nevkit.analysis.show import show
from nevkit.core.errors import BenchError, BenchWarning
from nevkit.core.registry import demo_folder
from nevkit.hf import api, names
from nevkit.hf.predict import predict
from nevkit.hf.public import PathLike, Predictions, Rows, public
from nevkit.hf.push import push
from nevkit.hf.questions import questions
from nevkit.inference.engines.answers import answers
from nevkit.render.shown import ShownDict
from nevkit.scoring.result import Result

__all__ = [
    "DEMO",
    "BenchError",
    "BenchWarning",
    "__version__",
    "answers",
    "audit",
    "build",
    "calibrate",
    "compare",
    "export",
    "leaderboard",
    "load",
    "predict",
    "probe",
    "push",
    "questions",
    "report",
    "score",
    "show",
    "submit",
    "train",
]

_NEVKIT_BENCHMARK = "web4-bench"
DEMO = demo_folder(_NEVKIT_BENCHMARK)
"""The folder of made-up demo data, for `data_dir`."""

names.register()


@public
def load(
    config: str | None = None,
    split: str | None = None,
    *,
    sample: int | None = None,
    ids: PathLike | Iterable[str] | None = None,
    data_dir: PathLike | None = None,
    token: str | bool | None = None,
    streaming: bool | None = None,
    keep_in_memory: bool | None = None,
    cache_dir: object | None = None,
    features: object | None = None,
    storage_options: object | None = None,
    writer_batch_size: int | None = None,
    dataset_name: object | None = None,
    download_mode: object | None = None,
    download_config: object | None = None,
    verification_mode: object | None = None,
    num_proc: int | None = None,
) -> Any:
    """Load web4-bench as a dataset. Without `data_dir`, its data is downloaded once.

    Args:
        config: By default `v1`. The configs, with their splits: `v1` (dev, test).
        split: A split, or a slice such as `"test[:10]"`. Without it, all of them.
        sample: Only this many rows, always the same ones.
        ids: Only the rows with these ids; a file has one on each line.
        data_dir: A folder, zip or mirror in upstream's layout.
        token: A Hugging Face token.
        streaming: As for `datasets.load_dataset`.
        keep_in_memory: As for `datasets.load_dataset`.
        cache_dir: As for `datasets.load_dataset`.
        features: As for `datasets.load_dataset`.
        storage_options: As for `datasets.load_dataset`.
        writer_batch_size: As for `datasets.load_dataset`.
        dataset_name: As for `datasets.load_dataset`.
        download_mode: As for `datasets.load_dataset`.
        download_config: As for `datasets.load_dataset`.
        verification_mode: As for `datasets.load_dataset`.
        num_proc: As for `datasets.load_dataset`.

    Returns:
        A `Dataset`; without a split, a `DatasetDict`. A row has an `id`, short columns to read it
        by, and two of JSON text: the `request` that a model is sent, and the `reference` that
        scoring needs.

    Example:
        >>> import web4_bench
        >>> ds = web4_bench.load(split="test", data_dir=web4_bench.DEMO, sample=3)
        >>> len(ds), ds.column_names[-2:]
        (3, ['request', 'reference'])
    """
    return api.load(_NEVKIT_BENCHMARK, **locals())


@public
def score(
    predictions: Predictions,
    ds: Rows | None = None,
    *,
    by: str | Iterable[Any] | None = None,
    flat: bool = False,
    per_row: bool = False,
    resample: bool = False,
    model: str | None = None,
    config: str | None = None,
    split: str | Sequence[str] | None = None,
    sample: int | None = None,
    ids: PathLike | Iterable[str] | None = None,
    data_dir: PathLike | None = None,
    token: str | bool | None = None,
    meta: Mapping[str, Any] | str | None = None,
) -> Result:
    """Score predictions, with a 95% interval for each rate.

    Args:
        predictions: What `predict` returned, a file, a DataFrame or an `{id: prediction}` mapping,
            all joined on id; or a list in the order of `ds`. One prediction is answers by question
            name, such as `{"done": {"noul": 0.9}}`, or their JSON text.
        ds: The rows. Without it, those that the predictions hold; else they are loaded.
        by: Break the score down by a column's name, several names, or one value for each row.
        flat: Keep only numbers, for loggers.
        per_row: Add `rows`, a verdict for each row.
        resample: Add intervals for ECE and AURC. Only System One answers have those.
        model: The model to score, of a file that holds several.
        config: The config; by default that of any predictions, else the first.
        split: The split; by default that of any predictions, else test, or train to learn from.
        sample: Only this many rows, always the same ones.
        ids: Only the rows with these ids; a file has one on each line.
        data_dir: A folder, zip or mirror in upstream's layout.
        token: A Hugging Face token.
        meta: The submission's meta, with upstream's keys: `engine`, `openWeights`, `weightsGB`, ….

    Returns:
        A dict that prints as a table, and has `to_pandas` and `to_eval_results`. Its main figure is
        `decision_accuracy`, with its interval in `decision_accuracy_ci`.
        `evaluate.load("web4-bench")` lists the others in its `inputs_description`.

    Example:
        >>> import web4_bench
        >>> ds = web4_bench.load(split="test", data_dir=web4_bench.DEMO)
        >>> result = web4_bench.score(web4_bench.predict(ds, "lexical"))
        >>> low, high = result["decision_accuracy_ci"]
        >>> low <= result["decision_accuracy"] <= high
        True
    """
    return api.score(_NEVKIT_BENCHMARK, **locals())


@public
def compare(
    a: Predictions,
    b: Predictions,
    ds: Rows | None = None,
    *,
    figure: str | None = None,
    model: str | None = None,
    config: str | None = None,
    split: str | Sequence[str] | None = None,
    sample: int | None = None,
    ids: PathLike | Iterable[str] | None = None,
    data_dir: PathLike | None = None,
    token: str | bool | None = None,
    meta: Mapping[str, Any] | str | None = None,
) -> ShownDict:
    """Say whether one run is better than another, row by row.

    Args:
        a: A score, or predictions in any form that `score` takes.
        b: The same, or a published row, as in `"published:jev-1.13.0"`.
        ds: The rows, as for `score`.
        figure: The rate that the verdict is about. By default `decision_accuracy`.
        model: The model to compare, of a file that holds several.
        config: The config; by default that of any predictions, else the first.
        split: The split; by default that of any predictions, else test, or train to learn from.
        sample: Only this many rows, always the same ones.
        ids: Only the rows with these ids; a file has one on each line.
        data_dir: A folder, zip or mirror in upstream's layout.
        token: A Hugging Face token.
        meta: The submission's meta, with upstream's keys: `engine`, `openWeights`, `weightsGB`, ….

    Returns:
        A dict with the `difference` (A minus B), `difference_ci`, `p_value`, a `verdict` on A and a
        `sentence`. `figures` has the same for every rate, and `contradicted_by` names the main
        rates whose verdict is another. `gate_failures` is empty unless A is a regression.

    Example:
        >>> import web4_bench
        >>> ds = web4_bench.load(split="test", data_dir=web4_bench.DEMO)
        >>> run = web4_bench.predict(ds, "lexical")
        >>> web4_bench.compare(run, run)["verdict"]
        'not distinguishable'
    """
    return api.compare(_NEVKIT_BENCHMARK, **locals())


@public
def calibrate(
    predictions: Predictions,
    ds: Rows | None = None,
    *,
    fit: Predictions | None = None,
    max_error: float = 0.05,
    out: PathLike | None = None,
    config: str | None = None,
    split: str | Sequence[str] | None = None,
    sample: int | None = None,
    ids: PathLike | Iterable[str] | None = None,
    data_dir: PathLike | None = None,
    token: str | bool | None = None,
    meta: Mapping[str, Any] | str | None = None,
) -> Calibration:
    """Fit a temperature, and find the confidence at which a model may act alone.

    Args:
        predictions: System One answers with probabilities, in any form that `score` takes.
        ds: The rows, as for `score`.
        fit: The predictions to fit on. By default the tuning split's among `predictions`.
        max_error: The error rate that is allowed where the model acts alone.
        out: A file to write the tempered predictions to.
        config: The config; by default that of any predictions, else the first.
        split: The split; by default that of any predictions, else test, or train to learn from.
        sample: Only this many rows, always the same ones.
        ids: Only the rows with these ids; a file has one on each line.
        data_dir: A folder, zip or mirror in upstream's layout.
        token: A Hugging Face token.
        meta: The submission's meta, with upstream's keys: `engine`, `openWeights`, `weightsGB`, ….

    Returns:
        A dict with the `temperature`, ECE, Brier and NLL `before` and `after`, and the `threshold`
        of confidence. Its attribute `predictions` has the tempered ones, by id.

    Example:
        >>> import web4_bench
        >>> ds = web4_bench.load(data_dir=web4_bench.DEMO)
        >>> found = web4_bench.calibrate(web4_bench.predict(ds, "lexical"))
        >>> sorted(found["after"])
        ['brier', 'ece', 'nll']
    """
    return api.calibrate(_NEVKIT_BENCHMARK, **locals())


@public
def probe(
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
    config: str | None = None,
    split: str | Sequence[str] | None = None,
    sample: int | None = None,
    ids: PathLike | Iterable[str] | None = None,
    data_dir: PathLike | None = None,
    token: str | bool | None = None,
    meta: Mapping[str, Any] | str | None = None,
) -> ShownDict:
    """Ask the same rows again with one thing changed, to find out what a model really reads.

    Args:
        ds: The rows. Without it, they are loaded.
        engine: The model, in any form that `predict` takes.
        only: The name of a probe, or several. By default all: `shuffled`, `no_instruction`,
            `no_heuristics`, `no_audiences`, `repeated`.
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
        config: The config; by default that of any predictions, else the first.
        split: The split; by default that of any predictions, else test, or train to learn from.
        sample: Only this many rows, always the same ones.
        ids: Only the rows with these ids; a file has one on each line.
        data_dir: A folder, zip or mirror in upstream's layout.
        token: A Hugging Face token.
        meta: The submission's meta, with upstream's keys: `engine`, `openWeights`, `weightsGB`, ….

    Returns:
        A dict of `probes` by name, each with its `rate`, the paired `difference` from the unchanged
        rows with `difference_ci`, the share of answers that `changed`, and a `sentence`. `raised`
        names those that expose a habit. None of these figures is an official score.

    Example:
        >>> import web4_bench
        >>> ds = web4_bench.load(split="test", data_dir=web4_bench.DEMO)
        >>> found = web4_bench.probe(ds, "first")
        >>> found["probes"]["shuffled"]["changed"] > found["probes"]["repeated"]["changed"]
        True
    """
    return api.probe(_NEVKIT_BENCHMARK, **locals())


@public
def audit(
    *,
    train: PathLike | Rows | None = None,
    config: str | None = None,
    split: str | Sequence[str] | None = None,
    sample: int | None = None,
    ids: PathLike | Iterable[str] | None = None,
    data_dir: PathLike | None = None,
    token: str | bool | None = None,
    meta: Mapping[str, Any] | str | None = None,
) -> ShownDict:
    """Check the benchmark itself for flaws, computed from its data.

    Args:
        train: Your training records, as a file, a list or a table, to check for overlap.
        config: The config; by default that of any predictions, else the first.
        split: The split; by default that of any predictions, else test, or train to learn from.
        sample: Only this many rows, always the same ones.
        ids: Only the rows with these ids; a file has one on each line.
        data_dir: A folder, zip or mirror in upstream's layout.
        token: A Hugging Face token.
        meta: The submission's meta, with upstream's keys: `engine`, `openWeights`, `weightsGB`, ….

    Returns:
        A dict of `findings`. `raised` names the checks that found a fault.

    Example:
        >>> import web4_bench
        >>> found = web4_bench.audit(data_dir=web4_bench.DEMO)
        >>> "duplicates_within" in [finding["check"] for finding in found["findings"]]
        True
    """
    return api.audit(_NEVKIT_BENCHMARK, **locals())


@public
def leaderboard(
    *runs: Predictions,
    ds: Rows | None = None,
    model: str | None = None,
    config: str | None = None,
    split: str | Sequence[str] | None = None,
    sample: int | None = None,
    ids: PathLike | Iterable[str] | None = None,
    data_dir: PathLike | None = None,
    token: str | bool | None = None,
    meta: Mapping[str, Any] | str | None = None,
) -> Leaderboard:
    """Rank your runs among the published results. With no run, it needs no data.

    Args:
        runs: Scores, or predictions in any form that `score` takes. A `{name: run}` mapping names
            its runs.
        ds: The rows, as for `score`.
        model: The model to rank, of a file that holds several.
        config: The config; by default that of any predictions, else the first.
        split: The split; by default that of any predictions, else test, or train to learn from.
        sample: Only this many rows, always the same ones.
        ids: Only the rows with these ids; a file has one on each line.
        data_dir: A folder, zip or mirror in upstream's layout.
        token: A Hugging Face token.
        meta: The submission's meta, with upstream's keys: `engine`, `openWeights`, `weightsGB`, ….

    Returns:
        A dict of `rows`, with `to_markdown`, `to_csv`, `to_json` and `to_pandas`. `blind_baselines`
        has the best engine that never reads the instruction.

    Example:
        >>> import web4_bench
        >>> ds = web4_bench.load(split="test", data_dir=web4_bench.DEMO)
        >>> board = web4_bench.leaderboard({"mine": web4_bench.predict(ds, "lexical")})
        >>> [row["name"] for row in board["rows"] if not row["published"]]
        ['mine']
    """
    keywords = dict(locals())
    return api.leaderboard(_NEVKIT_BENCHMARK, *keywords.pop("runs"), **keywords)


@public
def report(
    *runs: Predictions,
    ds: Rows | None = None,
    out: PathLike | None = None,
    include_private: bool = False,
    by: str | Iterable[Any] | None = None,
    model: str | None = None,
    probes: PathLike | Mapping[str, Any] | Sequence[Any] | None = None,
    config: str | None = None,
    split: str | Sequence[str] | None = None,
    sample: int | None = None,
    ids: PathLike | Iterable[str] | None = None,
    data_dir: PathLike | None = None,
    token: str | bool | None = None,
    meta: Mapping[str, Any] | str | None = None,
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
        config: The config; by default that of any predictions, else the first.
        split: The split; by default that of any predictions, else test, or train to learn from.
        sample: Only this many rows, always the same ones.
        ids: Only the rows with these ids; a file has one on each line.
        data_dir: A folder, zip or mirror in upstream's layout.
        token: A Hugging Face token.
        meta: The submission's meta, with upstream's keys: `engine`, `openWeights`, `weightsGB`, ….

    Returns:
        An object with the page as `html`, and its `path`.

    Example:
        >>> import web4_bench
        >>> ds = web4_bench.load(split="test", data_dir=web4_bench.DEMO)
        >>> runs = {name: web4_bench.predict(ds, name) for name in ["lexical", "random"]}
        >>> web4_bench.report(runs, out="report.html").path.name
        'report.html'
    """
    keywords = dict(locals())
    return api.report(_NEVKIT_BENCHMARK, *keywords.pop("runs"), **keywords)


@public
def export(
    out: PathLike,
    *,
    teacher: Predictions | None = None,
    allow_test: bool = False,
    soft_targets: bool = False,
    config: str | None = None,
    split: str | Sequence[str] | None = None,
    sample: int | None = None,
    ids: PathLike | Iterable[str] | None = None,
    data_dir: PathLike | None = None,
    token: str | bool | None = None,
) -> ShownDict:
    """Write labelled records for training, as Kev's trainer and `records=` read them.

    Args:
        out: The JSON Lines file to write, gzipped if its name ends in `.gz`.
        teacher: A model's predictions, with ids. They label the questions that have no label.
        allow_test: Export a test split. Training on it voids every score there.
        soft_targets: Write `target`, which Kev's trainer learns from: the teacher's probabilities,
            or equal weights over the accepted answers.
        config: The config; by default that of any predictions, else the first.
        split: The split; by default that of any predictions, else test, or train to learn from.
        sample: Only this many rows, always the same ones.
        ids: Only the rows with these ids; a file has one on each line.
        data_dir: A folder, zip or mirror in upstream's layout.
        token: A Hugging Face token.

    Returns:
        A dict with the `path`, counts of records and questions, and `max_state`: an estimate of the
        `--max_state` that Kev's trainer needs.

    Example:
        >>> import web4_bench
        >>> rows = dict(data_dir=web4_bench.DEMO)
        >>> web4_bench.export("train.jsonl", **rows)["records"] > 0
        True
    """
    return api.export(_NEVKIT_BENCHMARK, **locals())


@public
def train(
    out: PathLike,
    *,
    teacher: Predictions | None = None,
    overwrite: bool = False,
    base: PathLike | None = None,
    max_steps: int | None = None,
    batch_size: int | None = None,
    learning_rate: float | None = None,
    seed: int | None = None,
    config: str | Sequence[str] | None = None,
    split: str | Sequence[str] | None = None,
    sample: int | None = None,
    ids: PathLike | Iterable[str] | None = None,
    data_dir: PathLike | None = None,
    token: str | bool | None = None,
) -> ShownDict:
    """Train a small encoder, calibrate it, and save it for the engine `hf:OUT`.

    Args:
        out: The model's folder. The same call resumes a training that was stopped.
        teacher: A model's predictions, with ids. They label the questions that have no label.
        overwrite: Train anew in a folder that holds an earlier training.
        base: The encoder to start from, by its name on the Hub or its folder; by default
            cross-encoder/ms-marco-MiniLM-L4-v2.
        max_steps: Training steps; by default 3 passes, but 100 to 1,500 steps.
        batch_size: The examples in a step, on each device; by default 8.
        learning_rate: The highest learning rate; by default 0.0002.
        seed: The seed of the order, the negatives and a new head; by default 0.
        config: The config; by default that of any predictions, else the first; or a list of
            several.
        split: The split; by default that of any predictions, else test, or train to learn from.
        sample: Only this many rows, always the same ones.
        ids: Only the rows with these ids; a file has one on each line.
        data_dir: A folder, zip or mirror in upstream's layout.
        token: A Hugging Face token.

    Returns:
        A dict with the `path`, the `temperature`, the scores of the `checkpoints`, and for each of
        the `sources` its signatures and its `score` on held-out rows.

    Example:
        >>> import web4_bench
        >>> web4_bench.train("model", data_dir=web4_bench.DEMO, max_steps=20)  # doctest: +SKIP
    """
    return api.train(_NEVKIT_BENCHMARK, **locals())


@public
def build(
    out: PathLike, *, data_dir: PathLike | None = None, token: str | bool | None = None
) -> ShownDict:
    """Write the benchmark as a folder that is ready for the Hub.

    Args:
        out: A new folder, or an earlier build.
        data_dir: A folder, zip or mirror in upstream's layout.
        token: A Hugging Face token.

    Returns:
        A dict with the `path` and the `files`, each with its config, split and rows.

    Example:
        >>> import web4_bench
        >>> built = web4_bench.build("hub", data_dir=web4_bench.DEMO)
        >>> built["files"][0]["config"]
        'v1'
    """
    return api.build(_NEVKIT_BENCHMARK, **locals())


@public
def submit(
    predictions: Predictions,
    ds: Rows | None = None,
    *,
    out: PathLike,
    name: str | None = None,
    version: str | None = None,
    open_weights: bool | None = None,
    weights_gb: float | None = None,
    offline: bool | None = None,
    training_data: str | None = None,
    notes: str | None = None,
    data_dir: PathLike | None = None,
) -> ShownDict:
    """Write upstream's submission file and its leaderboard entry.

    A fact that is left out is taken from the predictions' own meta, and is otherwise undeclared.

    Args:
        predictions: For every split, in any form that `score` takes.
        ds: The rows, as for `score`.
        out: The folder for the two files.
        name: The engine's name.
        version: Its name with its version, which names the files.
        open_weights: Whether anyone can get its weights.
        weights_gb: Its weights in GB.
        offline: Whether it runs without a network.
        training_data: What it was trained on.
        notes: Anything else to say of it.
        data_dir: A folder, zip or mirror in upstream's layout.

    Returns:
        A dict with their paths and the test figures. It prints each condition of the challenge as
        met, unmet or undeclared.

    Example:
        >>> import web4_bench
        >>> run = web4_bench.predict(web4_bench.load(data_dir=web4_bench.DEMO), "lexical")
        >>> web4_bench.submit(run, out="entry", name="mine")["entry"]
        'entry/mine.json'
    """
    return api.submit(_NEVKIT_BENCHMARK, **locals())
