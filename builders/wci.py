"""`load_dataset("wci-bench")`. The dataset card is `wci.md`."""

import nevkit.hf.builder


class WciBench(nevkit.hf.builder.BenchmarkBuilder):
    BENCHMARK = "wci-bench"
    BUILDER_CONFIGS = nevkit.hf.builder.configs_of(BENCHMARK)
    DEFAULT_CONFIG_NAME = BUILDER_CONFIGS[0].name
