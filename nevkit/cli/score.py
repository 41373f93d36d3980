"""`nev-bench score`."""

from argparse import ArgumentParser, Namespace

from nevkit import catalog
from nevkit.cli import arguments
from nevkit.errors import BenchError
from nevkit.scoring.score import only, score_all


def add_arguments(parser: ArgumentParser) -> None:
    arguments.add_benchmark(parser)
    parser.add_argument("file", metavar="FILE")
    arguments.add_format(parser, "upstream", "eval-results")
    parser.add_argument("--dataset-id", metavar="REPO", help="with eval-results: the Hub dataset")
    parser.add_argument("--by", action="append", metavar="COLUMN", help="break down by a column")
    parser.add_argument("--model", help="one model of a report that holds several")
    parser.add_argument("--per-row", action="store_true", help="with json: each row's verdict")
    parser.add_argument("--resample", action="store_true", help="intervals for ECE and AURC")
    arguments.add_data(parser)
    arguments.add_scoring(parser)


def run(args: Namespace) -> int:
    if (args.format == "eval-results") != (args.dataset_id is not None):
        raise BenchError("--format eval-results and --dataset-id OWNER/NAME go together.")
    results = score_all(
        args.benchmark,
        args.file,
        by=tuple(args.by or ()),
        model=args.model,
        per_row=args.per_row,
        resample=args.resample,
        **arguments.data_keywords(args),
        **arguments.scoring_options(args),
    )
    if args.format == "upstream":
        arguments.print_json(catalog.benchmark(args.benchmark).write_upstream(results))
    elif args.format == "eval-results":
        print(only(results, args.file).to_eval_results(args.dataset_id), end="")
    elif args.format == "json":
        by_model = {result.name: result for result in results}
        arguments.print_json(results[0] if len(results) == 1 else by_model)
    else:
        print(*results, sep="\n\n")
    return 0
