"""Options, declared as data. Checks, flags, help texts and docstrings are made from them."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from nevkit.core.errors import BenchError, quoted

Options = Mapping[str, Any]
"""Checked values, by the names of their options."""

_ACCEPTED: Mapping[type, tuple[Any, str]] = {
    str: (str, "text"),
    int: (Integral, "a whole number"),
    float: (Real, "a number"),
    Path: (str | os.PathLike, "a path"),
}


@dataclass(frozen=True)
class Option:
    """A keyword of the public functions, and a flag of the commands. None means not given."""

    name: str
    value_type: type = str
    """`str`, `int`, `float`, `bool` or `Path`: what the flag takes. `object` has no flag."""
    _: KW_ONLY
    help: str
    default: Any = None
    choices: Sequence[str] = ()
    convert: Callable[[Any], Any] | None = None
    """Checks a given value and returns the one to use, in place of the check of `value_type`."""
    annotation: str | None = None
    """The keyword's type, where Python takes more than the flag does."""
    recorded: bool = False
    """Of a data option: each reference holds its value, under its name. A run's file then
    states it too, and is scored on the rows that it was asked."""
    is_own_data: bool = False
    """Of a data option: it names the user's own rows, which stand in place of the benchmark's."""
    sign: Callable[[Any], object] = lambda value: value
    """Of a scoring option: its value in the signature. None and False are left out."""
    from_meta: Callable[[Mapping[str, Any]], Any] = lambda meta: None
    """The value that a run's meta line implies."""
    to_meta: Callable[[Any], Mapping[str, Any]] = lambda value: {}
    """The keys of a meta line from which `from_meta` gets this value back."""

    def __post_init__(self) -> None:
        if not (self.name.isidentifier() and self.help):
            raise TypeError(f"The option {self.name!r} needs a Python name and a help text.")
        if self.value_type not in (*_ACCEPTED, bool, object):
            raise TypeError(f"The option {self.name} has a type that no flag can take.")
        if self.default is not None:
            self.check(self.default)

    @property
    def explained(self) -> str:
        is_told = self.default is not None and self.default is not False
        choices = f": {' or '.join(self.choices)}" if self.choices else ""
        return self.help + choices + (f"; by default {self.default}" if is_told else "")

    def check(self, value: Any) -> Any:
        """The value to use, or a `BenchError`."""
        if self.convert:
            return self.convert(value)
        if self.choices and value not in self.choices:
            raise BenchError(
                f"There is no {self.name} {quoted(value)}. Choose from: {', '.join(self.choices)}."
            )
        accepted, wanted = _ACCEPTED.get(self.value_type, (object, ""))
        if self.value_type is bool:
            if value not in (False, True):
                raise BenchError(f"{self.name} is {quoted(value)}. Give True or False.")
        elif self.value_type is object:
            return value
        elif type(value) is bool or not isinstance(value, accepted) or value != value:
            raise BenchError(f"{self.name} is {quoted(value)}. Give {wanted}.")
        return os.path.expanduser(value) if self.value_type is Path else self.value_type(value)


def checked(declared: Iterable[Option], given: Mapping[str, object]) -> dict[str, Any]:
    """The values of those `declared` options that are given."""
    return {o.name: o.check(given[o.name]) for o in declared if given.get(o.name) is not None}


def at_least(lowest: int, name: str) -> Callable[[Any], int]:
    """The `convert` of a whole number."""

    def convert(value: Any) -> int:
        if type(value) is bool or not isinstance(value, Integral) or int(value) < lowest:
            raise BenchError(f"{name} is {quoted(value)}. Give a whole number from {lowest} up.")
        return int(value)

    return convert


def as_names(value: str | Iterable[str]) -> tuple[str, ...]:
    """One name, or several."""
    several = isinstance(value, Iterable) and not isinstance(value, str)
    return tuple(map(str, value if several else filter(None, [value])))


OWN_SPLITS = ("train", "calibration", "test")
"""Those that the user's own records may have."""


def _records(given: Any) -> Any:
    if not isinstance(given, Mapping):
        return _expanded(given)
    splits = {str(split): _expanded(records) for split, records in given.items()}
    if (unknown := [split for split in splits if split not in OWN_SPLITS]) or not splits:
        keys = f"the key {quoted(unknown[0])}" if unknown else "no key"
        raise BenchError(
            f"`records` is a {type(given).__name__} with {keys}. Its keys must be splits: "
            f"{', '.join(OWN_SPLITS)}. Rename them, or pass a path, a list of records or a table."
        )
    return {split: splits[split] for split in OWN_SPLITS if split in splits}


def _expanded(given: Any) -> Any:
    return os.path.expanduser(given) if isinstance(given, str | os.PathLike) else given


DATA_DIR = Option("data_dir", Path, help="a folder, zip or mirror in upstream's layout")
TOKEN = Option("token", object, help="a Hugging Face token", annotation="str | bool")
RECORDS = Option(
    "records",
    Path,
    help="your own labelled records: a JSON Lines, Parquet or CSV file, a list or a table; or "
    "train, calibration and test splits of them, as a folder or a mapping",
    convert=_records,
    annotation="PathLike | Rows",
    is_own_data=True,
)


@dataclass(frozen=True)
class DataOptions:
    """Which data a config is to open."""

    data_dir: str | None = None
    values: Options = field(default_factory=dict)
    """Of the config's own `data_options`, with their defaults."""
    token: str | bool | None = field(default=None, repr=False)
    demo: bool = False
    """Whether `data_dir` is the benchmark's demo folder."""
    unlabelled: bool = False
    """Whether the user's records may lack labels, as when a teacher is to give them."""
    splits: tuple[str, ...] = ()
    """The only splits that will be read, if that is known. A costly config prepares no other."""
    skips_broken: bool = False
    """Whether a source may leave out a part that it cannot read, as for an audit that names it."""

    @property
    def records(self) -> Any:
        """A path as text, a table, an iterable of records, a dict of those by split, or None."""
        return self.values.get(RECORDS.name)

    @property
    def has_own_splits(self) -> bool:
        """Whether `records` is a folder or a mapping, and not one set of records."""
        records = self.records
        return isinstance(records, Mapping) or (isinstance(records, str) and os.path.isdir(records))
