"""Scores of any benchmarks as Markdown, for a model's card."""

from collections.abc import Iterator, Sequence
from statistics import median

from nevkit.analysis.gates.shortfalls import carried, lacking
from nevkit.analysis.published import is_part
from nevkit.core.errors import printable
from nevkit.core.faults import TRUNCATED
from nevkit.core.row import COMPARABLE_DATA
from nevkit.core.views import Part, Table
from nevkit.render.markdown import render
from nevkit.render.numbers import NOTHING, interval, number, percent
from nevkit.scoring.result import Result
from nevkit.scoring.tables import breakdown_table
from nevkit.systemone.calibration import ECE

_HEADER = ("Run", "Model", "Benchmark", "Figure", "Value", "95% interval", "Rows", "ECE")


def model_card(results: Sequence[Result]) -> str:
    lines = [line for n, result in enumerate(results, 1) for line in _lines(n, result)]
    parts: list[Part] = [Table("", (*_HEADER, "Median latency", "Notes"), lines)]
    for n, result in enumerate(results, 1):
        for column in result.by:
            table = breakdown_table(result.task, column, result.figures[f"by_{column}"])
            parts.append(Table(f"Run {n}, by {column}", table.header, table.lines))
    # A block keeps them fit to copy. Each is one line after a number, so none can close it.
    signatures = "".join(
        printable(f"{n}  {result.signature}").replace("\n", "\\n") + "\n"
        for n, result in enumerate(results, 1)
    )
    return f"{render(parts)}\nSignatures, by run:\n\n```text\n{signatures}```\n"


def _lines(n: int, result: Result) -> Iterator[tuple[str, ...]]:
    """One for each main rate. What is true of the whole run stands in the first."""
    info, figures, signature = result.task.info, result.figures, result.signature
    # Records that are not steps have only a part of the task's figures.
    scored = [name for name in info.rates if figures.get(name) is not None]
    rates = [name for name in info.brief_rates if name in scored] or scored[:1] or info.rates[:1]
    about = ", ".join(filter(None, (signature.config, signature.split, signature.protocol)))
    before = (str(n), result.name, f"{signature.benchmark} ({about})")
    ece = number(figures.get(ECE.name))
    if around := figures.get(f"{ECE.name}_ci"):
        ece += f" ({interval(around, as_percent=False)})"
    after = (f"{figures['n_rows']:,}", ece, _latency(result), "; ".join(_notes(result)))
    for name in rates:
        metric = info.by_name[name]
        label = metric.label + ("" if metric.higher_is_better else " (lower is better)")
        value = percent(figures.get(name)), interval(figures.get(f"{name}_ci"))
        yield (*before, label, *value, *after)
        before, after = ("", "", ""), ("", "", "", "")


def _latency(result: Result) -> str:
    """Of one request. An episode makes many, and its score has their median."""
    if result.task.info.request_format == "episode":
        times = [result.figures.get("request_ms_median")]
    else:
        by_id = result.predictions_by_id()
        answered = (by_id[verdict.id] for verdict in result.leading_verdicts() if verdict.answered)
        times = [details.latency_ms for its in answered for details in its.details]
    known = [ms for ms in times if isinstance(ms, int | float) and 0 <= ms < 2**53]
    if not known:
        return NOTHING
    middle = median(known)
    return f"{middle:,.0f} ms" if middle >= 10 else f"{middle:.2g} ms"


def _notes(result: Result) -> Iterator[str]:
    """A card is read without the warnings, so what limits a figure stands beside it."""
    signature, figures = result.signature, result.figures
    if signature.data not in (*COMPARABLE_DATA, "edited"):
        yield f"{signature.data} data"
    if signature.is_edited:
        yield "edited requests"
    if is_part(result):
        yield "only a part of the rows"
    yield from (f"incomplete: {reason}" for reason in lacking(result))
    if figures["n_unanswered"]:
        yield f"{figures['n_unanswered']:,} unanswered"
    if figures["n_invalid"]:
        yield f"{figures['n_invalid']:,} invalid"
    if n_cut := figures["faults"].get(TRUNCATED.name):
        yield f"{n_cut:,} {TRUNCATED.label}"
    if "settings" in signature.options:
        yield "changed settings"
    if result.run.meta.get("mixed"):
        yield "may mix the answers of two models"
    task, references = result.task, result.references
    usual = task.resolve_options(references, {o.name: o.default for o in task.info.scoring_options})
    for name, value in task.info.signed(result.options).items():
        if value != task.info.signed(usual).get(name):
            yield f"scored with {name} {value}"
    yield from carried(result)
