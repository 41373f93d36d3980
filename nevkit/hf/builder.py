"""The `DatasetBuilder` behind every benchmark: a task's rows, as Arrow."""

import inspect
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, ClassVar

import datasets

from nevkit import __version__, catalog, jsontext
from nevkit.errors import BenchError, UnreachableError
from nevkit.sources.cache import code_digest
from nevkit.task import Source

_DTYPES = {str: "string", int: "int64", float: "float64", bool: "bool"}
_THEIRS = frozenset(inspect.signature(datasets.DatasetBuilder.__init__).parameters)


def features_of(columns: Mapping[str, type]) -> Any:
    """Nested parts are JSON text: a struct would pad them with nulls and reorder their keys."""
    types = {"id": str, **columns, "request": str, "reference": str}
    return datasets.Features(
        {name: datasets.Value(_DTYPES[type_]) for name, type_ in types.items()}
    )


def configs_of(benchmark: str) -> list[Any]:
    return [
        datasets.BuilderConfig(name=task.config, description=task.description, version="1.0.0")
        for task in catalog.benchmark(benchmark).tasks.values()
    ]


class BenchmarkBuilder(datasets.GeneratorBasedBuilder):  # type: ignore[misc]
    BENCHMARK: ClassVar[str]
    HOMEPAGE: ClassVar[str]
    LICENSE: ClassVar[str]
    # Rows may hold whole pages, and the default batch is a thousand of them.
    DEFAULT_WRITER_BATCH_SIZE = 200

    def __init__(self, config_name: str | None = None, **keywords: Any) -> None:
        if keywords.get("data_files") is not None:
            raise BenchError(
                f"{self.BENCHMARK} does not take `data_files`. Pass a folder in upstream's layout "
                "as data_dir, or your own labelled steps as records."
            )
        ours = {k: keywords.pop(k) for k in list(keywords) if k not in _THEIRS or k == "data_dir"}
        self._task = catalog.benchmark(self.BENCHMARK).task(config_name)
        self._where = catalog.where(self._task, ours | {"token": keywords.get("token")})
        self._failure: UnreachableError | None = None
        self._source: Source | None = None
        try:
            self._source = self._task.open(self._where)
        except UnreachableError as error:
            # The names of the splits need no data, so this waits until rows are asked for.
            self._failure = error
        # `datasets` would key its cache by name alone, and serve old rows from a changed source.
        keywords["hash"] = self._cache_key()
        keywords["dataset_name"] = keywords.get("dataset_name") or self.BENCHMARK
        super().__init__(config_name=self._task.config, **keywords)

    def download_and_prepare(self, *args: Any, **keywords: Any) -> None:
        self._opened()
        try:
            super().download_and_prepare(*args, **keywords)
        except datasets.exceptions.DatasetGenerationError as error:
            if isinstance(error.__cause__, BenchError):
                raise error.__cause__ from None
            raise

    def as_streaming_dataset(self, *args: Any, **keywords: Any) -> Any:
        self._opened()
        return super().as_streaming_dataset(*args, **keywords)

    def check_has_rows(self, splits: Iterable[str]) -> None:
        for split in splits:
            if split in self._opened().empty:
                raise BenchError(f"This data has no rows in the split {split!r}. Choose another.")

    def __getstate__(self) -> dict[str, Any]:
        # A worker process opens the source for itself.
        return self.__dict__ | {"_source": None}

    def _cache_key(self) -> str:
        fingerprint = self._source.fingerprint if self._source else None
        about = [self._task.splits(self._where), self._where.protocol, self._where.demo]
        return jsontext.digest(jsontext.dumps([fingerprint, about, __version__, code_digest()]))[
            :32
        ]

    def _opened(self) -> Source:
        if self._failure:
            raise self._failure
        if self._source is None:
            self._source = self._task.open(self._where)
        return self._source

    def _info(self) -> Any:
        return datasets.DatasetInfo(
            description=self._task.description,
            homepage=self.HOMEPAGE,
            license=self.LICENSE,
            features=features_of(self._source.columns) if self._source else None,
        )

    def _split_generators(self, dl_manager: object) -> list[Any]:
        return [
            datasets.SplitGenerator(name=split, gen_kwargs={"split": split})
            for split in self._task.splits(self._where)
            if not (self._source and split in self._source.empty)
        ]

    def _generate_examples(self, split: str) -> Iterator[tuple[int, Mapping[str, Any]]]:
        for position, row in enumerate(self._opened().rows(split)):
            yield position, row.stored()
