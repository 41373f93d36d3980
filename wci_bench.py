"""wci-bench in Python. Importing this makes `load_dataset` and `evaluate.load` know its name."""

from nevkit import __version__
from nevkit.errors import BenchError, BenchWarning
from nevkit.hf.api import Api as _Api

_api = _Api("wci-bench")

DEMO = _api.demo
load = _api.load
score = _api.score
show = _api.show
compare = _api.compare
calibrate = _api.calibrate

__all__ = [
    "DEMO",
    "BenchError",
    "BenchWarning",
    "__version__",
    "calibrate",
    "compare",
    "load",
    "score",
    "show",
]
