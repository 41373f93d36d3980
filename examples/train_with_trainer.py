"""Train a small model, and set it beside `lexical` on the test split. See docs/training.md.

    python examples/train_with_trainer.py --out model [--records DIR | --demo]

Without --records it learns from nev-bench's `calibration` split, of which it holds out some sites.
"""

import argparse

import nev_bench

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("--out", required=True, help="the model's folder")
parser.add_argument("--records", help="your own splits, as `generate` writes them")
parser.add_argument("--demo", action="store_true", help="use the made-up demo data")
parser.add_argument("--model", help="the encoder to start from")
parser.add_argument("--max-steps", type=int)
parser.add_argument("--learning-rate", type=float)
args = parser.parse_args()

data = {"records": args.records, "data_dir": nev_bench.DEMO if args.demo else None}
recipe = {"base": args.model, "max_steps": args.max_steps, "learning_rate": args.learning_rate}
print(nev_bench.train(args.out, **recipe, **data), end="\n\n")

test = nev_bench.load(split="test", **data)
trained, lexical = (nev_bench.predict(test, engine) for engine in (f"hf:{args.out}", "lexical"))
print(nev_bench.compare(trained, lexical))
