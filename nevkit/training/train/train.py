"""`train`: checking what is asked, and the steps from the data to the saved model."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nevkit import __version__
from nevkit.core.errors import BenchError, say
from nevkit.inference.engines.local.checkpoint import check_installed
from nevkit.inference.engines.local.weights import weights_digest
from nevkit.predictions.selection import Selection
from nevkit.render.shown import ShownDict
from nevkit.scoring.score import Scorable
from nevkit.training.train import recipe as recipes
from nevkit.training.train.card import model_card, tables_of
from nevkit.training.train.folder import Folder
from nevkit.training.train.sources import Source, sources_of

if TYPE_CHECKING:
    from nevkit.inference.engines.encoder.model import Encoder
    from nevkit.training.train.examples import Examples


def train(
    selections: Sequence[Selection],
    path: Path,
    recipe: recipes.Recipe,
    teacher: Scorable | None,
    overwrite: bool,
) -> ShownDict:
    if teacher is not None and selections[1:]:
        raise BenchError(
            "A teacher answers one set of rows. To train on several, `export` that one with its "
            "teacher, and add the file to --records (records=)."
        )
    check_installed("Training", "torch", "transformers", "accelerate")
    folder, sources = Folder(path), sources_of(selections)
    if Path(recipe.base).expanduser().resolve() == path.resolve():
        raise BenchError(
            f"{path} is the base, which training would replace. Choose another folder."
        )

    from accelerate.utils import broadcast_object_list

    from nevkit.training.train.base import about_base, load_base
    from nevkit.training.train.held_out import HeldOut, mean_score
    from nevkit.training.train.trainer import Arguments, fit

    encoder, base = load_base(recipe.base, recipe.seed), about_base(recipe.base)
    examples = _examples(encoder, sources, teacher, recipe.seed)
    picking = [HeldOut(source.held_out.sample(recipes.ROWS_TO_PICK_BY)) for source in sources]
    arguments = Arguments.of(recipe, folder.checkpoints)
    steps, is_main = recipe.steps(examples.n_examples, arguments.world_size), arguments.should_save
    settings = asdict(recipe) | {
        # Without the new head, which follows from the seed.
        "base": weights_digest(getattr(encoder.network.base_model, "encoder", encoder.network)),
        "max_steps": steps,
        "processes": arguments.world_size,
        "data": [examples.digest, *(source.held_out.signature() for source in sources)],
    }
    with ExitStack() as stack:
        if is_main:
            stack.enter_context(folder.locked())
        (outcome,) = broadcast_object_list([folder.begin(settings, overwrite) if is_main else None])
        if is_main:
            passes = steps * recipe.batch_size * arguments.world_size / examples.n_examples
            plan = f"{steps:,} steps are {passes:.2g} passes over {examples.n_examples:,} examples."
            say(f"{path} is trained already." if outcome else plan)
        if outcome is None:
            scores = fit(encoder, examples, arguments, steps, lambda: mean_score(encoder, picking))
            outcome = {
                "version": __version__,
                "base": base,
                "parameters": encoder.network.num_parameters(),
                "examples": examples.n_examples,
                "shortened": examples.n_shortened,
                "has_teacher": teacher is not None,
                "steps": steps,
                "best_step": max(scores, key=lambda step: (scores[step], step)),
                "checkpoints": [{"step": step, "score": its} for step, its in scores.items()],
                **_calibrated(encoder, sources),
            }
            if is_main:
                folder.finish(settings, outcome, lambda draft: _save(encoder, outcome, draft))
                say(f"Wrote {path}. As an engine it is hf:{path}.")
        arguments.distributed_state.wait_for_everyone()
    return ShownDict({"path": str(path), **outcome}, tables_of(outcome), outcome["warnings"])


def _examples(
    encoder: "Encoder", sources: Sequence[Source], teacher: Scorable | None, seed: int
) -> "Examples":
    from nevkit.training.train.examples import Examples

    examples = Examples(encoder, seed)
    for source in sources:
        before = examples.n_examples
        for record in source.records(teacher):
            examples.add(record)
        if examples.n_examples == before:
            raise BenchError(
                f"{source.name}: no row to learn from has a labelled question with a choice of "
                "options. Choose more rows, or pass --teacher (teacher=)."
            )
    return examples


def _calibrated(encoder: "Encoder", sources: Sequence[Source]) -> dict[str, Any]:
    """Gives the encoder its temperature."""
    from nevkit.training.train.held_out import HeldOut, doubts_about, temperature_of

    parts = [HeldOut(source.held_out.sample(recipes.ROWS_TO_CALIBRATE_ON)) for source in sources]
    answers = [part.answers(encoder) for part in parts]
    fitted = temperature_of(parts, answers)
    encoder.trained["temperature"] = fitted or 1.0
    facts = []
    for source, part, given in zip(sources, parts, answers, strict=True):
        before, after = part.score(given), part.score(given, fitted)
        metric = part.metric(after)
        facts.append(
            {
                "name": source.name,
                "license": source.license,
                "rows": len(source.learnt.references),
                "signature": source.learnt.signature(),
                "held_out": source.held_out_as,
                "held_out_rows": len(part.references),
                "held_out_signature": after["signature"],
                "metric": metric,
                "score": after[metric],
                "score_ci": list(after[f"{metric}_ci"] or ()) or None,
                "ece_before": before.get("ece"),
                "ece": after.get("ece"),
            }
        )
    return {"temperature": fitted or 1.0, "sources": facts, "warnings": doubts_about(fitted)}


def _save(encoder: "Encoder", outcome: Mapping[str, Any], draft: Path) -> None:
    encoder.network.save_pretrained(draft)
    encoder.tokenizer.save_pretrained(draft)
    (draft / "README.md").write_text(model_card(outcome), "utf-8")
