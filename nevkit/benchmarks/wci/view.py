"""A row, its reply and its verdict, as a person reads them."""

from nevkit.benchmarks.wci.verdict import Reason, ReplyVerdict
from nevkit.core.row import Row
from nevkit.core.views import Mistake, Part, Table, Text

_MAX_SHOWN = 6000
_MAX_CELL = 300


def view_reply(row: Row, verdict: ReplyVerdict | None) -> list[Part]:
    columns = row.columns
    facts = [
        ("goal", str(columns["goal"])),
        ("approach", str(columns["approach"])),
        ("expected", str(columns["expected"])),
        ("target in the prompt", "yes" if columns["target_visible"] else "no"),
    ]
    if verdict is not None:
        facts += [("answer", _chosen(verdict)), ("verdict", _verdict(row, verdict))]
        if verdict.coverage is not None:
            facts.append(("coverage", f"{verdict.coverage:g}"))
    parts: list[Part] = [Table(row.id, (), facts)]
    for message in row.request["messages"]:
        parts.append(Text(f"{message['role'].capitalize()} message", _abridged(message["content"])))
    if verdict is not None and verdict.reply is not None:
        parts.append(Text("Reply", _abridged(verdict.reply)))
    return parts


def mistake(row: Row, verdict: ReplyVerdict) -> Mistake:
    from nevkit.benchmarks.wci.why import causes

    columns = row.columns
    return Mistake(
        kind=verdict.reason.value,
        site=str(columns["scenario"]),
        asked=f"{columns['goal']} ({columns['approach']})",
        chosen=_chosen(verdict),
        right=str(columns["expected"]),
        why="; ".join(causes(row, verdict)),
    )


def _chosen(verdict: ReplyVerdict) -> str:
    return _abridged(verdict.answer or verdict.reply or "(nothing)", _MAX_CELL)


def _verdict(row: Row, verdict: ReplyVerdict) -> str:
    why = ": ".join(filter(None, [verdict.reason.value, verdict.detail]))
    if not row.columns["target_visible"] and verdict.reason is not Reason.PASSED:
        why += " (the prompt does not show the target)"
    if verdict.official and verdict.official.passed != verdict.passed:
        why += f"; officially: {verdict.official.reason.value}"
    return why


def _abridged(text: str, limit: int = _MAX_SHOWN) -> str:
    if len(text) <= limit:
        return str(text)
    kept = limit // 2
    return f"{text[:kept]} [… {len(text) - 2 * kept:,} characters …] {text[-kept:]}"
