"""What `GET /v1/models` says of the model behind an address."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from nevkit.core import jsontext
from nevkit.inference.engines.http.provider import Provider
from nevkit.inference.engines.http.providers import ANY_SERVER, provider_listing

# Only these are compared: listings also hold clocks, prices and cache counters.
_WEIGHTS = ("run", "checkpoint", "revision", "digest", "root", "canonical_slug")
_RELEASE = ("base", "temperature", "version", "release_date", "description")
_LLAMA_CPP = ("n_params", "size")


@dataclass(frozen=True)
class Listing:
    models: Mapping[str, Mapping[str, Any]]
    """The lasting facts of each model, by name."""
    provider: Provider = ANY_SERVER
    """Where the list's shape tells."""
    is_absent: bool = False
    is_partial: bool = False
    """It has only the models that are loaded just now."""

    @classmethod
    def read(cls, body: Mapping[str, Any]) -> "Listing":
        if isinstance(revisions := body.get("revisions"), dict):
            loaded = {name: _facts({"revision": its}) for name, its in revisions.items()}
            return cls({name: its for name, its in loaded.items() if its}, is_partial=True)
        listed = body.get("data") or body.get("models") or [body]
        entries = [its for its in listed if isinstance(its, dict)] if type(listed) is list else []
        models = {}
        for entry in entries:
            # What is said beside the list holds for each of its models.
            name, facts = entry.get("id") or entry.get("name"), _facts(body) | _facts(entry)
            # Prose may be reworded, so it counts only where nothing names the weights.
            if names_weights(facts):
                facts.pop("description", None)
            if isinstance(name, str) or facts:
                models[name[:200] if isinstance(name, str) else ""] = facts
        return cls(models, provider_listing(map(_owner_and_id, entries)))

    @property
    def only_model(self) -> str | None:
        """The first name, if all of them stand for one checkpoint."""
        distinct = {jsontext.dumps(facts) for facts in self.models.values()}
        for name, facts in () if self.is_partial else self.models.items():
            if len(self.models) == 1 or (len(distinct) == 1 and names_weights(facts)):
                return name
        return None

    def checkpoint(self, model: str) -> dict[str, Any]:
        """The facts of the model that answers to this name. Empty if the listing cannot say."""
        # A server with one checkpoint, under however many aliases, answers to any name.
        for name in (model, f"{model}:latest", self.only_model):
            if name is not None and name in self.models:
                return {"name": name, **self.models[name]}
        loaded = {name: facts for name, facts in self.models.items() if "run" in facts}
        return {"run": loaded} if loaded else {}


def names_weights(checkpoint: Mapping[str, Any]) -> bool:
    return any(key in checkpoint for key in _WEIGHTS)


def _owner_and_id(entry: Mapping[str, Any]) -> str:
    return f"{entry.get('owned_by')} {entry.get('id')}"[:400]


def _facts(entry: Mapping[str, Any]) -> dict[str, Any]:
    facts = {key: entry.get(key) for key in (*_WEIGHTS, *_RELEASE)}
    if isinstance(entry.get("meta"), dict):
        facts |= {key: entry["meta"].get(key) for key in _LLAMA_CPP}
    if provider_listing([_owner_and_id(entry)]).created_is_fixed:
        facts["created"] = entry.get("created")
    return {
        key: value[:500] if isinstance(value, str) else value
        for key, value in facts.items()
        if isinstance(value, str | int | float) and value == value
    }
