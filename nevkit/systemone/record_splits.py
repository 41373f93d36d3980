"""The user's own splits: a folder with a file for each, or a mapping."""

import os
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Self

from nevkit.core.errors import BenchError, quoted, some
from nevkit.core.options import OWN_SPLITS, RECORDS
from nevkit.sources.text import unreadable
from nevkit.systemone.record_sets import RecordSet, record_set
from nevkit.systemone.survey import Survey

_SPLIT_FILE = re.compile(rf"({'|'.join(OWN_SPLITS)})\.(jsonl|ndjson|json|parquet|csv|tsv)(\.gz)?")
_SPLIT_WORD = re.compile(
    r"(train(ing)?|cal|calib\w*|test(s|ing)?|val|valid(ation)?|dev(el\w*)?|eval\w*|h[eo]ldout)"
    r"(set|data)?"
)
_CODE_AND_PROSE = (".py", ".ipynb", ".sh", ".md", ".log", ".html", ".yaml", ".yml")
_NAMING = "Name each split's file train, calibration or test, as in test.jsonl or test.parquet."


@dataclass(frozen=True)
class RecordSplits:
    """Where each split's records are. Making it reads none of them."""

    given: Mapping[str, Any]
    """By split, what `record_set` takes."""
    location: str
    warnings: tuple[str, ...] = ()

    @classmethod
    def of(cls, records: str | Mapping[str, Any]) -> Self:
        """From a folder's path, or from a mapping that `RECORDS` has checked."""
        if not isinstance(records, str):
            return cls(records, f"`{RECORDS.name}`")
        try:
            names = sorted(name for name in os.listdir(records) if not name.startswith("."))
        except OSError as error:
            raise unreadable(records, error) from None
        files: dict[str, str] = {}
        for name in names:
            found = _SPLIT_FILE.fullmatch(name.lower())
            if found and files.setdefault(found[1], name) != name:
                raise BenchError(
                    f"{records} has two files for the split `{found[1]}`: "
                    f"{quoted(files[found[1]])} and {quoted(name)}. Keep one."
                )
        unread = [name for name in names if name not in files.values() and _is_split_like(name)]
        if not files:
            holds = f", only {some(unread or names)}" if names else ""
            raise BenchError(f"{records} is a folder with no split in it{holds}. {_NAMING}")
        paths = {its: str(Path(records, files[its])) for its in OWN_SPLITS if its in files}
        warning = f"{records}: not read as a split: {some(unread, 8)}. {_NAMING}"
        return cls(paths, records, (warning,) if unread else ())

    def record_sets(self, unlabelled: bool) -> dict[str, RecordSet]:
        return {
            split: record_set(given, f"{RECORDS.name}[{split!r}]", unlabelled)
            for split, given in self.given.items()
        }

    def check_has(self, split: str) -> None:
        if split not in self.given:
            raise BenchError(
                f"{self.location} has no split {quoted(split)}. Choose from "
                f"{', '.join(self.given)} with --split (split=)"
                + (", or add it." if split in OWN_SPLITS else ".")
            )

    def distinct_ids(self, surveys: Mapping[str, Survey]) -> tuple[dict[str, list[str]], list[str]]:
        """Each split's ids, and a warning. Predictions join on id, so no two splits share one."""
        counts = Counter(id for survey in surveys.values() for id in survey.ids)
        if not (shared := dict.fromkeys(id for id, count in counts.items() if count > 1)):
            return {split: survey.ids for split, survey in surveys.items()}, []
        # A hashed id repeats only with its request, which is no reason to rename the other rows.
        is_own = bool(shared.keys() - {id for its in surveys.values() for id in its.hashed_ids})
        ids = {
            split: [f"{split}/{id}" if is_own or id in shared else id for id in survey.ids]
            for split, survey in surveys.items()
        }
        example = next(
            f"{split}/{id}" for split in reversed(ids) for id in surveys[split].ids if id in shared
        )
        what, which = ("ids", "Every id") if is_own else ("requests", "Each of their ids")
        return ids, [
            f"{self.location}: {len(shared):,} of the {what} are in more than one split. {which} "
            f"therefore starts with its split, as in {quoted(example, 120)}."
        ]


def _is_split_like(name: str) -> bool:
    """Other files, such as predictions, may lie beside the splits without a warning."""
    words = re.findall(r"[a-z]+", name.lower())
    return not name.lower().endswith(_CODE_AND_PROSE) and any(
        _SPLIT_WORD.fullmatch(word) or get_close_matches(word, OWN_SPLITS, 1, 0.75)
        for word in words
    )
