"""A row's questions, each as plain values of one shape."""

from collections.abc import Iterator
from typing import Any

from nevkit.core.row import Row
from nevkit.inference.engines.encoder.reading import joined
from nevkit.systemone.protocol import option_name, options_of
from nevkit.systemone.texts import State, context_of, options_as_text, plain
from nevkit.training.records import labelled_record
from nevkit.training.teacher import Lesson

NO_LABEL = -1


def questions_of(row: Row, lesson: Lesson) -> Iterator[dict[str, Any]]:
    state = State(row.request.get("state"))
    labelled = (labelled_record(row, lesson, (), soft_targets=False) or {}).get("questions", {})
    for name, question in row.request["questions"].items():
        if not (options := options_of(question)):
            continue
        labels = labelled.get(name, {})
        right = labels.get("accept", [labels["label"]]) if labels else []
        accepted = [options.index(option_name(answer)) for answer in right]
        match labels.get("teacher"):
            case {"probabilities": dict(given)} if all(
                type(p) in (int, float) for p in given.values()
            ):
                taught = [float(given.get(option, 0)) for option in options]
            case _:
                taught = []
        yield {
            "id": row.id,
            "question": plain(name),
            "kind": plain(row.reference["questions"][name]["kind"]),
            "context": joined(context_of(state, name, question)),
            "options": list(options_as_text(state, name, question)),
            "option_names": list(map(plain, options)),
            "label": next(iter(accepted), NO_LABEL),
            "accepted": accepted,
            "labelled_by": "teacher"
            if labels.get("labelled_by") == "teacher"
            else "data" * bool(labels),
            "teacher_probabilities": taught,
        }
