"""Which rows may be published. Some authors ask that their test text stay off the web."""

from nevkit.core import registry
from nevkit.core.errors import BenchError, quoted
from nevkit.core.row import Reference
from nevkit.training.records import export_mark


def check_publishable(reference: Reference, location: str) -> None:
    for origin in filter(None, (reference, export_mark(reference.get("meta")))):
        benchmark = registry.benchmark(origin["benchmark"])
        public = [c.config for c in benchmark.configs if c.config not in benchmark.private_configs]
        unmarked = reference["data"] == "custom" and benchmark.is_private(reference)
        if origin.get("private") or origin.get("config") not in public or unmarked:
            raise BenchError(
                f"{location}: the row {quoted(reference['id'], 120)} holds "
                f"{benchmark.private_source} text, which must not be published. Take those rows "
                "out; share their ids instead."
            )
