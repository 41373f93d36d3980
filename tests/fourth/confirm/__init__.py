"""confirm-bench: a tiny benchmark that docs/adding.md walks through."""
