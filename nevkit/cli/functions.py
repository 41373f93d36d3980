"""The commands that are a public function: each flag is the keyword of that name."""

from argparse import ArgumentParser, Namespace

from nevkit.cli.arguments import add_options, add_shared, keywords, print_json
from nevkit.hf import api

_MODEL = "one model of a file that holds several"


def calibrate(parser: ArgumentParser) -> None:
    add_shared(parser, ["json"])
    parser.add_argument("predictions", metavar="FILE", help="for the test split, or for all")
    parser.add_argument("--fit", metavar="FILE", help="predictions for the split to fit on")
    allowed = "the error rate allowed when the model acts alone (default: 0.05)"
    parser.add_argument("--max-error", type=float, default=0.05, metavar="RATE", help=allowed)
    parser.add_argument("--out", metavar="FILE", help="write the tempered predictions")


def audit(parser: ArgumentParser) -> None:
    add_shared(parser, ["json"], scoring=True)
    parser.add_argument("--train", metavar="FILE", help="training records to check for overlap")


def leaderboard(parser: ArgumentParser) -> None:
    add_shared(parser, ["json", "markdown", "csv"], scoring=True)
    runs = parser.add_argument("runs", nargs="+", default=[], metavar="FILE", help="your runs")
    # With nargs="*", Python 3.11 refuses files that follow a flag.
    runs.required = False


def report(parser: ArgumentParser) -> None:
    add_shared(parser, scoring=True)
    parser.add_argument("runs", nargs="+", metavar="FILE", help="runs to set side by side")
    parser.add_argument("--out", required=True, metavar="FILE.html", help="the page to write")
    parser.add_argument("--by", action="append", metavar="COLUMN", help="one more breakdown")
    parser.add_argument("--model", help=_MODEL)
    probed = "a file that `probe` saved; give it again for more"
    parser.add_argument("--probes", action="append", metavar="FILE", help=probed)
    private = "show private test text; such a page must not be published"
    parser.add_argument("--include-private", action="store_true", help=private)


def export(parser: ArgumentParser) -> None:
    add_shared(parser, ["json"])
    parser.add_argument("--out", required=True, metavar="FILE", help="JSON Lines, or .gz")
    parser.add_argument("--teacher", metavar="FILE", help="predictions that label the unlabelled")
    voids = "export a test split; this disqualifies an entry"
    parser.add_argument("--allow-test", action="store_true", help=voids)
    soft = "write `target`: the teacher's probabilities, or equal weights over accepted answers"
    parser.add_argument("--soft-targets", action="store_true", help=soft)


def submit(parser: ArgumentParser) -> None:
    add_shared(parser, rows=False)
    parser.add_argument("predictions", metavar="FILE", help="predictions for every split")
    parser.add_argument("--out", required=True, metavar="DIR", help="where the two files go")
    facts = parser.add_argument_group("the entry's facts; one left out is undeclared")
    add_options(facts, lambda its: its.submission.facts if its.submission else ())


def build(parser: ArgumentParser) -> None:
    add_shared(parser, ["json"], rows=False)
    parser.add_argument("--out", required=True, metavar="DIR", help="new, or an earlier build")


def push(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="a build, or as in metric:kind_accuracy")
    parser.add_argument("repo", metavar="REPO", help="owner/name")
    parser.add_argument("--private", action="store_true", help="only to a private repository")
    parser.add_argument("--dry-run", action="store_true", help="check and list, but send nothing")
    parser.add_argument("--format", choices=("table", "json"), default="table")


def run(args: Namespace) -> int:
    given = keywords(args)
    if args.command == "push":
        from nevkit.hf.push import push

        outcome = push(**given)
    else:
        function = getattr(api, args.command)
        outcome = function(given.pop("benchmark"), *given.pop("runs", ()), **given)
    if args.format in ("markdown", "csv"):
        print(getattr(outcome, f"to_{args.format}")(), end="")
    else:
        (print_json if args.format == "json" else print)(outcome)
    return 0
