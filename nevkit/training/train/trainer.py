"""The training itself, on `transformers.Trainer`."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
import transformers

from nevkit.core.errors import BenchError, say
from nevkit.inference.engines.encoder.model import Encoder
from nevkit.render.numbers import percent
from nevkit.render.progress import progress_bar
from nevkit.training.train.examples import Drawn, Examples
from nevkit.training.train.recipe import Recipe, steps_apart

_WARM_UP = 0.06
_SCORE = "eval_score"


class Arguments(transformers.TrainingArguments):  # type: ignore[misc]
    @classmethod
    def of(cls, recipe: Recipe, checkpoints: Path) -> "Arguments":
        """Making them joins the other processes, if there are any."""
        return cls(
            output_dir=str(checkpoints),
            per_device_train_batch_size=recipe.batch_size,
            learning_rate=recipe.learning_rate,
            weight_decay=0.01,
            seed=recipe.seed,
            use_cpu=not torch.accelerator.is_available(),
            eval_strategy="steps",
            eval_steps=1,
            save_steps=1,
            save_total_limit=2,
            load_best_model_at_end=True,
            metric_for_best_model=_SCORE,
            greater_is_better=True,
            logging_strategy="no",
            report_to="none",
            disable_tqdm=True,
            remove_unused_columns=False,
            dataloader_pin_memory=False,
        )

    @property
    def n_gpu(self) -> int:
        """Several GPUs need a process each: `DataParallel` can split only tensors."""
        return min(int(super().n_gpu), 1)


class _Loss(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.network, self._encoder = encoder.network, encoder

    def forward(self, examples: Sequence[Drawn]) -> dict[str, Any]:
        logits = self._encoder.score([its.encoded for its in examples])
        sizes = [len(its.encoded.texts) for its in examples]
        losses = [
            weight * (own[among].logsumexp(0) - own[right].logsumexp(0))
            for example, own in zip(examples, logits.split(sizes), strict=True)
            for right, among, weight in example.contests
        ]
        return {"loss": torch.stack(losses).sum() / len(examples)}


class _Progress(transformers.TrainerCallback):  # type: ignore[misc]
    bar: Any = None

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if state.is_world_process_zero:
            self.bar = progress_bar(state.max_steps, state.global_step, "steps")

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if self.bar is not None:
            self.bar.update()
        if state.global_step == state.max_steps:
            control.should_evaluate = control.should_save = True

    def on_log(self, args: Any, state: Any, control: Any, logs: Any, **_: Any) -> None:
        if self.bar is not None and _SCORE in logs:
            self.bar.clear()
            step = f"{state.global_step:,} of {state.max_steps:,}"
            say(f"Step {step}: {percent(logs[_SCORE])} on held-out rows.")


class _Trainer(transformers.Trainer):  # type: ignore[misc]
    score: Callable[[], float]
    control: Any

    def evaluate(self, *_: Any, **__: Any) -> dict[str, float]:
        if not all(weights.isfinite().all() for weights in self.model.parameters()):
            raise BenchError("The training diverged. Lower --learning-rate (learning_rate=).")
        # Of equal checkpoints, the later one wins.
        metrics = {_SCORE: self.score() + 1e-15 * self.state.global_step}
        self.log(dict(metrics))
        self.control = self.callback_handler.on_evaluate(
            self.args, self.state, self.control, metrics
        )
        return metrics


def fit(
    encoder: Encoder,
    examples: Examples,
    arguments: Arguments,
    steps: int,
    score: Callable[[], float],
) -> dict[int, float]:
    """Leaves the encoder with its best weights. Returns each checkpoint's score, by its step."""
    arguments.max_steps, arguments.warmup_steps = steps, round(_WARM_UP * steps)
    arguments.eval_steps = arguments.save_steps = steps_apart(steps)
    # All passes are one epoch, so that each showing of an example has an index of its own.
    examples.n_draws = steps * arguments.train_batch_size * arguments.world_size
    progress = _Progress()
    trainer = _Trainer(
        _Loss(encoder),
        arguments,
        data_collator=lambda drawn: {"examples": drawn},
        train_dataset=examples,
        eval_dataset=[],
        callbacks=[progress],
    )
    trainer.score = score
    trainer.remove_callback(transformers.PrinterCallback)
    if (last := _last_checkpoint(Path(arguments.output_dir))) and trainer.is_world_process_zero():
        say(f"Resuming from {last}.")
    try:
        trainer.train(resume_from_checkpoint=last)
    finally:
        if progress.bar is not None:
            progress.bar.close()
    return {
        its["step"]: round(its[_SCORE], 8) for its in trainer.state.log_history if _SCORE in its
    }


def _last_checkpoint(folder: Path) -> str | None:
    """A kill may have left a newer one unfinished. Its state is written last."""
    whole = {}
    for path in folder.glob("checkpoint-*/trainer_state.json"):
        with suppress(ValueError):
            whole[transformers.TrainerState.load_from_json(path).global_step] = str(path.parent)
    return whole[max(whole)] if whole else None
