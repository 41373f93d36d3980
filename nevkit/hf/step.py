"""`nev_bench.step`: the user's own page as a System One request, or as a labelled record."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, cast

from nevkit.browser.snapshot import as_page_is, check_page, read_live_page
from nevkit.core.errors import BenchError, quoted, warn
from nevkit.pages import given
from nevkit.pages.step import Asking, Labels, Step, Target, step_on
from nevkit.pages.view import PageView
from nevkit.pages.wording import MAX_OPTIONS


def step(
    instruction: str,
    html: str | bytes | os.PathLike[str] | None = None,
    *,
    page: Any = None,
    elements: Iterable[Mapping[str, Any]] | None = None,
    inputs: Mapping[str, object] | Sequence[str] | None = None,
    secrets: str | Iterable[str] | None = None,
    recent_actions: Sequence[str] | None = None,
    condition: str | None = None,
    title: str | None = None,
    url: str | None = None,
    content: Sequence[str] | None = None,
    operation: str | None = None,
    target: Target | Sequence[Target] | None = None,
    value: str | None = None,
    done: bool | None = None,
    meta: Mapping[str, Any] | None = None,
) -> Step:
    """One browser step on your own page, as a System One request in nev-bench's wording.

    With any of the labels `operation`, `target`, `value` and `done`, it is a labelled record for
    `records=`, and asks only the labelled questions.

    Args:
        instruction: What the step should do.
        html: The page, as text, bytes or a `Path`.
        page: In place of `html`: a Playwright page, read as it is on the screen now. With
            Playwright's async API, as in a notebook, await the result.
        elements: In place of `html`: dicts with `role`, `name` and optionally `within`, `value`
            and `checked`.
        inputs: The values that may be typed or selected, by name or as a list.
        secrets: The names of the inputs that no model may see. They are offered by name, and
            masked wherever the page repeats them.
        recent_actions: What was done before, oldest first.
        condition: What `done` asks about. By default the instruction.
        title: The page's title, if not its own.
        url: The page's address, if not that of `page`.
        content: The page's lines of text, if not its own.
        operation: The right operation: `CLICK`, `FILL`, `SELECT` or `BLOCKED`.
        target: The right element: an index, a CSS selector, or a list of those that are right.
        value: The right input, by its name or its text.
        done: Whether the condition holds.
        meta: The record's `_meta`.

    Returns:
        A dict with `state` and `questions`. Its `element` maps an answer back to the page.

    Example:
        >>> import nev_bench
        >>> request = nev_bench.step("Pay", "<button>Cancel</button><button>Pay</button>")
        >>> list(request["questions"])
        ['done', 'operation', 'click_target']
    """
    if not isinstance(instruction, str) or not instruction.strip():
        raise BenchError("instruction: it is empty or not text. Say what the step should do.")
    if sum(its is not None for its in (html, page, elements)) != 1:
        raise BenchError("step() needs the page once: pass either html=, page= or elements=.")
    if not isinstance(meta, Mapping | None):
        raise BenchError(f"meta: {quoted(meta, 60)} is not a dict. Pass names and their values.")
    values, history = given.inputs_of(inputs), given.lines_of(recent_actions, "recent_actions")
    hidden = given.secrets_of(secrets, values)
    asking = Asking(instruction, str(condition or instruction), values, hidden, history)
    chosen = None if value is None else str(value)
    labels = Labels(operation, target, chosen, given.truth_of(done, "done"), meta or {})
    lines = None if content is None else given.lines_of(content, "content")

    def made(view: PageView) -> Step:
        view = replace(
            view,
            title=view.title if title is None else str(title or ""),
            url=view.url if url is None else str(url or ""),
            content=view.content if lines is None else lines,
        )
        return _checked(step_on(view, asking, labels))

    async def live() -> Step:
        return made(await read_live_page(page, hidden))

    if page is not None:
        check_page(page)
        return cast(Step, as_page_is(page, live()))
    if html is None:
        return made(PageView(given.elements_of(elements)))
    parsed = given.page_of(html)
    hidden.hide_in_tree(parsed.root)
    return made(PageView.of(parsed))


def _checked(made: Step) -> Step:
    for name, question in made["questions"].items():
        if len(question["criteria"]) > MAX_OPTIONS:
            warn(
                f"The question {name} has {len(question['criteria']):,} options, and System One "
                f"servers take at most {MAX_OPTIONS}. Pass a part of the page, or of its elements."
            )
    return made
