"""The `DatasetBuilder` behind every benchmark: a task's rows, as Arrow."""

import inspect
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

import datasets
from filelock import FileLock

from nevkit import __version__
from nevkit.core import jsontext, registry
from nevkit.core.errors import BenchError, UnreachableError, check_keywords, warn
from nevkit.core.task import Source
from nevkit.hf.columns import features_of, stored
from nevkit.predictions.selection import Selection
from nevkit.sources.cache import Cache, clear_cache_drafts, code_digest

_THEIRS = frozenset(inspect.signature(datasets.DatasetBuilder.__init__).parameters)


def configs_of(benchmark: str) -> list[Any]:
    return [
        datasets.BuilderConfig(name=config.config, description=config.description, version="1.0.0")
        for config in registry.benchmark(benchmark).configs
    ]


def _clear_incomplete(folder: Path) -> None:
    """`datasets` takes over what a killed load left only if the same rows are loaded again."""
    with suppress(OSError):
        for draft in folder.glob(f"{'[0-9a-f]' * 32}.incomplete"):
            with suppress(OSError), FileLock(folder / f"{draft.stem}_builder.lock", timeout=0):
                shutil.rmtree(draft)


class BenchmarkBuilder(datasets.GeneratorBasedBuilder):  # type: ignore[misc]
    BENCHMARK: ClassVar[str]
    # Rows may hold whole pages, and the default batch is a thousand of them.
    DEFAULT_WRITER_BATCH_SIZE = 200

    def __init__(
        self, config_name: str | None = None, _splits: tuple[str, ...] = (), **keywords: Any
    ) -> None:
        """`_splits` are the only ones that will be read, where `load` knows them."""
        if keywords.get("data_files") is not None:
            raise BenchError(
                f"{self.BENCHMARK} does not take `data_files`. Pass a folder in upstream's layout "
                "as data_dir, or your own labelled steps as records."
            )
        ours = {k: keywords.pop(k) for k in list(keywords) if k not in _THEIRS or k == "data_dir"}
        self._config = registry.benchmark(self.BENCHMARK).config(config_name)
        stated = [name for name, value in ours.items() if value is not None]
        taken = (option.name for option in self._config.info.all_data_options)
        check_keywords(str(self._config), stated, taken)
        ours |= {"config": config_name, "split": _splits, "token": keywords.get("token")}
        self._options = Selection.of(self.BENCHMARK, ours).data_options
        self._config.check_splits(self._options)
        self._failure: UnreachableError | None = None
        self._source: Source | None = None
        try:
            self._source = self._config.open(self._options)
            warn(*self._source.warnings)
        except UnreachableError as error:
            # The names of the splits need no data, so this waits until rows are asked for.
            self._failure = error
        # `datasets` would key its cache by name alone, and serve old rows from a changed source.
        keywords["hash"] = self._cache_key()
        keywords["dataset_name"] = keywords.get("dataset_name") or self.BENCHMARK
        self._cache = Cache.of(
            datasets.config.HF_DATASETS_CACHE,
            "HF_DATASETS_CACHE",
            cache_dir=keywords.get("cache_dir"),
        )
        with self._cache.explaining():
            super().__init__(config_name=self._config.config, **keywords)

    def download_and_prepare(self, *args: Any, **keywords: Any) -> None:
        self._opened()
        clear_cache_drafts()
        _clear_incomplete(Path(self.cache_dir).parent)
        try:
            with self._cache.explaining():
                super().download_and_prepare(*args, **keywords)
        except datasets.exceptions.DatasetGenerationError as error:
            if isinstance(error.__cause__, BenchError):
                raise error.__cause__ from None
            raise

    def as_streaming_dataset(self, *args: Any, **keywords: Any) -> Any:
        self._opened()
        return super().as_streaming_dataset(*args, **keywords)

    def check_has_rows(self) -> None:
        for split in self._options.splits:
            if split in self._opened().empty:
                raise BenchError(f"This data has no rows in the split {split!r}. Choose another.")

    def __getstate__(self) -> dict[str, Any]:
        # A worker process opens the source for itself.
        return self.__dict__ | {"_source": None}

    def _cache_key(self) -> str:
        fingerprint = self._source.fingerprint if self._source else None
        about = [
            self._config.splits(self._options),
            self._options.demo,
            *map(self._options.values.get, self._config.info.recorded),
        ]
        return jsontext.digest(jsontext.dumps([fingerprint, about, __version__, code_digest()]))[
            :32
        ]

    def _opened(self) -> Source:
        if self._failure:
            raise self._failure
        if self._source is None:
            self._source = self._config.open(self._options)
        return self._source

    def _info(self) -> Any:
        benchmark = registry.benchmark(self.BENCHMARK)
        features = features_of(self._config, self._source) if self._source else None
        if self._options.has_own_splits:
            # Upstream's licence and credit are not those of the user's data.
            return datasets.DatasetInfo(features=features)
        return datasets.DatasetInfo(
            description=self._config.description,
            citation=benchmark.citation,
            homepage=benchmark.homepage,
            license=benchmark.license,
            features=features,
        )

    def _split_generators(self, dl_manager: object) -> list[Any]:
        return [
            datasets.SplitGenerator(name=split, gen_kwargs={"split": split})
            for split in self._config.splits(self._options)
            if not (self._source and split in self._source.empty)
        ]

    def _generate_examples(self, split: str) -> Iterator[tuple[int, Mapping[str, Any]]]:
        for position, row in enumerate(self._opened().rows(split)):
            yield position, stored(self._config, row)
