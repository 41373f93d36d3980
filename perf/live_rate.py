"""The same MiniWoB++ episodes with the same actions, one at a time: ours, BrowserGym's and bare.

BrowserGym pins an old Playwright, so it needs an environment of its own. Name its Python in
BROWSERGYM_PYTHON, after `pip install browsergym-miniwob==0.14.3` there.
"""

import json
import os
import subprocess
import sys
import time
from importlib import metadata
from pathlib import Path
from unittest.mock import patch

import numpy as np

import nev_bench
from nevkit.benchmarks.nev.miniwob import facts
from nevkit.browser import loop
from perf.timing import report
from tools.fixtures.sites import site

GYM_SEED = 0
SEED = int(np.random.RandomState(GYM_SEED).randint(0, 1_000_000))
"""The page's seed that BrowserGym derives from its own."""
ROUNDS = 2
_METHODS = {"CLICK": "click", "FILL": "fill", "SELECT": "select_option"}
_SELECTOR = """function selector(element) {
  const isMadeLate = element.id.startsWith("ui-id") && element.parentElement !== document.body;
  if (element.id && !isMadeLate) return `[id="${element.id}"]`;
  const { localName: tag, parentElement: parent } = element;
  // BrowserGym removes some of the body's children.
  if (parent === document.body) return `body > .${element.classList[0]}`;
  const alike = [...parent.children].filter((other) => other.localName === tag);
  return `${selector(parent)} > ${tag}:nth-of-type(${alike.indexOf(element) + 1})`;
}"""


def recorded(ds):
    """Each episode's actions, with a selector for each element."""
    actions, act = [], loop.act

    async def noting(tab, page, element, text, secrets):
        selector = await (await element.handle()).evaluate(_SELECTOR)
        typed = [] if element.operation == "CLICK" else [text]
        actions[-1].append([_METHODS[element.operation], selector, *typed])
        return await act(tab, page, element, text, secrets)

    with patch.object(loop, "act", noting):
        for position, task in enumerate(ds["task"]):
            actions.append([])
            nev_bench.predict(ds.select([position]), "scripted")
            yield {"task": task, "seed": SEED, "gym_seed": GYM_SEED, "actions": actions[-1]}


def ours(ds):
    start = time.perf_counter()
    run = nev_bench.predict(ds, "scripted", concurrency=1)
    seconds = time.perf_counter() - start
    assert nev_bench.score(run)["task_success"] == 1
    return seconds


def replayed(python, how, given):
    command = [python, Path(__file__).with_name("live_replay.py"), how]
    return float(subprocess.check_output(command, input=json.dumps(given), text=True))


def main() -> int:
    if not (gym := os.environ.get("BROWSERGYM_PYTHON")):
        sys.exit(__doc__)
    # The first task of each family. On social-media a plain click misses its icon.
    firsts = {family.name: task for task, family in reversed(facts.families().items())}
    tasks = [task for family, task in firsts.items() if family != "social-media"]
    ds = nev_bench.load("miniwob", "test", seeds=SEED, ids=[f"{task}/{SEED}" for task in tasks])
    episodes = list(recorded(ds))
    with site({}, metadata.distribution("miniwob").locate_file("miniwob/html")) as served:
        given = {"origin": served.origin, "episodes": episodes}
        rounds = [
            (ours(ds), replayed(gym, "browsergym", given), replayed(sys.executable, "bare", given))
            for _ in range(ROUNDS)
        ]
    own, theirs, floor = map(min, zip(*rounds, strict=True))
    print(f"{len(episodes)} episodes, {sum(len(its['actions']) for its in episodes)} actions")
    print(f"nev-bench {own:.1f} s, BrowserGym {theirs:.1f} s, bare Playwright {floor:.1f} s")
    print(f"times as long as bare Playwright: {own / floor:.2f}")
    return 0 if report("times as fast as BrowserGym", theirs / own, at_least=5) else 1


if __name__ == "__main__":
    sys.exit(main())
