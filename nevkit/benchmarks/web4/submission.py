"""Reading upstream's submission files, by upstream's rules."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from nevkit.benchmarks.web4.items import CONFIG
from nevkit.benchmarks.web4.meta import META, check_dataset, check_repeats
from nevkit.benchmarks.web4.repeats import Verbatim
from nevkit.benchmarks.web4.source import SPLITS
from nevkit.core import jsontext
from nevkit.core.errors import BenchError, quoted, some
from nevkit.core.faults import Cause, Fault
from nevkit.core.prediction import Details, Prediction, Run
from nevkit.core.row import Reference
from nevkit.sources.jsonfiles import read_json_lines
from nevkit.sources.text import file_encoding, read_head

USAGE = {"inputTokens": "input_tokens", "latencyMs": "latency_ms"}
# Each line's number and content, by item and repeat.
Lines = dict[tuple[str, int], tuple[int, dict[str, Any]]]


def is_submission(head: Sequence[str]) -> bool:
    """Its lines name an `item` where ours have an `id`; a lone meta line names a `dataset`."""
    if _other_layout(head):
        return True
    names_dataset = False
    for text in head:
        try:
            line = jsontext.loads(text)
        except ValueError:
            continue
        match line:
            case {"id": _} if "item" not in line:
                return False
            case {"item": _} if "id" not in line or names_dataset:
                return True
            case {"meta": {"dataset": _}}:
                names_dataset = True
    return names_dataset


def _other_layout(head: Sequence[str]) -> str | None:
    """What a submission was saved as, if pandas or an editor's formatter took it out of lines."""
    first, text = head[0].strip() if head else "", "".join(line[:2000] for line in head)
    if not first.startswith(("{", "[")):
        columns = set(re.findall(r"\w+", first[:2000]))
        return "a table" if {"item", "answers"} <= columns and "id" not in columns else None
    if re.search(r'"(id|prediction)"\s*:', text) or not re.search(r'"(dataset|item)"\s*:', text):
        return None
    if first.startswith("["):
        return "one JSON array"
    if first == "{":
        return "indented JSON"
    if "}\r{" in first:
        return "one line, broken only by carriage returns"
    return "pandas' columns" if re.match(r'\{"\w+":\{"\d+":', first) else None


def read_submission(path: Path, references: Mapping[str, Reference]) -> Run:
    """`references` are by id: those of every item, or of the rows that the user chose."""
    location = str(path)
    if layout := _other_layout(read_head(path)):
        raise BenchError(
            f"{location}: a submission has one JSON object on each line, and this is {layout}. "
            "Save it as JSON Lines; from pandas, to_json(orient='records', lines=True)."
        )
    values = read_json_lines(path, location, strict=True)
    meta = _meta(values, next(iter(references.values())), location)
    repeats = int(meta["repeats"])
    lines, unknown, ignored = _lines_in_use(values, references, repeats, location)
    splits = _whole_splits(lines, references, repeats, location)

    predictions: dict[str, list[Verbatim]] = {}
    usage: dict[str, list[Details]] = {}
    unasked, null_usage = [], []
    for id, reference in references.items():
        for repeat in range(repeats if reference["split"] in splits else 0):
            number, line = lines[id, repeat]
            answers = _answers(line, f"{location}, line {number}")
            if extra := answers.keys() - reference["questions"].keys():
                # A null is Arrow's padding, not an answer.
                unasked += sorted(name for name in extra if answers[name] is not None)
                answers = {name: answers[name] for name in answers if name not in extra}
            predictions.setdefault(id, []).append(Verbatim(answers))
            usage.setdefault(id, []).append(_usage(line, f"{location}, line {number}"))
            if any(line.get(name, 0) is None for name in USAGE):
                null_usage.append(number)
    if unasked:
        what = "answers to questions that their item does not ask"
        ignored.append(_ignored("ignored_answers", what, unasked))
    fixes = list(_fixes(path))
    # Against a chosen part of the data, the file's other lines are no fault of it.
    if not unknown or _is_everything(references):
        if unknown:
            ignored.insert(0, _ignored("unknown_items", "lines for unknown items", unknown))
        if len(splits) < len(SPLITS):
            fixes.append(f"it answers the {splits[0]} split only, which was scored alone")
    warnings = [f"{location}: {why}. Upstream would reject this file." for why in fixes]
    if null_usage:
        warnings.append(
            f"{location}: a null `inputTokens` or `latencyMs` counts as 0, as it does upstream "
            f"({len(null_usage):,}: line {some(sorted(null_usage))}). pandas writes null for an "
            "absent field; remove it to leave the line out of `usage`."
        )
    name = meta.get("engineVersion") or meta.get("engine")
    return Run(
        name=name if isinstance(name, str) else path.name,
        location=location,
        predictions={id: Prediction(its, usage[id]) for id, its in predictions.items()},
        meta={"config": CONFIG, "split": splits, "engine": meta.get("engine"), "repeats": repeats},
        options={"meta": META.check(meta)},
        locations={id: f"{location}, line {lines[id, 0][0]}" for id in predictions},
        warnings=warnings,
        faults=ignored,
    )


