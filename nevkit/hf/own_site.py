"""`nev_bench.crawl` and `nev_bench.generate`: from the user's own site to labelled steps."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from nevkit.core.errors import BenchError, quoted, warn
from nevkit.core.options import Option
from nevkit.hf.public import PathLike, public
from nevkit.render.shown import ShownDict

_OUT = Option("out", Path, help="where to write")


@public
def crawl(
    sites: PathLike | Iterable[str],
    out: PathLike,
    *,
    steps: int = 50,
    seed: int = 0,
    delay: float = 1.0,
    storage_state: PathLike | Mapping[str, Any] | None = None,
    allow_hosts: str | Iterable[str] | None = None,
    allow_private: bool = False,
    allow_writes: bool = False,
    allow_risky: bool = False,
    ignore_robots: bool = False,
) -> ShownDict:
    """Walk sites in a browser, and record their pages, the actions and their effects.

    By default it obeys robots.txt, stays on each start URL's host, sends only GET and HEAD, and
    avoids controls that delete, pay or sign out. It never downloads a file or fills a password.

    Args:
        sites: A file with a start URL on each line, one URL, or a list of them.
        out: The JSON Lines file that each page is added to. The same call resumes it.
        steps: The actions on each site.
        seed: The seed of the walks. Another seed adds other walks to the file.
        delay: Seconds between actions, unless robots.txt asks for more.
        storage_state: Playwright's saved login state, as a file or a dict.
        allow_hosts: More hosts that it may reach, such as those of a site's scripts.
        allow_private: Let a public site use private addresses.
        allow_writes: Send POST and all other requests, and open WebSockets.
        allow_risky: Also use the controls that delete, pay or sign out.
        ignore_robots: Do not read robots.txt.

    Returns:
        A dict with the counts `pages`, `actions` and `failed`, the same and any `error` for each
        of the `sites`, and the requests that were `blocked`, by cause.

    Example:
        >>> import nev_bench
        >>> nev_bench.crawl("http://localhost:8000/", "crawl.jsonl", steps=20)  # doctest: +SKIP
    """
    given = dict(locals())
    from nevkit.browser.crawl import crawl as crawling
    from nevkit.browser.crawl.options import CrawlOptions
    from nevkit.browser.crawl.starts import starts_of

    options, path = CrawlOptions.of(given), _OUT.check(out)
    outcome = crawling.crawl(starts_of(sites), path, options)
    warn(*outcome.warnings)
    return outcome


@public
def generate(
    sources: PathLike | Iterable[PathLike],
    out: PathLike,
    *,
    seed: int = 0,
    pin: Mapping[str, str] | None = None,
    steps_per_page: int = 6,
) -> ShownDict:
    """Make labelled steps from crawls and saved pages, by a rule, and split them by site.

    Args:
        sources: Crawl files, and folders of saved HTML pages in which each subfolder is a site.
        out: The folder for `train.jsonl`, `calibration.jsonl` and `test.jsonl`. Pass it to any
            other function as `records`.
        seed: The seed of the splits and the steps. The same one gives the same bytes.
        pin: The split of a site, of those that match a pattern with `*`, or of a whole source.
        steps_per_page: The most steps on one page. A third as many conditions come with them.

    Returns:
        A dict with the `rule`, whether it is `split_by` site or page, and for each of the `splits`
        its `sites` and its counts of `records`, `steps` and `kinds`.

    Example:
        >>> import pathlib, nev_bench
        >>> for site in ("bakery", "library", "garage"):
        ...     (folder := pathlib.Path("pages", site)).mkdir(parents=True)
        ...     _ = (folder / "index.html").write_text(f"<a href=/>{site}</a> <a href=/a>Help</a>")
        >>> nev_bench.generate("pages", "steps", pin={"garage": "test"})["splits"]["test"]["sites"]
        ['garage']
    """
    from nevkit.training.generate import generate as generating
    from nevkit.training.generate.splits import pins_of

    options = {generating.SEED: seed, generating.STEPS_PER_PAGE: steps_per_page}
    numbers = [its.check(its.default if value is None else value) for its, value in options.items()]
    is_one = isinstance(sources, str | os.PathLike) or not isinstance(sources, Iterable)
    paths: list[Any] = [sources] if is_one else [*sources]  # type: ignore[misc]
    if not paths or not all(isinstance(path, str | os.PathLike) for path in paths):
        raise BenchError(f"sources is {quoted(sources)}. Give a path, or a list of paths.")
    given, folder = list(map(os.fspath, paths)), Path(_OUT.check(out))
    outcome = generating.generate(given, folder, pins_of(pin), *numbers)
    warn(*outcome.warnings)
    return outcome
