"""A model that `train` made against SmolLM2-135M, both through `hf:`, on steps of 120 options.

The model is trained for one step: its speed does not depend on what it has learnt.
"""

import sys
import tempfile
import warnings
from functools import partial

import nev_bench
from nevkit.core import registry
from nevkit.inference.engines.base import EngineOptions
from nevkit.inference.engines.choose import choose_engine
from perf.timing import best_times, report
from tools.fixtures.saved_sites import page

CAUSAL = "HuggingFaceTB/SmolLM2-135M-Instruct"
OPTIONS = 120


def step(seed: int) -> dict[str, object]:
    """Half of its options are twins with a context, which the instruction speaks of."""
    html = page(seed, rows=(OPTIONS - 6) // 2).partition("<form>")[0] + "<button>Save</button>"
    name = nev_bench.step("Look.", html).element("20").name
    asked = nev_bench.step(f'Press the "Reserve" button for "{name}".', html, target="21")
    assert len(asked["questions"]["click_target"]["criteria"]) == OPTIONS
    return asked


def main() -> int:
    warnings.simplefilter("ignore")
    requests, task = [step(seed) for seed in range(2)], registry.benchmark("nev").task()
    with tempfile.TemporaryDirectory() as folder:
        nev_bench.train(folder, data_dir=nev_bench.DEMO, max_steps=1)
        engines = [choose_engine(f"hf:{its}", task, EngineOptions()) for its in (folder, CAUSAL)]
        for engine in engines:
            engine.identify()

    def answer(engine: object) -> None:
        for request in requests:
            reply = engine.answer(request)
            assert reply.prediction, reply.error

    small, causal = best_times(*(partial(answer, engine) for engine in engines), rounds=2)
    print(f"A step: {small / len(requests):.3f} s against {causal / len(requests):.1f} s")
    return not report("times as fast", causal / small, at_least=40)


if __name__ == "__main__":
    sys.exit(main())
