"""Train a small open model on web4-bench's dev split, and enter it. See docs/distil.md.

    python examples/distil_web4.py --out entry [--data DIR | --demo] [--dev-only]

A frozen sentence encoder says how alike the visitor, the source and each option are. A small head
turns that into answers. It learns from dev's labels and, where there is none, from the `rules`
engine. Everything is chosen on dev, leaving one site out; test is answered once, at the end.
"""

import argparse
import json
import re
import tempfile
import warnings
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer

import web4_bench

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
KINDS = ("A.relevance", "A.salience", "B.component", "C.region", "C.prominence")
MAX_OPTIONS = 5
STEPS = 200


@dataclass(frozen=True)
class Recipe:
    match_words: bool
    """Whether the head is also told if a source's audience names the visitor's own labels."""
    teacher_weight: float
    """How much a teacher's answer counts beside a label."""
    weight_decay: float


RECIPES = [Recipe(*values) for values in product((False, True), (0.1, 1.0), (1e-4, 1e-2))]


class Reader:
    """Turns a request into numbers that mean the same on any site."""

    def __init__(self):
        self.tokenizer = AutoTokenizer.from_pretrained(ENCODER)
        self.encoder = AutoModel.from_pretrained(ENCODER).eval()
        self.embed = cache(self._embed)
        self.alike = cache(self._alike)

    @torch.no_grad()
    def _embed(self, text):
        tokens = self.tokenizer(text, truncation=True, return_tensors="pt")
        mean = self.encoder(**tokens).last_hidden_state[0].mean(0)
        return torch.nn.functional.normalize(mean, dim=0)

    def _alike(self, a, b):
        return float(self.embed(a) @ self.embed(b)) if a and b else 0.0

    def features(self, request):
        """A tensor of questions by options by features. Absent options are all zero."""
        state = dict(request["state"])
        asks = state.pop("visitor_request", "")
        visitor = ", ".join(f"{bucket} is {label}" for bucket, label in state.items())
        questions = request["questions"]
        sources = {name: question["instructions"]["source"] for name, question in questions.items()}
        best = max(self.alike(asks, about(source)) for source in sources.values())
        rows = []
        for name, source in sources.items():
            audience, not_for = source.get("audience", ""), source.get("not_for", "")
            match = self.alike(asks, about(source))
            shared = [contradicts(audience, state), names_a_label(not_for, state)]
            shared += [bool(asks), match, best - match, self.alike(asks, not_for), bool(audience)]
            shared += [self.alike(visitor, text) for text in (about(source), audience, not_for)]
            options = []
            for position, option in enumerate(option_texts(questions[name])):
                slot = [0.0] * (len(KINDS) * MAX_OPTIONS)
                slot[KINDS.index(name.partition(":")[0]) * MAX_OPTIONS + position] = 1.0
                own = [self.alike(option, text) for text in (about(source), visitor, asks)]
                options.append([*shared, *own, *slot, 1.0])
            rows.append(options + [[0.0] * len(options[0])] * (MAX_OPTIONS - len(options)))
        return torch.tensor(rows)


def about(source):
    return ", ".join([source["what"], *source.get("tags", ())])


def option_texts(question):
    criteria = question.get("criteria", ["", ""])
    return list(criteria.values() if isinstance(criteria, dict) else criteria)


def named_buckets(text, state):
    """For each bucket that the text names, whether it also names the visitor's label."""
    words = set(re.findall(r"[\w-]+", text))
    return [label in words for bucket, label in state.items() if bucket in words]


def contradicts(text, state):
    return not all(named_buckets(text, state))


def names_a_label(text, state):
    return any(named_buckets(text, state))


class Head(torch.nn.Module):
    """One logit for each option."""

    def __init__(self, width, recipe):
        super().__init__()
        self.first = 0 if recipe.match_words else 2
        self.layers = torch.nn.Sequential(
            torch.nn.Linear(width - self.first, 32), torch.nn.ReLU(), torch.nn.Linear(32, 1)
        )

    def forward(self, features):
        logits = self.layers(features[..., self.first :]).squeeze(-1)
        return logits.masked_fill(features[..., -1] == 0, -1e4)


@dataclass(frozen=True)
class Lessons:
    """One entry for each question."""

    features: torch.Tensor
    accepted: torch.Tensor
    by_teacher: torch.Tensor

    @classmethod
    def of(cls, records, reader):
        questions = [question for record in records for question in record["questions"].values()]
        return cls(
            torch.cat([reader.features(record) for record in records]),
            torch.tensor([accepted_options(question) for question in questions]),
            torch.tensor([question.get("labelled_by") == "teacher" for question in questions]),
        )


