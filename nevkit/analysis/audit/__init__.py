"""Checks of a benchmark itself, computed from its data each time."""
