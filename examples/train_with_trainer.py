"""Fine-tune a cross-encoder with `transformers.Trainer`, and keep the best checkpoint by score.

    python examples/train_with_trainer.py --demo --out runs/demo

It trains on nev-bench's `calibration` split and validates on sites held out of that split, so the
test split plays no part. It needs torch, transformers and accelerate.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path

import evaluate
import torch
from transformers import (
    AutoModelForSequenceClassification,
    AutoTokenizer,
    Trainer,
    TrainingArguments,
    set_seed,
)

import nev_bench

CHOOSE_BY = "steps_fully_right"


def questions_of(records):
    """One example for each labelled question, with a text for each of its options."""
    examples = []
    for record in records:
        for name, question in record["questions"].items():
            options = question.get("criteria") or {}
            accept = question.get("accept", [question["label"]])
            if question["type"] == "noul":
                options = {False: "no", True: "yes"}
            elif question["type"] == "score":
                options = dict(enumerate(options))
            page = json.dumps(record["state"].get("page"))
            examples.append(
                {
                    "number": len(examples),
                    "id": record["_meta"]["id"],
                    "name": name,
                    "asked": f"{json.dumps(question.get('instructions'))} {page}",
                    "options": [json.dumps(text or key) for key, text in options.items()],
                    "accepted": [key in accept for key in options],
                }
            )
    return examples


def collator(tokenizer):
    def collate(examples):
        asked = [example["asked"] for example in examples for _ in example["options"]]
        options = [option for example in examples for option in example["options"]]
        accepted = [torch.tensor(example["accepted"]) for example in examples]
        sizes = torch.tensor([len(example["options"]) for example in examples])
        pairs = tokenizer(
            asked, options, padding=True, truncation=True, max_length=128, return_tensors="pt"
        )
        return {
            "pairs": dict(pairs),
            "offered": torch.arange(sizes.max()) < sizes[:, None],
            "accepted": torch.nn.utils.rnn.pad_sequence(accepted, batch_first=True),
            "number": torch.tensor([example["number"] for example in examples]),
        }

    return collate


class OptionScorer(torch.nn.Module):
    """Gives each option of a question a logit."""

    def __init__(self, encoder):
        super().__init__()
        self.encoder = encoder

    def forward(self, pairs, offered, accepted, number):
        scores = self.encoder(**pairs).logits[:, 0]
        logits = scores.new_full(offered.shape, -1e4).masked_scatter(offered, scores)
        right = logits.log_softmax(-1).masked_fill(~accepted, -1e4).logsumexp(-1)
        return {"loss": -right.mean(), "logits": logits}


def scorer(rows, examples):
    """`compute_metrics`: the benchmark's own figures for the live model's logits."""
    metric = evaluate.load("nev-bench")

    def compute_metrics(outcome):
        logits = defaultdict(dict)
        # Each example carries its number, so the order of gathering does not matter.
        for number, padded in zip(outcome.label_ids, outcome.predictions, strict=True):
            example = examples[number]
            logits[example["id"]][example["name"]] = padded[: len(example["options"])]
        predictions = [nev_bench.answers(row["request"], logits=logits[row["id"]]) for row in rows]
        return metric.compute(predictions=predictions, references=rows["reference"], flat=True)

    return compute_metrics


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--out", type=Path, required=True, help="a folder for the checkpoints")
    parser.add_argument("--model", default="cross-encoder/ms-marco-MiniLM-L6-v2")
    parser.add_argument("--demo", action="store_true", help="use the made-up demo data")
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--learning-rate", type=float, default=3e-5)
    args = parser.parse_args()
    data_dir = nev_bench.DEMO if args.demo else None
    set_seed(0)

    rows = nev_bench.load(split="calibration", data_dir=data_dir)
    # A record need not name its site.
    sites = [row["website"] or row["id"] for row in rows]
    held_out = set(sorted(set(sites))[::5])
    validation = rows.select([n for n, site in enumerate(sites) if site in held_out])
    nev_bench.export(args.out / "records.jsonl", data_dir=data_dir)
    with open(args.out / "records.jsonl") as lines:
        records = [json.loads(line) for line in lines]
    kept_back = set(validation["id"])
    to_train = questions_of(r for r in records if r["_meta"]["id"] not in kept_back)
    to_validate = questions_of(r for r in records if r["_meta"]["id"] in kept_back)

    tokenizer = AutoTokenizer.from_pretrained(args.model)
    encoder = AutoModelForSequenceClassification.from_pretrained(args.model, num_labels=1)
    trainer = Trainer(
        model=OptionScorer(encoder),
        args=TrainingArguments(
            output_dir=str(args.out),
            num_train_epochs=args.epochs,
            learning_rate=args.learning_rate,
            per_device_train_batch_size=4,
            per_device_eval_batch_size=4,
            eval_strategy="epoch",
            save_strategy="epoch",
            save_total_limit=2,
            load_best_model_at_end=True,
            metric_for_best_model=CHOOSE_BY,
            greater_is_better=True,
            label_names=["number"],
            remove_unused_columns=False,
            dataloader_pin_memory=False,
            report_to="none",
        ),
        train_dataset=to_train,
        eval_dataset=to_validate,
        data_collator=collator(tokenizer),
        compute_metrics=scorer(validation, to_validate),
    )
    trainer.train()
    trainer.save_state()
    trainer.save_metrics("best", trainer.evaluate(metric_key_prefix="best"), combined=False)
    encoder.save_pretrained(args.out / "best")
    tokenizer.save_pretrained(args.out / "best")
    print(
        f"Kept {trainer.state.best_model_checkpoint} as {args.out / 'best'}: {CHOOSE_BY} "
        f"{trainer.state.best_metric:.3f} on {len(validation)} {'demo ' * args.demo}rows."
    )


if __name__ == "__main__":
    main()
