"""Write this version's sample of each stored format, from the demo data.

Run it before a release. The tests open the samples of every version, so those of a released
version are never written again. With the argument `traces` or `crawl` it writes the samples of that
format, which needs a browser. With `generated` it writes what the rule makes of the crawl's sample,
with `probe` a probe's file, and with `model` that of a trained model, which needs torch.
"""

import json
import shutil
import sys
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import nev_bench
import wci_bench
import web4_bench
from nevkit.analysis.probe import saved
from nevkit.browser.crawl.visits import CRAWL_FORMAT
from nevkit.browser.trace import TRACE_FORMAT
from nevkit.core.registry import benchmark
from nevkit.inference.engines.base import EngineOptions
from nevkit.inference.engines.choose import choose_engine
from nevkit.inference.engines.encoder.marked import read_with_marks
from nevkit.systemone.texts import State
from nevkit.training.generate.rule import RULE
from tools.fixtures.saved_sites import saved_sites
from tools.fixtures.sites import site
from tools.fixtures.tiny_encoders import tiny_encoder

ROOT = Path(__file__).resolve().parents[1]
SAMPLES = ROOT / "tests" / "formats" / "samples"
CRAWL = SAMPLES / f"crawl-{CRAWL_FORMAT}.jsonl"
ROWS = 3
# One for each shape of reference.
RUNS = (
    (nev_bench, "heldout", "test"),
    (nev_bench, "mind2web-explicit", "test_website"),
    (web4_bench, "v1", "test"),
    (wci_bench, "wci-grounding", "test"),
    (wci_bench, "raw-html", "test"),
    (wci_bench, "systemone", "test"),
)
EPISODES = {
    "miniwob": ["click-test/0", "focus-text-2/0"],
    "flows": ["dismiss-the-notice/1", "renew-what-is-wanted/1", "sign-in/1"],
}


def write_run(folder: Path, module, config: str, split: str, ids=None) -> None:
    folder.mkdir(parents=True)
    ds = module.load(config, split, sample=ROWS, ids=ids, data_dir=module.DEMO)
    (folder / "references.jsonl").write_bytes("".join(f"{r}\n" for r in ds["reference"]).encode())
    run = module.predict(ds, "lexical", out=folder / "predictions.jsonl")
    write_score(folder / "score.json", module.score(run, flat=True))


def write_built(folder: Path) -> None:
    records = folder / "export.jsonl"
    data = {"split": "calibration", "sample": ROWS, "data_dir": nev_bench.DEMO}
    nev_bench.export(records, teacher=nev_bench.predict(nev_bench.load(**data), "random"), **data)
    nev_bench.build(folder / "built", records=records)
    run = nev_bench.predict(nev_bench.load(split="test", records=records), "first")
    write_score(folder / "first.score.json", nev_bench.score(run, flat=True))


def write_score(path: Path, figures) -> None:
    """Without the breakdowns, which say nothing more about a format."""
    kept = {name: value for name, value in figures.items() if "/" not in name}
    path.write_bytes(json.dumps(kept, indent=2).encode() + b"\n")


def main(samples: Path) -> None:
    if (samples / nev_bench.__version__).exists():
        sys.exit("This version has its samples. Raise the version, and keep the old ones.")
    with TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        draft = Path(scratch, "draft")
        draft.mkdir()
        for module, config, split in RUNS:
            write_run(draft / f"{module.__name__}.{config}", module, config, split)
        write_built(draft)
        shutil.copytree(draft, samples / nev_bench.__version__)


def write_traces() -> None:
    for config, ids in EPISODES.items():
        folder = SAMPLES / f"traces-{TRACE_FORMAT}" / f"nev_bench.{config}"
        write_run(folder, nev_bench, config, "test", ids)


def write_crawl() -> None:
    with site({}, ROOT / "nevkit/benchmarks/nev/flows/shipped/site") as library:
        nev_bench.crawl(library.origin, CRAWL, steps=12, delay=0)


def write_generated(folder: Path = SAMPLES / RULE) -> None:
    nev_bench.generate(CRAWL, folder, steps_per_page=2)
    run = nev_bench.predict(nev_bench.load(split="train", records=folder), "first")
    write_score(folder / "first.score.json", nev_bench.score(run, flat=True))


def write_probe() -> None:
    out = SAMPLES / f"probe-{saved.FORMAT}.jsonl"
    nev_bench.probe(engine="first", out=out, shuffles=1, sample=ROWS, data_dir=nev_bench.DEMO)


def with_weights(sample: Path, folder: Path) -> str:
    """The engine of a model's sample. No weights are stored, so they are drawn from a seed."""
    import numpy as np
    import torch
    from transformers import AutoConfig, AutoModelForSequenceClassification

    network = AutoModelForSequenceClassification.from_config(AutoConfig.from_pretrained(sample))
    draws = np.random.RandomState(0)
    for _, weights in sorted(network.named_parameters()):
        weights.data = torch.tensor(draws.normal(0, 0.5, weights.shape), dtype=torch.float32)
    network.save_pretrained(folder)
    return f"hf:{shutil.copytree(sample, folder, dirs_exist_ok=True)}"


def model_requests(sample: Path) -> list[dict]:
    return list(map(json.loads, (sample / "requests.jsonl").read_text("utf-8").splitlines()))


def probabilities_of(sample: Path, folder: Path) -> list[float]:
    engine = choose_engine(with_weights(sample, folder), benchmark("nev").task(), EngineOptions())
    engine.identify()
    answers = (a for its in model_requests(sample) for a in engine.answer(its).prediction.values())
    each = ([a["noul"]] if "noul" in a else a["probabilities"].values() for a in answers)
    return [round(p, 6) for its in each for p in its]


def texts_of(sample: Path) -> list[list[str]]:
    readings = (read_with_marks(State(r["state"]), r["questions"]) for r in model_requests(sample))
    return [[g.instruction, g.rest, *g.texts()] for reading in readings for g in reading.groups]


def write_model(sample: Path = SAMPLES / "model-1") -> None:
    """What a model's weights rely on: its config, and the texts and tokens of some requests."""
    with TemporaryDirectory() as temporary:
        base, steps, model, drawn = (Path(temporary, name) for name in "abcd")
        nev_bench.generate(saved_sites(Path(temporary, "pages"), 3, 8, rows=2), steps)
        nev_bench.train(model, records=steps, base=tiny_encoder(base), max_steps=4)
        sample.mkdir(exist_ok=True)
        for file in (model / "config.json", model / "training.json", base / "vocab.txt"):
            shutil.copy(file, sample)
        rows = nev_bench.load(records=steps)
        kinds = {row["kind"]: row["request"] for split in rows.values() for row in split}
        item = json.loads(web4_bench.load(split="test", data_dir=web4_bench.DEMO)[0]["request"])
        item["questions"] = dict(list(item["questions"].items())[:3])
        lines = [*kinds.values(), json.dumps(item)]
        (sample / "requests.jsonl").write_text("\n".join(lines) + "\n", "utf-8")
        expected = {"texts": texts_of(sample), "probabilities": probabilities_of(sample, drawn)}
        (sample / "expected.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    single = {"traces": write_traces, "crawl": write_crawl, "generated": write_generated}
    single |= {"model": write_model, "probe": write_probe}
    if sys.argv[1:] and sys.argv[1] in single:
        single[sys.argv[1]]()
    else:
        main(Path(sys.argv[1]) if sys.argv[1:] else SAMPLES)
