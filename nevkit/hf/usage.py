"""A metric's usage text, made from what its task declares."""

import re

from nevkit.core.benchmark import Benchmark
from nevkit.core.info import TaskInfo
from nevkit.hf.cards import filled
from nevkit.scoring.statistics.resampling import RESAMPLED
from nevkit.systemone.calibration import BINS

PREDICTIONS = {
    "systemone": 'answers by question name, such as `{"done": {"noul": 0.9}}`, or their JSON text',
    "episode": "an episode's trace, as `predict` gives it",
    "chat": "the model's reply to the request's `messages`, as text",
}


def usage_of(class_name: str, benchmark: Benchmark, info: TaskInfo, config: str | None) -> str:
    options = {option.name: option.explained for option in info.scoring_options}
    if resampled := [info.by_name[name].label for name in RESAMPLED if name in info.by_name]:
        options["resample"] = f"add an interval for {' and '.join(resampled)}"
    if BINS in info.scoring_options:
        options["predictions, references"] = "or rows of probabilities, and integer labels"
    return filled(
        "usage.txt",
        prediction=PREDICTIONS[info.request_format],
        options="".join(f"    {name}: {help}.\n" for name, help in options.items()),
        figures="".join(f"    {metric.name}: {metric.explained}.\n" for metric in info.metrics),
        config=f'"{config}", ' if config else "",
        module=benchmark.name.replace("-", "_"),
        name=re.sub(r"(?<=.)(?=[A-Z])", "_", class_name).lower(),
    )
