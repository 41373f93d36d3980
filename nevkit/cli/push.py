"""`nev-bench push`."""

from argparse import ArgumentParser, Namespace

from nevkit.cli import arguments


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder", metavar="DIR", help="what `build` wrote, or a metric, as in metric:kind_accuracy"
    )
    parser.add_argument("repo", metavar="REPO", help="owner/name")
    parser.add_argument("--private", action="store_true", help="only to a private repository")
    parser.add_argument("--dry-run", action="store_true", help="check and list, but send nothing")
    arguments.add_format(parser)


def run(args: Namespace) -> int:
    from nevkit.hf.push import push

    pushed = push(args.folder, args.repo, private=args.private, dry_run=args.dry_run)
    arguments.print_as(args.format, pushed)
    return 0
