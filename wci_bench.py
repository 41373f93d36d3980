"""wci-bench in Python. Importing this makes `load_dataset` and `evaluate.load` know its name."""

from nevkit import __version__
from nevkit.engines.answers import answers
from nevkit.errors import BenchError, BenchWarning
from nevkit.hf.api import Api as _Api
from nevkit.hf.predict import predict

_api = _Api("wci-bench")

DEMO = _api.demo
load = _api.load
score = _api.score
show = _api.show
compare = _api.compare
calibrate = _api.calibrate
audit = _api.audit
export = _api.export

__all__ = [
    "DEMO",
    "BenchError",
    "BenchWarning",
    "__version__",
    "answers",
    "audit",
    "calibrate",
    "compare",
    "export",
    "load",
    "predict",
    "score",
    "show",
]
