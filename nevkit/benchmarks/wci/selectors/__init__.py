"""Playwright's selector language on an lxml tree, with Playwright's answers and errors."""

from nevkit.benchmarks.wci.selectors.faults import (
    InvalidSelectorError,
    SelectorError,
    UnsupportedError,
)
from nevkit.benchmarks.wci.selectors.stages import select, select_standard

__all__ = ["InvalidSelectorError", "SelectorError", "UnsupportedError", "select", "select_standard"]
