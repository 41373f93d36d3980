"""`nev-bench score`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping, Sequence
from pathlib import Path

from nevkit.analysis.gates.bounds import Bound, check_bounds, gateable, metric_named
from nevkit.cli import arguments
from nevkit.cli.gates import conclude
from nevkit.cli.score_files import scorings_by_file
from nevkit.core.errors import BenchError, emitting, warn
from nevkit.scoring.result import Result
from nevkit.scoring.score import Scoring, score, score_all

_OF_ONE_FILE = ("upstream", "eval-results")


def add_arguments(parser: ArgumentParser) -> None:
    formats = ["json", "markdown", *_OF_ONE_FILE]
    arguments.add_shared(parser, formats, scoring=True, any_benchmarks=True)
    files = parser.add_argument("files", nargs="+", default=[], metavar="FILE", help="predictions")
    # With nargs="*", Python 3.11 refuses files that follow a flag.
    files.required = False
    parser.add_argument("--dataset-id", metavar="REPO", help="with eval-results: the Hub dataset")
    parser.add_argument("--by", action="append", metavar="COLUMN", help="break down by a column")
    parser.add_argument("--model", help="one model of a report that holds several")
    parser.add_argument("--per-row", action="store_true", help="with json: each row's verdict")
    parser.add_argument("--resample", action="store_true", help="intervals for ECE and AURC")
    parser.add_argument(
        "--fail-under",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="exit 1 if the figure is worse than this, as in accuracy=80%% or ece=0.05; give it "
        "again for more",
    )


def run(args: Namespace) -> int:
    if (args.format == "eval-results") != (args.dataset_id is not None):
        raise BenchError("--format eval-results and --dataset-id OWNER/NAME go together.")
    scorings = scorings_by_file(args)
    benchmarks = [scoring.selection.benchmark for scoring in scorings.values()]
    if args.format in _OF_ONE_FILE and len(scorings) > 1:
        raise BenchError(f"--format {args.format} is for one file. Score each on its own.")
    theirs = benchmarks[0].upstream_format
    if args.format == "upstream" and theirs is None:
        raise BenchError(f"{benchmarks[0].name} has no upstream score format. Use --format json.")
    metrics = gateable(task for benchmark in benchmarks for task in benchmark.tasks)
    bounds = [Bound.read(text, metrics) for text in args.fail_under]
    by_file = {file: _scored(file, its, args, len(scorings) > 1) for file, its in scorings.items()}
    results = [result for its in by_file.values() for result in its]
    if args.format == "upstream" and theirs:
        arguments.print_json(theirs.write(results))
    elif args.format == "eval-results":
        print(results[0].to_eval_results(args.dataset_id), end="")
        if "+" in results[0].signature.config + results[0].signature.split:
            warn("No task of a built eval.yaml pools splits or configs. Score each alone.")
    elif args.format == "markdown":
        from nevkit.analysis.model_card import model_card

        print(model_card(results), end="")
    elif args.format == "json":
        each = {file: _as_json(its) for file, its in by_file.items()}
        arguments.print_json(each if len(each) > 1 else _as_json(results))
    else:
        print(*results, sep="\n\n")
    return _gate(by_file, bounds) if bounds else 0


def _scored(file: str, scoring: Scoring, args: Namespace, is_among_others: bool) -> list[Result]:
    path, notes = Path(file).expanduser(), list[str]()
    with emitting(notes), emitting(scoring.selection.warnings):
        results = [score(path, scoring)] if args.dataset_id else score_all(path, scoring)
        for result in results:
            for note in result.warnings:
                notes.append(f"{file}: {note}" if is_among_others and file not in note else note)
            result.shaped(flat=False, per_row=args.per_row, resample=args.resample)
    return results


def _as_json(results: Sequence[Result]) -> object:
    return {result.name: result for result in results} if results[1:] else results[0]


def _gate(by_file: Mapping[str, Sequence[Result]], bounds: Sequence[Bound]) -> int:
    """A bound applies to every run whose config has its figure, and must apply to one."""
    scored = gateable(result.task for results in by_file.values() for result in results)
    for bound in bounds:
        metric_named(bound.metric.name, scored)
    failed, passed = [], []
    for file, results in by_file.items():
        for result in results:
            who = f"{file} ({result.name})" if results[1:] else file
            if not (own := [its for its in bounds if its.metric.name in gateable([result.task])]):
                warn(f"{who} has none of the figures of --fail-under, so it is not gated.")
                continue
            misses, met = check_bounds(result, own)
            failed += [f"{who}: {miss}." for miss in misses]
            passed += [] if misses else [f"{who}: {'; '.join(met)}."]
    return conclude(failed, passed)
