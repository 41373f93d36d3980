"""`load_dataset("nev-bench")`. The dataset card is `nev.md`."""

import nevkit.hf.builder


class NevBench(nevkit.hf.builder.BenchmarkBuilder):
    BENCHMARK = "nev-bench"
    BUILDER_CONFIGS = nevkit.hf.builder.configs_of(BENCHMARK)
    DEFAULT_CONFIG_NAME = BUILDER_CONFIGS[0].name
