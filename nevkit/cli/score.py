"""`nev-bench score`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from nevkit.cli import arguments
from nevkit.core.errors import BenchError, emitting
from nevkit.scoring.score import score, score_all


def add_arguments(parser: ArgumentParser) -> None:
    arguments.add_shared(parser, ["json", "upstream", "eval-results"], scoring=True)
    parser.add_argument("file", type=Path, metavar="FILE", help="the predictions")
    parser.add_argument("--dataset-id", metavar="REPO", help="with eval-results: the Hub dataset")
    parser.add_argument("--by", action="append", metavar="COLUMN", help="break down by a column")
    parser.add_argument("--model", help="one model of a report that holds several")
    parser.add_argument("--per-row", action="store_true", help="with json: each row's verdict")
    parser.add_argument("--resample", action="store_true", help="intervals for ECE and AURC")


def run(args: Namespace) -> int:
    if (args.format == "eval-results") != (args.dataset_id is not None):
        raise BenchError("--format eval-results and --dataset-id OWNER/NAME go together.")
    scoring, file = arguments.scoring(args, args.model), args.file.expanduser()
    theirs = scoring.selection.benchmark.upstream_format
    if args.format == "upstream" and theirs is None:
        raise BenchError(f"{args.benchmark} has no upstream score format. Use --format json.")
    with emitting(scoring.selection.warnings) as warnings:
        results = [score(file, scoring)] if args.dataset_id else score_all(file, scoring)
        for result in results:
            warnings += result.warnings
            result.shaped(flat=False, per_row=args.per_row, resample=args.resample)
    if args.format == "upstream" and theirs:
        arguments.print_json(theirs.write(results))
    elif args.format == "eval-results":
        print(results[0].to_eval_results(args.dataset_id), end="")
    elif args.format == "json":
        arguments.print_json({its.name: its for its in results} if results[1:] else results[0])
    else:
        print(*results, sep="\n\n")
    return 0
