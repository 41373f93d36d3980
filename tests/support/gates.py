"""Runs with known scores, to gate and to publish."""

from tools.fixtures.steps import record, write_lines

CARRIED = ("wrong-confident", "uniform", "noisy-uninformative", "named-rules")


class Steps:
    """100 unfinished steps of the user's own."""

    def __init__(self, folder):
        self.folder, self.records = folder, folder / "records.jsonl"
        write_lines(self.records, [record(f"r{n}", done=False) for n in range(100)])
        self.flags = ("--records", self.records)

    def run(self, name, right, *, done=0, answered=100, lines=100, meta=None):
        """Each number counts the first rows. Row n took n ms."""
        written = [{"meta": meta}] if meta else []
        for n in range(lines):
            answer = {"operation": "CLICK", "click_target": 1 + (n < right), "done": n < done}
            outcome = {"prediction": answer} if n < answered else {"error": "refused"}
            written.append({"id": f"r{n}", "latency_ms": n, **outcome})
        return write_lines(self.folder / f"{name}.jsonl", written)


def web4_case(reference, name):
    """The submission, and the flags that name its data."""
    return reference / f"web4/cases/{name}.submission.jsonl.gz", "--data", reference / "web4/data"
