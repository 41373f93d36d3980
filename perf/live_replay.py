"""Replays recorded MiniWoB++ episodes, and prints the seconds that they took.

`python live_replay.py browsergym|bare` reads them from its input. It runs in BrowserGym's own
environment too, so it imports nothing of this project.
"""

import json
import os
import shutil
import sys
import time

from playwright.sync_api import BrowserType, sync_playwright

_ARGUMENTS = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
_START = """(seed) => {
  core.EPISODE_MAX_TIME = 1e6; Math.seedrandom(seed); core.startEpisodeReal();
}"""


def bare(origin, episodes):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=_ARGUMENTS
        )
        page = browser.new_page()
        for episode in episodes:
            page.goto(f"{origin}/miniwob/{episode['task']}.html")
            page.evaluate(_START, episode["seed"])
            for method, selector, *text in episode["actions"]:
                getattr(page, method)(selector, *text)
            yield page.evaluate("WOB_RAW_REWARD_GLOBAL")


def browsergym(origin, episodes):
    for episode in episodes:
        environment = gymnasium.make(f"browsergym/miniwob.{episode['task']}")
        environment.reset(seed=episode["gym_seed"])
        for method, selector, *text in episode["actions"]:
            bid = environment.unwrapped.page.get_attribute(selector, "bid")
            _, reward, *_ = environment.step(f"{method}({', '.join(map(repr, [bid, *text]))})")
        environment.close()
        yield reward


def _use_this_chromium():
    """BrowserGym's chat window starts a second browser, which takes no settings."""
    launch = BrowserType.launch

    def with_ours(self, args=(), **keywords):
        keywords |= {"executable_path": shutil.which("chromium"), "headless": False}
        return launch(self, args=[*args, *_ARGUMENTS, "--headless=new"], **keywords)

    BrowserType.launch = with_ours


if __name__ == "__main__":
    given = json.load(sys.stdin)
    if sys.argv[1] == "browsergym":
        os.environ["MINIWOB_URL"] = f"{given['origin']}/miniwob/"
        import browsergym.miniwob as _registers  # noqa: F401
        import gymnasium

        _use_this_chromium()
    start = time.perf_counter()
    replay = {"bare": bare, "browsergym": browsergym}[sys.argv[1]]
    rewards = list(replay(given["origin"], given["episodes"]))
    print(time.perf_counter() - start)
    print(f"{sys.argv[1]} won {rewards.count(1)} of {len(rewards)}", file=sys.stderr)
