"""A score as the YAML that a model repository keeps in `.eval_results/`."""

import yaml

from nevkit.core.errors import BenchError
from nevkit.core.task import Scored
from nevkit.scoring.signature import Signature
from nevkit.scoring.tables import cell
from nevkit.sources.hub import check_repo


def default_task_id(config: str, split: str, rate: str) -> str:
    """As `build` lists it in the dataset's `eval.yaml`."""
    return f"{config}_{split}_{rate}"


def eval_results(
    result: Scored,
    signature: Signature,
    dataset_id: str,
    task_id: str | None,
    revision: str | None,
    source_url: str | None,
) -> str:
    try:
        from huggingface_hub import EvalResultEntry, eval_result_entries_to_yaml
    except ImportError:
        raise BenchError(
            "This huggingface_hub is too old to write .eval_results. Run "
            "`pip install --upgrade huggingface_hub`."
        ) from None
    check_repo(dataset_id)
    rates = [name for name in result.task.info.rates if result.figures.get(name) is not None]
    if not rates:
        raise BenchError("This score has no rate to publish. Score rows that have labels.")
    entries = [
        EvalResultEntry(
            dataset_id=dataset_id,
            task_id=task_id or default_task_id(signature.config, signature.split, name),
            value=float(result.figures[name]),
            dataset_revision=revision,
            source_url=source_url,
            notes=_notes(result, signature, name),
        )
        for name in (rates[:1] if task_id else rates)
    ]
    return yaml.safe_dump(eval_result_entries_to_yaml(entries), sort_keys=False, width=2**16)


def _notes(result: Scored, signature: Signature, name: str) -> str:
    """A model's page shows the value alone, so what it rests on goes here."""
    figures, brief = result.figures, result.task.info.brief
    notes = [] if signature.data == "official" else [f"{signature.data} data"]
    notes.append(f"{name} on {figures['n_rows']} rows, {figures['n_unanswered']} unanswered")
    if interval := figures.get(f"{name}_ci"):
        notes.append(f"95% interval {interval[0]:.4f} to {interval[1]:.4f}")
    if name == brief[0]:
        beside = (other for other in brief[1:] if figures.get(other) is not None)
        notes += [f"{other} {cell(result.task, other, figures)}" for other in beside]
    return "; ".join([*notes, str(signature)])
