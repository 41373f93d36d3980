"""Labelled records out of a table: a DataFrame, a dataset, a Parquet file or a CSV file."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from nevkit.core.prediction import is_absent
from nevkit.predictions.arrow import BATCH, rows_of
from nevkit.predictions.datatable import computed
from nevkit.predictions.table_files import is_parquet, parquet_rows
from nevkit.sources.csvfiles import column_name, find_delimiter, read_csv
from nevkit.sources.text import read_pieces, read_text
from nevkit.systemone.answers import unpadded
from nevkit.systemone.layouts import BESIDE

Cells = dict[str, Any]
_HEADERS = ("request", "questions")
_OURS = (*_HEADERS, *BESIDE, "id", "state", "_meta")


def table_rows(table: Any) -> Iterator[Cells]:
    if hasattr(table, "iloc"):
        table = table.reset_index() if table.index.name == "id" else table
        rows = table.itertuples(index=False, name=None)
        yield from (dict(zip(table.columns, cells, strict=True)) for cells in rows)
    elif hasattr(table, "with_format"):
        for batch in table.with_format("arrow").iter(BATCH):
            yield from rows_of(batch)
    else:
        import pyarrow as pa

        for batch in pa.table(computed(table)).to_batches(BATCH):
            yield from rows_of(batch)


def file_rows(path: Path, location: str) -> Iterator[Cells] | None:
    """None for a file that is no table."""
    if is_parquet(path):
        return parquet_rows(path)
    pieces = zip(range(20), read_pieces(path, location, 2**16), strict=False)
    head = [text.strip() for _, (_, text) in pieces if text.strip()]
    if (
        head
        and not head[0].startswith(("{", "["))
        and (delimiter := find_delimiter(head, _HEADERS))
    ):
        lines = (
            cells for _, cells in read_csv(read_text(path, location), delimiter, _HEADERS, location)
        )
        header = [name.strip() for name in next(lines, [])]
        return ({k: v for k, v in zip(header, cells, strict=False) if k and v} for cells in lines)
    return None


def filled(cells: Cells) -> Cells:
    """Without the gaps of a column that only some rows have, and with our columns' usual names."""
    cells = {column_name(k) if column_name(k) in _OURS else k: v for k, v in cells.items()}
    return {k: v for k, v in cells.items() if not is_absent(v) or (k == "state" and v is None)}


class Padding:
    """Arrow gives each nested object the keys of all the others, with nulls.

    A null is also how an option says that it has no description, so all rows are looked at first.
    """

    def __init__(self, records: Iterable[Mapping[str, Any]], from_arrow: bool) -> None:
        self._described: defaultdict[str, set[str]] = defaultdict(set)
        shapes: dict[tuple[str, ...], tuple[str, ...]] = {}
        n_records, is_uniform, has_null, has_gap = 0, True, False, False
        blank: defaultdict[str, set[str]] = defaultdict(set)
        for record in records:
            if not isinstance(questions := _holder(record).get("questions"), dict):
                is_uniform = False
                break
            n_records += 1
            is_uniform &= shapes.setdefault((), tuple(questions)) == tuple(questions)
            has_null |= unpadded(state := _holder(record).get("state")) != state
            for name, question in questions.items():
                has_gap |= question is None
                if isinstance(question, dict) and isinstance(
                    options := question.get("criteria"), dict
                ):
                    is_uniform &= shapes.setdefault((name,), tuple(options)) == tuple(options)
                    for option, text in options.items():
                        (blank if text is None else self._described)[name].add(option)
            if not is_uniform:
                break
        has_gap |= any(options & self._described[name] for name, options in blank.items())
        has_null |= has_gap or bool(blank)
        self.found = is_uniform and n_records > 1 and (has_gap or (from_arrow and has_null))

    def removed(self, record: Cells) -> Cells:
        if not self.found:
            return record
        clean: Cells = unpadded(record)
        for name, question in _holder(record)["questions"].items():
            if isinstance(question, dict) and isinstance(options := question.get("criteria"), dict):
                kept = _holder(clean)["questions"][name]
                labels = [kept.get("label"), *(kept.get("accept") or ())]
                kept["criteria"] = {
                    option: kept["criteria"].get(option)
                    for option, text in options.items()
                    if text is not None or option not in self._described[name] or option in labels
                }
        return clean


def _holder(record: Mapping[str, Any]) -> Mapping[str, Any]:
    request = record.get("request")
    return request if "questions" not in record and isinstance(request, dict) else record