def _meta(values: Iterator[tuple[int, Any]], reference: Reference, location: str) -> dict[str, Any]:
    number, line = next(values, (1, None))
    if (meta := _meta_in(line)) is None:
        later = next((n for n, other in values if _meta_in(other) is not None), None)
        example = '{"meta": {"engine": "mine", "dataset": "v1", "repeats": 1}}'
        fix = f"Move line {later} to the top" if later else f"Add a first line such as {example}"
        raise BenchError(f"{location}, line {number}: a submission starts with its meta. {fix}.")
    check_dataset(meta, reference, f"{location}, line {number}")
    check_repeats(meta, f"{location}, line {number}")
    return meta


def _meta_in(line: Any) -> dict[str, Any] | None:
    meta = line.get("meta") if isinstance(line, dict) else None
    return meta if isinstance(meta, dict) else None


def _lines_in_use(
    values: Iterator[tuple[int, Any]], known: Mapping[str, Reference], repeats: int, location: str
) -> tuple[Lines, list[str], list[Fault]]:
    """Also the unknown items, and what else was ignored."""
    lines: Lines = {}
    unknown, surplus, replaced = [], [], []
    for number, line in values:
        if not isinstance(line, dict) or not isinstance(line.get("item"), str):
            if _meta_in(line) is not None:
                raise BenchError(
                    f"{location}, line {number}: a second meta line. If files were joined, keep "
                    "only the first one's."
                )
            raise BenchError(
                f"{location}, line {number}: it names no `item`. After the meta, each line is an "
                "object with `item`, `repeat` and `answers`."
            )
        if line["item"] not in known:
            unknown.append(line["item"])
        elif (repeat := _repeat(line, f"{location}, line {number}")) >= repeats:
            surplus.append(number)
        else:
            if (line["item"], repeat) in lines:
                replaced.append(lines[line["item"], repeat][0])
            lines[line["item"], repeat] = number, line
    if not lines:
        found = (
            f"its items, such as {quoted(unknown[0])}, are unknown" if unknown else "it is empty"
        )
        raise BenchError(
            f"{location}: no line answers an item of this data ({found}). Check that the file was "
            "made from the same data (--data, --demo)."
        )
    ignored = {
        "lines_beyond_repeats": ("lines with a repeat beyond meta.repeats", surplus),
        "replaced_lines": ("lines replaced by a later one for the same item and repeat", replaced),
    }
    faults = [_ignored(name, what, its, "line ") for name, (what, its) in ignored.items() if its]
    return lines, unknown, faults


def _ignored(name: str, what: str, found: Sequence[object], prefix: str = "") -> Fault:
    cause = Cause(name, what, "{run}: ignored, as upstream does: " + what + " ({n}: {first}).")
    return Fault(cause, prefix + some(dict.fromkeys(found)), len(found))


def _is_everything(references: Mapping[str, Reference]) -> bool:
    sizes = {r["columns"]["site"]: r["n_rows"] for r in references.values()}
    sites = {r["split"]: len(r["sites"]) for r in references.values()}
    return (len(sites), sum(sites.values()), sum(sizes.values())) == (
        len(SPLITS),
        len(sizes),
        len(references),
    )


def _repeat(line: Mapping[str, Any], location: str) -> int:
    match line.get("repeat"):
        case bool():
            pass
        case int(repeat) if repeat >= 0:
            return repeat
        case float(number) if number >= 0 and number.is_integer():
            return int(number)
        case "0" | "1" | "2" as digit:
            return int(digit)
    found = quoted(line["repeat"]) if "repeat" in line else "absent"
    raise BenchError(f"{location}: `repeat` is {found}. Set it to a whole number, counting from 0.")


def _whole_splits(
    lines: Lines, references: Mapping[str, Reference], repeats: int, location: str
) -> list[str]:
    present = {references[id]["split"] for id, _ in lines}
    lacking = [
        f"{id}, repeat {repeat}"
        for id, reference in references.items()
        for repeat in range(repeats)
        if reference["split"] in present and (id, repeat) not in lines
    ]
    if lacking:
        raise BenchError(
            f"{location}: there is no line for {some(lacking)}. A submission needs one for every "
            f"item of a split and each of its {repeats} repeat(s). Add them; an item that was "
            'not answered takes "answers": {}.'
        )
    return [split for split in SPLITS if split in present]


def _answers(line: Mapping[str, Any], location: str) -> dict[str, Any]:
    answers = line.get("answers")
    if isinstance(answers, dict):
        return answers
    if answers == []:
        return {}
    raise BenchError(
        f"{location}: `answers` is absent, null or not an object. Give the answers by question id, "
        "or {} if there are none."
    )


def _usage(line: Mapping[str, Any], location: str) -> Details:
    usage: dict[str, Any] = {}
    for theirs, ours in USAGE.items():
        if theirs in line:
            usage[ours] = 0 if line[theirs] is None else line[theirs]
            if not is_amount(usage[ours]):
                raise BenchError(
                    f"{location}: `{theirs}` is {quoted(line[theirs])}. Give a number or omit it."
                )
    return Details(**usage)


def is_amount(value: Any) -> bool:
    """A number that can be averaged and rounded without overflow."""
    return type(value) in (int, float) and abs(value) < math.ldexp(1, 900)


def _fixes(path: Path) -> Iterator[str]:
    encoding = file_encoding(path)
    if encoding != "utf-8":
        found = "a byte-order mark" if encoding == "utf-8-sig" else f"{encoding.upper()} text"
        yield f"it holds {found}, and was read as if it were plain UTF-8"
    with path.open("rb") as stream:
        packed = stream.read(2) == b"\x1f\x8b"
    if packed != path.name.endswith(".gz"):
        yield f"it is {'' if packed else 'not '}gzipped, unlike what its name says"
