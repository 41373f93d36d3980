"""`nev-bench crawl`."""

from argparse import ArgumentParser, Namespace

from nevkit.browser.crawl.options import OPTIONS
from nevkit.cli.arguments import add_flag, keywords, print_json
from nevkit.hf.own_site import crawl


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("sites", metavar="SITES", help="a file of start URLs, or one URL")
    resumed = "JSON Lines; the same command resumes it"
    parser.add_argument("--out", required=True, metavar="FILE", help=resumed)
    parser.add_argument("--format", choices=("table", "json"), help="by default a table")
    lifting = parser.add_argument_group("lifting a guard, on a site of your own")
    for option in OPTIONS:
        add_flag(lifting if option.name.startswith(("allow_", "ignore_")) else parser, option)


def run(args: Namespace) -> int:
    outcome = crawl(**keywords(args))
    (print_json if args.format == "json" else print)(outcome)
    return 0 if outcome["pages"] else 1
