"""`load_dataset("web4-bench")`. The dataset card is `web4.md`."""

import nevkit.hf.builder


class Web4Bench(nevkit.hf.builder.BenchmarkBuilder):
    BENCHMARK = "web4-bench"
    BUILDER_CONFIGS = nevkit.hf.builder.configs_of(BENCHMARK)
    DEFAULT_CONFIG_NAME = BUILDER_CONFIGS[0].name
