"""wci-bench in Python. Importing this makes `load_dataset` and `evaluate.load` know its name."""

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
]

_NEVKIT_BENCHMARK = "wci-bench"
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
    protocol: str | None = None,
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
    """Load wci-bench as a dataset. Without `data_dir`, its data is downloaded once.

    Args:
        config: By default `wci-grounding`. The configs, with their splits: `wci-grounding` (test,
            extended, single_shot), `wci-full` (test, extended, single_shot), `raw-html` (test,
            extended, single_shot), `dom-outline` (test, extended, single_shot),
            `interactive-candidates` (test, extended, single_shot), `all` (test, extended,
            single_shot), `systemone` (test), `scenarios` (test).
        split: A split, or a slice such as `"test[:10]"`. Without it, all of them.
        sample: Only this many rows, always the same ones.
        ids: Only the rows with these ids; a file has one on each line.
        data_dir: A folder, zip or mirror in upstream's layout.
        protocol: The prompts' version: paper or current; by default paper.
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
        >>> import wci_bench
        >>> ds = wci_bench.load(split="test", data_dir=wci_bench.DEMO, sample=3)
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
    protocol: str | None = None,
    token: str | bool | None = None,
    scoring: str | None = None,
    min_coverage: float | None = None,
    browser: bool | None = None,
) -> Result:
    """Score predictions, with a 95% interval for each rate.

    Args:
        predictions: What `predict` returned, a file, a DataFrame or an `{id: prediction}` mapping,
            all joined on id; or a list in the order of `ds`. One prediction is the model's reply to
            the request's `messages`, as text.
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
        protocol: The prompts' version: paper or current; by default paper.
        token: A Hugging Face token.
        scoring: The rule that judges the replies, by default the one named like the protocol: paper
            or current or corrected.
        min_coverage: The share of the expected steps that a plan needs; by default the rule's own.
        browser: Judge selectors in Chromium.

    Returns:
        A dict that prints as a table, and has `to_pandas` and `to_eval_results`. Its main figure is
        `pass_rate`, with its interval in `pass_rate_ci`. `evaluate.load("wci-bench")` lists the
        others in its `inputs_description`.

    Example:
        >>> import wci_bench
        >>> ds = wci_bench.load(split="test", data_dir=wci_bench.DEMO)
        >>> result = wci_bench.score(wci_bench.predict(ds, "lexical"))
        >>> low, high = result["pass_rate_ci"]
        >>> low <= result["pass_rate"] <= high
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
    protocol: str | None = None,
    token: str | bool | None = None,
    scoring: str | None = None,
    min_coverage: float | None = None,
    browser: bool | None = None,
) -> ShownDict:
    """Say whether one run is better than another, row by row.

    Args:
        a: A score, or predictions in any form that `score` takes.
        b: The same, or a published row, as in `"published:gpt-5"`.
        ds: The rows, as for `score`.
        figure: The rate that the verdict is about. By default `pass_rate`.
        model: The model to compare, of a file that holds several.
        config: The config; by default that of any predictions, else the first.
        split: The split; by default that of any predictions, else test, or train to learn from.
        sample: Only this many rows, always the same ones.
        ids: Only the rows with these ids; a file has one on each line.
        data_dir: A folder, zip or mirror in upstream's layout.
        protocol: The prompts' version: paper or current; by default paper.
        token: A Hugging Face token.
        scoring: The rule that judges the replies, by default the one named like the protocol: paper
            or current or corrected.
        min_coverage: The share of the expected steps that a plan needs; by default the rule's own.
        browser: Judge selectors in Chromium.

    Returns:
        A dict with the `difference` (A minus B), `difference_ci`, `p_value`, a `verdict` on A and a
        `sentence`. `figures` has the same for every rate, and `contradicted_by` names the main
        rates whose verdict is another. `gate_failures` is empty unless A is a regression.

    Example:
        >>> import wci_bench
        >>> ds = wci_bench.load(split="test", data_dir=wci_bench.DEMO)
        >>> run = wci_bench.predict(ds, "lexical")
        >>> wci_bench.compare(run, run)["verdict"]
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
    protocol: str | None = None,
    token: str | bool | None = None,
    scoring: str | None = None,
    min_coverage: float | None = None,
    browser: bool | None = None,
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
        protocol: The prompts' version: paper or current; by default paper.
        token: A Hugging Face token.
        scoring: The rule that judges the replies, by default the one named like the protocol: paper
            or current or corrected.
        min_coverage: The share of the expected steps that a plan needs; by default the rule's own.
        browser: Judge selectors in Chromium.

    Returns:
        A dict with the `temperature`, ECE, Brier and NLL `before` and `after`, and the `threshold`
        of confidence. Its attribute `predictions` has the tempered ones, by id.

    Example:
        >>> import wci_bench
        >>> ds = wci_bench.load(config="systemone", data_dir=wci_bench.DEMO)
        >>> found = wci_bench.calibrate(wci_bench.predict(ds, "lexical"))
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
    protocol: str | None = None,
    token: str | bool | None = None,
    scoring: str | None = None,
    min_coverage: float | None = None,
    browser: bool | None = None,
) -> ShownDict:
    """Ask the same rows again with one thing changed, to find out what a model really reads.

    Args:
        ds: The rows. Without it, they are loaded.
        engine: The model, in any form that `predict` takes.
        only: The name of a probe, or several. By default all: `shuffled`, `no_instruction`,
            `no_marks`, `repeated`.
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
        protocol: The prompts' version: paper or current; by default paper.
        token: A Hugging Face token.
        scoring: The rule that judges the replies, by default the one named like the protocol: paper
            or current or corrected.
        min_coverage: The share of the expected steps that a plan needs; by default the rule's own.
        browser: Judge selectors in Chromium.

    Returns:
        A dict of `probes` by name, each with its `rate`, the paired `difference` from the unchanged
        rows with `difference_ci`, the share of answers that `changed`, and a `sentence`. `raised`
        names those that expose a habit. None of these figures is an official score.

    Example:
        >>> import wci_bench
        >>> ds = wci_bench.load(split="test", data_dir=wci_bench.DEMO)
        >>> found = wci_bench.probe(ds, "first")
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
    protocol: str | None = None,
    token: str | bool | None = None,
    scoring: str | None = None,
    min_coverage: float | None = None,
    browser: bool | None = None,
) -> ShownDict:
    """Check the benchmark itself for flaws, computed from its data.

    Args:
        train: Your training records, as a file, a list or a table, to check for overlap.
        config: The config; by default that of any predictions, else the first.
        split: The split; by default that of any predictions, else test, or train to learn from.
        sample: Only this many rows, always the same ones.
        ids: Only the rows with these ids; a file has one on each line.
        data_dir: A folder, zip or mirror in upstream's layout.
        protocol: The prompts' version: paper or current; by default paper.
        token: A Hugging Face token.
        scoring: The rule that judges the replies, by default the one named like the protocol: paper
            or current or corrected.
        min_coverage: The share of the expected steps that a plan needs; by default the rule's own.
        browser: Judge selectors in Chromium.

    Returns:
        A dict of `findings`. `raised` names the checks that found a fault.

    Example:
        >>> import wci_bench
        >>> found = wci_bench.audit(data_dir=wci_bench.DEMO)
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
    protocol: str | None = None,
    token: str | bool | None = None,
    scoring: str | None = None,
    min_coverage: float | None = None,
    browser: bool | None = None,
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
        protocol: The prompts' version: paper or current; by default paper.
        token: A Hugging Face token.
        scoring: The rule that judges the replies, by default the one named like the protocol: paper
            or current or corrected.
        min_coverage: The share of the expected steps that a plan needs; by default the rule's own.
        browser: Judge selectors in Chromium.

    Returns:
        A dict of `rows`, with `to_markdown`, `to_csv`, `to_json` and `to_pandas`. `blind_baselines`
        has the best engine that never reads the instruction.

    Example:
        >>> import wci_bench
        >>> ds = wci_bench.load(split="test", data_dir=wci_bench.DEMO)
        >>> board = wci_bench.leaderboard({"mine": wci_bench.predict(ds, "lexical")})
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
    protocol: str | None = None,
    token: str | bool | None = None,
    scoring: str | None = None,
    min_coverage: float | None = None,
    browser: bool | None = None,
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
        protocol: The prompts' version: paper or current; by default paper.
        token: A Hugging Face token.
        scoring: The rule that judges the replies, by default the one named like the protocol: paper
            or current or corrected.
        min_coverage: The share of the expected steps that a plan needs; by default the rule's own.
        browser: Judge selectors in Chromium.

    Returns:
        An object with the page as `html`, and its `path`.

    Example:
        >>> import wci_bench
        >>> ds = wci_bench.load(split="test", data_dir=wci_bench.DEMO)
        >>> runs = {name: wci_bench.predict(ds, name) for name in ["lexical", "random"]}
        >>> wci_bench.report(runs, out="report.html").path.name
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
    protocol: str | None = None,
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
        protocol: The prompts' version: paper or current; by default paper.
        token: A Hugging Face token.

    Returns:
        A dict with the `path`, counts of records and questions, and `max_state`: an estimate of the
        `--max_state` that Kev's trainer needs.

    Example:
        >>> import wci_bench
        >>> rows = dict(config="systemone", allow_test=True, data_dir=wci_bench.DEMO)
        >>> wci_bench.export("train.jsonl", **rows)["records"] > 0
        True
    """
    return api.export(_NEVKIT_BENCHMARK, **locals())


@public
def build(
    out: PathLike,
    *,
    data_dir: PathLike | None = None,
    protocol: str | None = None,
    token: str | bool | None = None,
) -> ShownDict:
    """Write the benchmark as a folder that is ready for the Hub.

    Args:
        out: A new folder, or an earlier build.
        data_dir: A folder, zip or mirror in upstream's layout.
        protocol: The prompts' version: paper or current; by default paper.
        token: A Hugging Face token.

    Returns:
        A dict with the `path` and the `files`, each with its config, split and rows.

    Example:
        >>> import wci_bench
        >>> built = wci_bench.build("hub", data_dir=wci_bench.DEMO)
        >>> built["files"][0]["config"]
        'wci-grounding'
    """
    return api.build(_NEVKIT_BENCHMARK, **locals())
