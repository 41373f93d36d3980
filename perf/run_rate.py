"""A run's request rate against a server with 50 ms of latency, as a share of the ideal rate.

The server is in this process and `nev-bench run` in its own. The clock is the server's: from the
first request's arrival to the last reply, so it leaves out the start-up and the scoring.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from perf.timing import NEV_BENCH, report, run
from tools.fixtures.made_up_rows import write_records
from tools.fixtures.model_server import ModelServer

LATENCY, CONCURRENCY = 0.05, 16
ROWS, REQUEST_BYTES, ROUNDS = 1600, 8000, 3


def rate(records: Path, out: Path) -> float:
    with ModelServer(latency=LATENCY) as server:
        given = ["--engine", server.url, "--concurrency", str(CONCURRENCY), "--overwrite"]
        run([*NEV_BENCH, "run", "nev", "--records", records, "--out", out, *given])
    assert (len(server.times), server.most_busy) == (ROWS, CONCURRENCY)
    return ROWS / (server.times[-1] + LATENCY - server.times[0])


def main() -> bool:
    with TemporaryDirectory() as folder:
        records = write_records(Path(folder, "records.jsonl"), ROWS, REQUEST_BYTES)
        best = max(rate(records, Path(folder, "out.jsonl")) for _ in range(ROUNDS))
    ideal = CONCURRENCY / LATENCY
    print(f"{best:.0f} requests a second, of an ideal {ideal:.0f}")
    return report("share of the ideal request rate", best / ideal, at_least=0.9)


if __name__ == "__main__":
    sys.exit(not main())
