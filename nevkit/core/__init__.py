"""What every other package speaks: rows, predictions, verdicts, tasks and benchmarks."""