def accepted_options(question):
    criteria = question.get("criteria", (False, True))
    options = list(range(len(criteria)) if question["type"] == "score" else criteria)
    accept = question.get("accept", [question["label"]])
    return [option in accept for option in options] + [False] * (MAX_OPTIONS - len(options))


def train(lessons, recipe):
    torch.manual_seed(0)
    head = Head(lessons.features.shape[-1], recipe)
    optimiser = torch.optim.Adam(head.parameters(), lr=0.03, weight_decay=recipe.weight_decay)
    weights = torch.where(lessons.by_teacher, recipe.teacher_weight, 1.0)
    for _ in range(STEPS):
        log_p = head(lessons.features).log_softmax(-1)
        # Any accepted option is right, so their probabilities count together.
        losses = -log_p.masked_fill(~lessons.accepted, -1e4).logsumexp(-1)
        optimiser.zero_grad()
        ((losses * weights).sum() / weights.sum()).backward()
        optimiser.step()
    return head


def engine_of(head, reader):
    """A function from a request to its answers: all that `predict` needs."""

    @torch.no_grad()
    def engine(request):
        sizes = [len(option_texts(question)) for question in request["questions"].values()]
        logits = head(reader.features(request))
        return web4_bench.answers(
            request, logits=[row[:size] for row, size in zip(logits, sizes, strict=True)]
        )

    return engine


def training_records(dev, data):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "train.jsonl")
        web4_bench.export(path, teacher=web4_bench.predict(dev, "rules"), **data)
        return [json.loads(line) for line in path.read_bytes().splitlines()]


def choose(dev, records, reader):
    """The best recipe on unseen sites, and its answers to each site from the other sites alone."""
    folds = [
        (
            dev.select([row for row, its_site in enumerate(dev["site"]) if its_site == site]),
            Lessons.of([record for record in records if record["_meta"]["site"] != site], reader),
        )
        for site in dict.fromkeys(dev["site"])
    ]
    tried = []
    for recipe in RECIPES:
        unseen = {}
        for rows, lessons in folds:
            answered = web4_bench.predict(rows, engine_of(train(lessons, recipe), reader))
            unseen |= dict(zip(answered["id"], answered["prediction"], strict=True))
        # Not decision accuracy: the rules lift that for an engine that knows nothing.
        accuracy = quiet_score(unseen, dev)["raw_accuracy"]
        print(f"{recipe}: raw accuracy {accuracy:.1%} on the dev site left out")
        tried.append((accuracy, recipe, unseen))
    return max(tried, key=lambda attempt: attempt[0])[1:]


def quiet_score(predictions, ds=None):
    with warnings.catch_warnings(action="ignore", category=web4_bench.BenchWarning):
        return web4_bench.score(predictions, ds)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--out", default="entry", help="the folder for the entry")
    parser.add_argument("--data", help="web4-bench's data; by default it is downloaded")
    parser.add_argument("--demo", action="store_true", help="use the made-up demo data")
    parser.add_argument("--dev-only", action="store_true", help="stop before test is answered")
    args = parser.parse_args()
    data = {"data_dir": web4_bench.DEMO if args.demo else args.data}

    # The head is tiny, and its training should not depend on the number of cores.
    torch.set_num_threads(1)
    ds = web4_bench.load(**data)
    reader = Reader()
    records = training_records(ds["dev"], data)
    recipe, unseen = choose(ds["dev"], records, reader)
    print(f"\nChosen: {recipe}\n")
    if args.dev_only:
        return

    head = train(Lessons.of(records, reader), recipe)
    predicted = web4_bench.predict(ds, engine_of(head, reader))
    # The head has seen dev, so the temperature is fitted on the answers for sites left out.
    calibration = web4_bench.calibrate(predicted, fit=unseen, **data)
    print(calibration, web4_bench.score(calibration.predictions, ds), sep="\n\n", end="\n\n")

    n_weights = sum(p.numel() for module in (reader.encoder, head) for p in module.parameters())
    entry = web4_bench.submit(
        calibration.predictions,
        ds,
        out=args.out,
        name="minilm-head",
        open_weights=True,
        weights_gb=round(n_weights * 4 / 1e9, 3),
        offline=True,
        training_data=f"web4-bench dev: its labels and the rules engine's answers; {ENCODER}",
    )
    print(entry)


if __name__ == "__main__":
    main()
