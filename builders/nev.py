"""`load_dataset("nev-bench")`. The dataset card is `nev.md`."""

import nevkit.hf.builder


class NevBench(nevkit.hf.builder.BenchmarkBuilder):
    BENCHMARK = "nev-bench"
    HOMEPAGE = "https://huggingface.co/datasets/akshat-OwO/nev-bench"
    LICENSE = "cc-by-4.0"
    BUILDER_CONFIGS = nevkit.hf.builder.configs_of(BENCHMARK)
    DEFAULT_CONFIG_NAME = BUILDER_CONFIGS[0].name
