"""An encoder that answers System One requests."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from nevkit.core.errors import BenchError, quoted
from nevkit.inference.engines.answers import answers
from nevkit.inference.engines.base import Reply
from nevkit.inference.engines.encoder.marked import read_with_marks
from nevkit.inference.engines.encoder.reading import Group, Reading, read_plainly
from nevkit.inference.engines.encoder.scorers import Scorer, embedding_scorer, score_pairs
from nevkit.inference.engines.encoder.shared import can_share, score_shared
from nevkit.inference.engines.encoder.tokens import Encoded, Template, encode
from nevkit.inference.engines.local.weights import evaluating, weights_digest
from nevkit.systemone.protocol import options_of
from nevkit.systemone.texts import State, in_order

MODEL_FORMAT = 1
CONFIG_KEY = "nev_bench"
"""What `train` adds to a model's config.json: `format`, `layout` and `temperature`."""
_PLAIN_READING = 1
_LAYOUTS = {"shared": score_shared, "pairs": score_pairs}
_TIE = 1e-9


class Encoder:
    def __init__(self, network: Any, tokenizer: Any, pooling: str | None = None) -> None:
        """`pooling` is an embedding model's. A cross-encoder has none."""
        self.network, self.tokenizer, self.pooling = network, tokenizer, pooling
        self.name = str(network.config.name_or_path or type(network).__name__)
        self.template, self.trained = Template(tokenizer), trained_facts(network.config, self.name)
        layout = self.trained.get("layout", "pairs")
        self._scorer: Scorer = embedding_scorer(pooling) if pooling else _LAYOUTS[layout]

    def fingerprint(self) -> dict[str, Any]:
        facts = self.trained or {"prompt": _PLAIN_READING, "pooling": self.pooling}
        return {"weights": weights_digest(self.network), **facts}

    def read(self, request: Mapping[str, Any]) -> Reading:
        asked = {name: q for name, q in request["questions"].items() if len(options_of(q)) > 1}
        read = read_with_marks if self.trained else read_plainly
        return read(State(request.get("state")), asked)

    def encode(self, group: Group, texts: Sequence[str]) -> Encoded:
        return encode(self.tokenizer, group.instruction, group.rest, texts)

    def score(self, batch: Sequence[Encoded]) -> Any:
        return self._scorer(self.network, self.template, batch)

    def answer(self, request: Mapping[str, Any]) -> Reply:
        reading, questions = self.read(request), request["questions"]
        texts = [group.texts() for group in reading.groups]
        batch = [self.encode(*pair) for pair in zip(reading.groups, texts, strict=True)]
        with evaluating(self.network):
            scores = self.score(batch).tolist() if batch else []
        if not all(map(math.isfinite, scores)):
            return Reply(error="failed (the model gave NaN)")
        logits = {name: [0.0] for name, its in questions.items() if len(options_of(its)) == 1}
        waiting, temperature = iter(scores), self.trained.get("temperature", 1.0)
        for group, its_texts in zip(reading.groups, texts, strict=True):
            score = {text: next(waiting) / temperature for text in its_texts}
            for name, options in group.options.items():
                best = [max(map(score.__getitem__, its)) for its in options]
                logits[name] = _untied(best, options_of(questions[name]))
        return Reply(
            answers(request, logits=logits),
            input_tokens=sum(len(its.context) + sum(map(len, its.texts)) for its in batch),
            output_tokens=0,
            truncated=any(its.is_instruction_cut for its in batch),
            shortened=reading.shortened or any(its.shortened for its in batch),
        )


def trained_facts(config: Any, name: str) -> dict[str, Any]:
    """What `train` stored with the model, itself and not a copy. Empty for any other model."""
    match facts := getattr(config, CONFIG_KEY, None):
        case None:
            return {}
        case {"format": int(version)} if version > MODEL_FORMAT:
            raise BenchError(
                f"{quoted(name)} has the model format {version}, and this version reads "
                f"{MODEL_FORMAT}. Upgrade nev-bench."
            )
        case {
            "format": 1,
            "layout": "shared" | "pairs" as layout,
            "temperature": int(t) | float(t),
        }:
            if 0 < t < math.inf and (layout == "pairs" or can_share(config)):
                return facts  # type: ignore[no-any-return]
    raise BenchError(
        f"{quoted(name)}: `{CONFIG_KEY}` in config.json is {quoted(facts, 90)}, which `train` "
        "did not write. Restore that file."
    )


def _untied(logits: Sequence[float], options: Sequence[str]) -> list[float]:
    """Of options that read the same, the one with the lowest name wins, wherever it is listed."""
    rank = {option: n for n, option in enumerate(sorted(options, key=in_order))}
    return [logit - _TIE * rank[option] for logit, option in zip(logits, options, strict=True)]
