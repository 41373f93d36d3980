"""A leaderboard's lines as plain data, and as tables to read."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any

from nevkit.analysis.leaderboard.lines import Line
from nevkit.core import registry
from nevkit.core.faults import TRUNCATED
from nevkit.core.task import Task
from nevkit.core.views import Part, Table, Text
from nevkit.render.numbers import NOTHING, interval, number, percent

BLIND = "blind baseline"
_NOT_COMPARABLE = "not comparable"
_CUT = "requests cut"
_COUNTS = ("n_rows", "n_unanswered", "n_invalid")


def records_of(task: Task, lines: Sequence[Line]) -> list[dict[str, Any]]:
    """Of a run's breakdowns only those that are published: others may name private things."""
    published = [key for line in lines if line.is_published for key in line.row.figures]
    rates = [key for name in task.info.rates for key in (name, f"{name}_ci")]
    keys = dict.fromkeys([*rates, *task.info.others, *_COUNTS, *published])
    return [
        {
            "rank": line.rank,
            "name": line.row.name,
            "id": line.row.id if line.is_published else None,
            "published": line.is_published,
            "config": line.result.task.config if line.result else task.config,
            "split": line.row.split,
            "protocol": line.row.protocol,
            **line.row.options,
            "data": line.result.signature.data if line.result else "official",
            "comparable": not line.reasons,
            "not_comparable": list(line.reasons),
            **{key: line.row.figures[key] for key in keys if key in line.row.figures},
            TRUNCATED.name: n_cut(line),
            "counts": dict(line.row.counts),
            "signature": str(line.result.signature) if line.result else None,
            "credit": line.row.credit,
            **(asdict(line.blind) if line.blind else {}),
        }
        for line in lines
    ]


def flat_records(records: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """One scalar in each cell, and the same keys in every record."""
    flat = [dict(_cells("", record)) for record in records]
    keys = dict.fromkeys(key for record in sorted(flat, key=len, reverse=True) for key in record)
    return [{key: record.get(key) for key in keys} for record in flat]


def _cells(prefix: str, record: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if key == "counts":
            yield from ((f"{prefix}{name}_of", count) for name, count in value.items())
        elif key.endswith("_ci"):
            ends = (f"{prefix}{key}_low", f"{prefix}{key}_high")
            yield from zip(ends, value or (None, None), strict=True)
        elif isinstance(value, dict):
            yield from _cells(f"{prefix}{key}/", value)
        else:
            yield prefix + key, "; ".join(map(str, value)) if isinstance(value, list) else value


def board_parts(task: Task, lines: Sequence[Line], ranking: Sequence[str]) -> list[Part]:
    apart = _named_apart(lines)
    own = registry.benchmark(task.benchmark).board(task, [line.row for line in apart])
    table = _marked(own or _table(task, apart, ranking), lines)
    notes = [f"{own.title}." if own else None, *notes_on(lines, intervals=not own)]
    return [replace(table, title=_title(task, lines)), Text("", "\n".join(filter(None, notes)))]


def _named_apart(lines: Sequence[Line]) -> list[Line]:
    """A run of a published model has that model's name."""
    taken = {line.row.name for line in lines if line.result is not None}

    def name(line: Line) -> str:
        if line.blind:
            return f"{line.row.name} ({BLIND})"
        is_taken = line.is_published and line.row.name in taken
        return f"{line.row.name} (published)" if is_taken else line.row.name

    return [replace(line, row=replace(line.row, name=name(line))) for line in lines]


def _marked(table: Table, lines: Sequence[Line]) -> Table:
    """With last columns of cut requests and of reasons, where any line has some."""
    if any(map(n_cut, lines)):
        table = _with_column(table, _CUT, [number(n_cut(line)) for line in lines])
    if any(line.reasons for line in lines):
        table = _with_column(table, _NOT_COMPARABLE, [line.row.caveat or "" for line in lines])
    return table


def _with_column(table: Table, name: str, column: Sequence[str]) -> Table:
    lines = [(*cells, cell) for cells, cell in zip(table.lines, column, strict=True)]
    return replace(table, header=(*table.header, name), lines=lines)


def n_cut(line: Line) -> int | None:
    """Nobody has published theirs."""
    return line.result.figures["faults"].get(TRUNCATED.name, 0) if line.result else None


def notes_on(lines: Sequence[Line], intervals: bool) -> Iterator[str]:
    """A ranked run's settings, who published the rows, their intervals, and the blind lines."""
    credited: dict[str, list[str]] = {}
    for line in lines:
        if line.rank and line.result and "settings" in line.result.signature.options:
            yield f"{line.row.name} ran with {line.result.signature.options['settings']}."
        if line.row.credit:
            credited.setdefault(line.row.credit, []).append(line.row.name)
    for credit, names in credited.items():
        yield f"Published ({', '.join(dict.fromkeys(names))}): {credit.rstrip('.')}."
    if not credited:
        yield "Nothing is published for these rows."
    elif intervals:
        yield "Intervals of published rows come from their counts alone, and may be too narrow."
    for line in lines:
        if blind := line.blind:
            rows = f"rows of {blind.run}" if blind.run else f"{blind.data} rows"
            yield (
                f"{line.row.name} is the best {BLIND} (of {', '.join(blind.tried)}) on "
                f"{line.row.figures['n_rows']:,} {rows} ({line.row.split}). It has no model, never "
                "reads the instruction, and is not ranked."
            )


def rates_of(task: Task, lines: Sequence[Line], ranking: Sequence[str]) -> list[str]:
    """The rates worth a column, the one that ranks first."""
    # Records that are not steps have none of the usual rates, so each line's first is kept.
    firsts = (
        next((name for name in task.info.rates if _values([line], name)), ranking[0])
        for line in lines
    )
    names = dict.fromkeys([ranking[0], *task.info.brief_rates, *ranking, *firsts])
    return [name for name in names if name == ranking[0] or _values(lines, name)]


def _values(lines: Sequence[Line], name: str) -> list[Any]:
    found = (line.row.figures.get(name) for line in lines)
    return [value for value in found if value is not None]


def _title(task: Task, lines: Sequence[Line]) -> str:
    leading = [line.row for line in lines if line.is_published]
    leading = leading or [line.row for line in lines[:1]]
    about = [task.config, *dict.fromkeys(row.split for row in leading)]
    for row in leading[:1]:
        terms = {"protocol": row.protocol, **row.options}
        about += [f"{name} {value}" for name, value in terms.items() if value is not None]
    return f"{task.benchmark} leaderboard ({', '.join(about)})"


def _table(task: Task, lines: Sequence[Line], ranking: Sequence[str]) -> Table:
    lead, *rates = rates_of(task, lines, ranking)
    flags = [name for name in task.info.others if any(v is True for v in _values(lines, name))]
    splits = ["split"] if len({line.row.split for line in lines if line.rank}) > 1 else []
    cells = [
        (
            str(line.rank or NOTHING),
            (row := line.row).name,
            *(row.split for _ in splits),
            percent(row.figures.get(lead)),
            interval(row.figures.get(f"{lead}_ci")),
            number(row.counts.get(lead)),
            *(percent(row.figures.get(name)) for name in rates),
            *(number(row.figures.get(name)) for name in flags),
        )
        for line in lines
    ]
    return Table("", ("rank", "name", *splits, lead, "95% interval", "of", *rates, *flags), cells)
