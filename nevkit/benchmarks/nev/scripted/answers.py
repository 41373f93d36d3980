"""A script's moves as the answers to a request, or as its labels."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from nevkit.benchmarks.nev.miniwob import facts
from nevkit.benchmarks.nev.scripted import flows
from nevkit.benchmarks.nev.scripted.miniwob import SCRIPTS
from nevkit.benchmarks.nev.scripted.screen import Moves, Screen
from nevkit.browser.decisions import NEXT
from nevkit.core.benchmark import Baseline
from nevkit.core.errors import BenchError
from nevkit.core.row import Request
from nevkit.pages.wording import BLOCKED
from nevkit.systemone.protocol import build_answer, options_of
from nevkit.systemone.targets import target_name


def answer_by_script(request: Request) -> dict[str, Any]:
    """It keeps nothing between requests, and reads the task's name from the page's address."""
    questions = request["questions"]
    right = _right_options(request, "")
    if f"{NEXT}operation" in questions:
        right |= _right_options(request, NEXT)
    answers = {}
    for name, question in questions.items():
        options = options_of(question)
        chosen = next((its for its in right.get(name, ()) if its in options), options[0])
        answers[name] = build_answer(question, [float(option == chosen) for option in options])
    return answers


def labelled_questions(request: Request) -> dict[str, Any]:
    """Those that have a right answer, with all that are right."""
    labelled = {}
    for name, right in _right_options(request, "").items():
        accepted = {"accept": right} if right[1:] else {}
        labelled[name] = {**request["questions"][name], "label": right[0], **accepted}
    return labelled


def _right_options(request: Request, prefix: str) -> dict[str, list[str]]:
    """By question. The first options of all make one move."""
    questions = request["questions"]
    try:
        screen = Screen(request, questions[f"{prefix}operation"]["instructions"]["step"])
        is_done, moves = _play(screen, request["state"]["page"]["url"])
    except (LookupError, TypeError, ValueError, AttributeError):
        raise BenchError(
            "`scripted` has scripts only for MiniWoB++'s tasks and the flows that ship with "
            "nev-bench, as they are worded there. Choose another engine."
        ) from None
    right: dict[str, dict[str, None]] = {"operation": {} if moves else {BLOCKED: None}}
    for operation, number, text in moves:
        right["operation"][operation] = None
        right.setdefault(target_name(operation), {})[number] = None
        inputs: Mapping[str, str] = questions.get(f"{prefix}value_{number}", {}).get("criteria", {})
        for name in (name for name in inputs if inputs[name] == text):
            right.setdefault(f"value_{number}", {})[name] = None
    if is_done is not None:
        right["done"] = {str(is_done).lower(): None}
    return {prefix + name: list(options) for name, options in right.items()}


def _play(screen: Screen, url: str) -> tuple[bool | None, Moves]:
    address = urlsplit(url)
    if address.hostname != facts.HOST:
        return flows.play(screen)
    task = address.path.rpartition("/")[2].removesuffix(".html")
    return None, (SCRIPTS.get(task) or SCRIPTS[facts.families()[task].name])(screen)


SCRIPTED = Baseline(answer_by_script)
