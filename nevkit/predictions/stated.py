"""Which benchmark a predictions file says that it answers."""

from pathlib import Path

from nevkit.core import registry
from nevkit.core.errors import BenchError
from nevkit.predictions.datatable import DataTable
from nevkit.predictions.files import read_runs
from nevkit.predictions.table_files import is_parquet
from nevkit.sources.text import read_head


def stated_benchmark(path: Path) -> str:
    """By being in its upstream's format, by its meta line, or by the rows that it holds."""
    benchmarks = list(map(registry.benchmark, registry.BENCHMARKS))
    if path.is_file() and not is_parquet(path) and (head := read_head(path)):
        for benchmark in benchmarks:
            if benchmark.upstream_format and benchmark.upstream_format.recognises(head):
                return benchmark.name
    # Every benchmark reads the remaining formats alike, and without its rows.
    (run,) = read_runs(path, benchmarks[0], lambda config, split: ())
    named = run.meta.get("benchmark")
    if named is None and run.stored:
        named = DataTable(run.stored).references[0]["benchmark"]
    if not isinstance(named, str):
        raise BenchError(
            f"{path} does not say which benchmark it answers. Name that first: nev-bench score "
            "BENCH FILE."
        )
    return registry.full_name(named)
