"""What fails a CI job: a figure beyond its bound, a regression, or a run that is not whole."""
