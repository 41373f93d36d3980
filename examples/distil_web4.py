"""Train a small open model on web4-bench's dev split, and enter it. See docs/web4.md.

    python examples/distil_web4.py --out entry [--data DIR | --demo] [--dev-only]

It learns from dev's labels and, where there is none, from the `rules` engine. `train` leaves one of
dev's sites out, to pick the checkpoint and fit the temperature. Test is answered once, at the end.
"""

import argparse
import sys
from pathlib import Path

import web4_bench

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("--out", type=Path, default="entry", help="for the model and the entry")
parser.add_argument("--data", help="web4-bench's data; by default it is downloaded")
parser.add_argument("--demo", action="store_true", help="use the made-up demo data")
parser.add_argument("--dev-only", action="store_true", help="stop before test is answered")
parser.add_argument("--model", help="the encoder to start from")
parser.add_argument("--max-steps", type=int, default=400)
args = parser.parse_args()

data = {"data_dir": web4_bench.DEMO if args.demo else args.data}
ds, folder = web4_bench.load(**data), args.out / "model"
teacher = web4_bench.predict(ds["dev"], "rules")
recipe = {"base": args.model, "max_steps": args.max_steps}
trained = web4_bench.train(folder, teacher=teacher, **recipe, **data)
print(trained, end="\n\n")
if args.dev_only:
    sys.exit()

predicted = web4_bench.predict(ds, f"hf:{folder}")
print(web4_bench.score(predicted), end="\n\n")
entry = web4_bench.submit(
    predicted,
    out=args.out,
    name="small-encoder",
    open_weights=True,
    weights_gb=round((folder / "model.safetensors").stat().st_size / 1e9, 3),
    offline=True,
    training_data=f"web4-bench dev: its labels and the rules' answers; {trained['base']['name']}",
)
print(entry)
