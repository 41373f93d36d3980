"""What `GET /v1/models` says of the model behind an address."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from nevkit.core import jsontext

# Only these are compared: listings also hold clocks, prices and cache counters.
_WEIGHTS = ("run", "checkpoint", "revision", "digest", "root", "canonical_slug")
_RELEASE = ("base", "temperature", "version", "release_date", "description")
_LLAMA_CPP = ("n_params", "size")


@dataclass(frozen=True)
class Listing:
    models: Mapping[str, Mapping[str, Any]]
    """The lasting facts of each model, by name."""

    @classmethod
    def read(cls, body: Mapping[str, Any]) -> "Listing":
        entries = body.get("data") or body.get("models") or [body]
        models = {}
        for entry in entries if isinstance(entries, list) else ():
            if isinstance(entry, dict):
                # What is said beside the list holds for each of its models.
                name, facts = entry.get("id") or entry.get("name"), _facts(body) | _facts(entry)
                # Prose may be reworded, so it counts only where nothing names the weights.
                if names_weights(facts):
                    facts.pop("description", None)
                if isinstance(name, str) or facts:
                    models[name[:200] if isinstance(name, str) else ""] = facts
        return cls(models)

    def checkpoint(self, model: str) -> dict[str, Any]:
        """The facts of the model that answers to this name. Empty if the listing cannot say."""
        if model in self.models:
            return {"name": model, **self.models[model]}
        # A server with one checkpoint, under however many aliases, answers to any name.
        distinct = {jsontext.dumps(facts) for facts in self.models.values()}
        for name, facts in self.models.items():
            if len(self.models) == 1 or (len(distinct) == 1 and names_weights(facts)):
                return {"name": name, **facts}
        loaded = {name: facts for name, facts in self.models.items() if "run" in facts}
        return {"run": loaded} if loaded else {}


def names_weights(checkpoint: Mapping[str, Any]) -> bool:
    return any(key in checkpoint for key in _WEIGHTS)


def _facts(entry: Mapping[str, Any]) -> dict[str, Any]:
    facts = {key: entry.get(key) for key in (*_WEIGHTS, *_RELEASE)}
    if isinstance(entry.get("meta"), dict):
        facts |= {key: entry["meta"].get(key) for key in _LLAMA_CPP}
    # Ollama dates a model by its last pull; vLLM and llama.cpp give the time of the call.
    if entry.get("owned_by") == "library":
        facts["created"] = entry.get("created")
    return {
        key: value[:500] if isinstance(value, str) else value
        for key, value in facts.items()
        if isinstance(value, str | int | float) and value == value
    }
