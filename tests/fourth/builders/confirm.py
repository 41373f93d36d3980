"""`load_dataset("confirm-bench")`. The dataset card is `confirm.md`."""

import nevkit.hf.builder


class ConfirmBench(nevkit.hf.builder.BenchmarkBuilder):
    BENCHMARK = "confirm-bench"
    BUILDER_CONFIGS = nevkit.hf.builder.configs_of(BENCHMARK)
    DEFAULT_CONFIG_NAME = BUILDER_CONFIGS[0].name
