"""What the configs that need a browser share."""

from nevkit.core.errors import BenchError
from nevkit.core.options import DataOptions
from nevkit.core.task import Config


def check_no_data_dir(config: Config, options: DataOptions) -> None:
    """They need no download, so the demo is the real thing."""
    if options.data_dir is not None and not options.demo:
        raise BenchError(f"{config} reads no folder of data. Leave out data_dir (--data).")
