"""Playing a page of the `miniwob` package."""

import runpy
from collections.abc import Mapping
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from nevkit.benchmarks.nev.miniwob import facts
from nevkit.browser.chromium import INSTALL
from nevkit.browser.episode import Assignment, Episode, Goal
from nevkit.browser.site import Site
from nevkit.browser.tab import Tab
from nevkit.core.errors import BenchError

MAX_ACTIONS = 20
# The panels are hidden and not removed, because the page writes to them. The instruction keeps
# its place, so that nothing moves. Without the click tracker, a click alone changes nothing.
_START = """(seed) => {
  core.EPISODE_MAX_TIME = 2 ** 31 - 1;
  Math.seedrandom(seed);
  core.setDataMode("train");
  core.startEpisodeReal();
  core.clearTimer();
  document.body.removeEventListener("click", core.canvasDrawClick);
  document.head.appendChild(document.createElement("style")).textContent = `
    #query { visibility: hidden !important }
    #reward-display, #sync-task-cover, #click-canvas { display: none !important }`;
  return core.getUtterance();
}"""
# A page that has been loaded anew has lost its episode.
_REWARD = "() => !window.core?.ept0 ? -1 : WOB_DONE_GLOBAL ? WOB_RAW_REWARD_GLOBAL : null"


class MiniwobEpisode(Episode):
    max_actions = MAX_ACTIONS

    def __init__(self, id: str, task: str, seed: int) -> None:
        self.id, self.task, self.seed = id, task, seed
        self.site = Site(facts.HOST, _package() / "html", stores_nothing=True)

    async def start(self, tab: Tab) -> Assignment:
        await tab.go(f"http://{facts.HOST}/miniwob/{self.task}.html")
        said = await tab.evaluate(_START, self.seed)
        if isinstance(said, dict):
            return Assignment([Goal(said["utterance"])], said["fields"])
        return Assignment([Goal(said)], _as_typed(self.task, dict(_extractors()[self.task](said))))

    async def reward(self, tab: Tab) -> float | None:
        reward = await tab.evaluate(_REWARD)
        return None if reward is None else float(reward)


def _as_typed(task: str, fields: Mapping[str, str]) -> Mapping[str, str]:
    """A date or time field takes only its own format."""
    if task == "enter-date":
        month, day, year = fields["target"].split("/")
        return {"target": f"{year}-{month}-{day}"}
    if task == "enter-time":
        hour, rest = fields["target"].split(":")
        return {"target": f"{int(hour) % 12 + 12 * rest.endswith('PM'):02}:{rest[:2]}"}
    return fields


@cache
def _package() -> Path:
    """Found without importing it, which would load gymnasium and selenium."""
    try:
        package = metadata.distribution("miniwob")
    except metadata.PackageNotFoundError:
        raise BenchError(f"MiniWoB++'s tasks are in the package `miniwob`. {INSTALL}") from None
    if package.version != facts.version():
        raise BenchError(
            f"The tasks are those of miniwob {facts.version()}, and {package.version} is "
            f"installed. Run: pip install miniwob=={facts.version()}"
        )
    return Path(str(package.locate_file("miniwob")))


@cache
def _extractors() -> Any:
    """The package's own way from an instruction to its values."""
    return runpy.run_path(str(_package() / "fields.py"))["FIELD_EXTRACTORS"]
