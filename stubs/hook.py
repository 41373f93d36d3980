"""A wheel build hook that ships each top module a second time, as its own type stub.

A single-file module cannot carry `py.typed`, so users' type checkers would see it as `Any`.
A copy made while building cannot drift from the module, as a written stub would.
"""

import shutil
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class StubsHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._copies = tempfile.TemporaryDirectory()
        # An editable install is read from the checkout, where a copy would go stale.
        if version == "editable":
            return
        for module in sorted(Path(self.root).glob("*_bench.py")):
            # Hatchling gives a file one place in the wheel, so the stub must be another file.
            copy = shutil.copy(module, self._copies.name)
            build_data["force_include"][copy] = f"{module.stem}-stubs/__init__.pyi"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._copies.cleanup()
