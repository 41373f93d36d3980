"""The entry point: picks the command, and turns errors and warnings into messages."""

import argparse
import importlib
import io
import os
import sys
import warnings
from collections.abc import Sequence

from nevkit import __version__
from nevkit.core.errors import AllRefusedError, BenchError, BenchWarning, say

COMMANDS = {
    "demo": "try all three benchmarks end to end, offline, on made-up data",
    "score": "score predictions files, or upstream's own submission or report",
    "run": "ask a model, save its answers as they come, and score them",
    "serve": "make any engine a System One endpoint",
    "compare": "say whether one run is better than another",
    "calibrate": "fit a temperature, and find the confidence at which a model may act alone",
    "probe": "ask again with one thing changed, to find out what a model really reads",
    "audit": "check the benchmark itself for flaws",
    "leaderboard": "set runs beside the published results",
    "report": "write one self-contained HTML page of scores and mistakes",
    "crawl": "walk your own sites, and record their pages, actions and effects",
    "generate": "make labelled steps from crawls or saved pages, split by site",
    "export": "write labelled training records",
    "train": "train a small model on labelled steps, and calibrate it",
    "submit": "write an entry for upstream's leaderboard (web4 has one)",
    "build": "write a dataset folder that is ready for the Hub",
    "push": "upload a built dataset or a metric to the Hub",
}
_WITH_A_MODULE = ("demo", "score", "run", "serve", "compare", "probe", "crawl", "generate", "train")


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    args = _parser(argv[0] if argv else None).parse_args(argv)
    with warnings.catch_warnings():
        _show_warnings_plainly()
        try:
            status: int = args.run(args)
            sys.stdout.flush()
        except BenchError as error:
            say(f"error: {error}")
            return 1 if isinstance(error, AllRefusedError) else 2
        except KeyboardInterrupt:
            say("interrupted")
            return 130
        except BrokenPipeError:
            # The reader has gone, as with `| head`. Python would complain again when it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 141
    return status


def _parser(given: str | None) -> argparse.ArgumentParser:
    """Only the given command is imported, so that none pays for another's libraries."""
    parser = argparse.ArgumentParser(
        prog="nev-bench",
        description="Official scores, with intervals, on nev-bench, web4-bench and WCI.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"nev-bench {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if name == given:
            is_own = name in _WITH_A_MODULE
            module = importlib.import_module(f"nevkit.cli.{name if is_own else 'functions'}")
            getattr(module, "add_arguments" if is_own else name)(command)
            command.set_defaults(command=name, run=module.run, format="table")
    return parser


def _show_warnings_plainly() -> None:
    original, seen = warnings.showwarning, set()

    def show(
        message: Warning | str, category: type[Warning], *rest: object, **more: object
    ) -> None:
        if not issubclass(category, BenchWarning):
            original(message, category, *rest, **more)  # type: ignore[arg-type]
        elif str(message) not in seen:
            seen.add(str(message))
            say(f"warning: {message}")

    warnings.showwarning = show
    warnings.simplefilter("always", BenchWarning)
