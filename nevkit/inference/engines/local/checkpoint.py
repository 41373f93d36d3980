"""Telling a checkpoint's kind from its small files, and loading it as that."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nevkit.core.errors import BenchError, quoted
from nevkit.sources.cache import hub_cache
from nevkit.sources.jsonfiles import read_json

if TYPE_CHECKING:
    from nevkit.inference.engines.encoder.model import Encoder
    from nevkit.inference.engines.local.model import LocalModel

CAUSAL, CROSS_ENCODER, EMBEDDING = (
    "a causal language model",
    "a cross-encoder",
    "an embedding model",
)
_KINDS = f"{CAUSAL}, {CROSS_ENCODER} or {EMBEDDING}"
_OWN_HEAD = re.compile(r"(nev|kev)([-_]v?\d.*)?", re.IGNORECASE)
_POOLINGS = {"mean_tokens": "mean", "cls_token": "cls", "lasttoken": "lasttoken"}


def check_installed(job: str, *packages: str) -> None:
    if not all(map(find_spec, packages)):
        names = f"{', '.join(packages[:-1])} and {packages[-1]}"
        raise BenchError(f"{job} needs {names}: pip install {' '.join(packages)}.")


def load(name: str) -> "LocalModel | Encoder":
    path = os.path.expanduser(name)
    own_head = os.path.exists(os.path.join(path, "head.pt"))
    if own_head or (not os.path.isdir(path) and _OWN_HEAD.fullmatch(name.rpartition("/")[2])):
        raise BenchError(
            f"{quoted(name)} is a Nev or Kev checkpoint, which answers through its own head. "
            "Serve it with kev.serve --port 8009, and give that address as the engine."
        )
    import torch
    import transformers

    from nevkit.inference.engines.encoder.model import trained_facts

    kind, pooling = CAUSAL, None
    with loading(name, _KINDS, " A Nev or Kev checkpoint runs through kev.serve instead."):
        # An adapter has no config of its own.
        if not transformers.utils.find_adapter_config_file(path):
            config = transformers.AutoConfig.from_pretrained(path, trust_remote_code=False)
            trained_facts(config, name)
            pooling = _pooling(path, name)
            kind = kind_of(config, config.architectures or (), quoted(name), bool(pooling))
        auto = {
            CAUSAL: transformers.AutoModelForCausalLM,
            CROSS_ENCODER: transformers.AutoModelForSequenceClassification,
            EMBEDDING: transformers.AutoModel,
        }[kind]
        device = (
            torch.accelerator.current_accelerator() if torch.accelerator.is_available() else None
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(path, trust_remote_code=False)
        # Most processors have no quick half-precision arithmetic.
        dtype = "auto" if device and kind == CAUSAL else torch.float32
        network = auto.from_pretrained(path, dtype=dtype, trust_remote_code=False)
    return _as(kind, network.to(device or "cpu"), tokenizer, pooling)


def of_loaded(network: Any, tokenizer: Any) -> "LocalModel | Encoder":
    if hasattr(network, "generate"):
        return _as(CAUSAL, network, tokenizer, None)
    # An adapter's wrapper has the model's config, and a class of its own.
    inner = network.get_base_model() if hasattr(network, "get_base_model") else network
    name = type(inner).__name__
    if (kind := kind_of(network.config, [name], "The first of the pair", False)) == CAUSAL:
        raise not_an_engine(name)
    source = network.config.name_or_path if kind == EMBEDDING else None
    return _as(kind, network, tokenizer, _pooling(source, source) if source else None)


def not_an_engine(class_name: str) -> BenchError:
    return BenchError(
        f"The first of the pair, a {class_name}, is not {_KINDS}. "
        "Give (model, tokenizer) in that order, or wrap such a model in a function."
    )


def kind_of(config: Any, classes: Sequence[str], subject: str, has_pooling: bool) -> str:
    from transformers.models.auto import modeling_auto as known

    stated, family = next(iter(classes), ""), config.model_type
    is_bare = stated in ("", known.MODEL_MAPPING_NAMES.get(family))
    advice = "Wrap it in a function that calls answers()."
    if getattr(config, "is_encoder_decoder", False) and not stated.endswith("ForCausalLM"):
        stated = f"{stated or family}, with an encoder and a decoder"
    elif stated.endswith("ForSequenceClassification"):
        labels = list(config.id2label.values())
        if len(labels) == 1 or labels == ["LABEL_0", "LABEL_1"]:
            return CROSS_ENCODER
        stated = f"classifier of {len(labels)} classes, where a cross-encoder gives one score"
    elif has_pooling or (is_encoder(config) and is_bare):
        return EMBEDDING
    elif is_encoder(config):
        advice = "Give it to `train` as --base (base=), or wrap it in a function."
    elif family in known.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES and not re.search(
        "For(?!CausalLM|ConditionalGeneration)[A-Z]", stated
    ):
        return CAUSAL
    raise BenchError(f"{subject} is a {stated or family}. An engine is {_KINDS}. {advice}")


def is_encoder(config: Any) -> bool:
    from transformers.models.auto.modeling_auto import MODEL_FOR_MASKED_LM_MAPPING_NAMES

    decodes = any(getattr(config, key, False) for key in ("is_decoder", "is_encoder_decoder"))
    return config.model_type in MODEL_FOR_MASKED_LM_MAPPING_NAMES and not decodes


@contextmanager
def loading(name: str, kind: str, advice: str = "") -> Iterator[None]:
    try:
        yield
    except BenchError:
        raise
    except (OSError, ValueError, RuntimeError, ImportError) as error:
        if fault := hub_cache().fault(error):
            raise fault from None
        cause = str(error).strip().partition("\n")[0][:300].rstrip(".")
        if isinstance(error, OSError) and not os.path.exists(os.path.expanduser(name)):
            cause, advice = f"there is no such folder, and as a name on the Hub: {cause}", ""
        raise BenchError(
            f"Cannot load {quoted(name)} as {kind} ({cause}). Check the name or the folder.{advice}"
        ) from None


def _as(kind: str, network: Any, tokenizer: Any, pooling: str | None) -> "LocalModel | Encoder":
    if kind == CAUSAL:
        from nevkit.inference.engines.local.model import LocalModel

        return LocalModel(network, tokenizer)
    from nevkit.inference.engines.encoder.model import Encoder

    return Encoder(network, tokenizer, pooling or "mean" if kind == EMBEDDING else None)


def _pooling(path: str, name: str) -> str | None:
    """As the files of sentence-transformers state it. None where there are none."""
    listed = _small_file(path, "modules.json") or []
    modules = {its["type"].rpartition(".")[2]: its["path"] for its in listed}
    if "Pooling" not in modules:
        return None
    stated = _small_file(path, f"{modules['Pooling']}/config.json") or {}
    ways = [
        key.removeprefix("pooling_mode_")
        for key, v in stated.items()
        if v is True and key.startswith("pooling_mode_")
    ]
    way = "+".join(_POOLINGS.get(its, its) for its in ways) or str(
        stated.get("pooling_mode", "mean")
    )
    others = modules.keys() - {"Transformer", "Pooling", "Normalize"}
    if others or way not in _POOLINGS.values():
        raise BenchError(
            f"{quoted(name)} makes its embeddings with {', '.join(sorted(others)) or way}, which "
            "only sentence-transformers runs. Wrap it in a function that calls answers()."
        )
    return way


def _small_file(path: str, name: str) -> Any:
    from transformers.utils import cached_file

    try:
        found = cached_file(path, name)
    except OSError:
        return None
    return found and read_json(Path(found).read_bytes(), found)
