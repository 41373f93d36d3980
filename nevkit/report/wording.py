"""Figures as the page names and explains them. One that is not listed goes by its key."""

_FIGURES = {
    "steps_fully_right": ("Steps fully right", "Operation and target both right"),
    "steps_fully_right_answered": ("Answered steps fully right", "Unanswered steps left out"),
    "accuracy": ("Question accuracy", "All labelled questions"),
    "accuracy_operation": ("Operation accuracy", "What to do"),
    "accuracy_target": ("Target accuracy", "On which element"),
    "accuracy_value": ("Value accuracy", "With which input"),
    "accuracy_done": ("Done accuracy", "Whether a condition holds"),
    "decision_accuracy": ("Decision accuracy", "Labels that the page meets, whoever decided"),
    "raw_accuracy": ("Raw accuracy", "The engine's own answers that are right"),
    "invariant_pass_rate": ("Invariant pass rate", "Checks of the whole page that hold"),
    "engine_share": ("Engine share", "Labelled decisions that the engine made"),
    "engine_only_decision_accuracy": ("Engine-only decision accuracy", "No fall-back to the rules"),
    "engine_only_invariant_pass_rate": ("Engine-only invariants", "No fall-back to the rules"),
    "pass_rate": ("Pass rate", "Rows that pass, under the scoring named above"),
    "official_pass_rate": ("Official pass rate", "The same replies under upstream's rule"),
    "pass_rate_as_published": ("Pass rate as published", "With the archive's own verdicts"),
    "final_action_accuracy": ("Final action accuracy", "Right element, whatever the plan"),
    "pass_rate_visible": ("Pass rate, target visible", "Rows whose prompt shows the target"),
    "official_final_action_accuracy": ("Official final action accuracy", "Under upstream's rule"),
    "decoy_rate": ("Decoy rate", "Chose a decoy: lower is better"),
    "ece": ("ECE", ""),
    "nll": ("NLL", ""),
    "aurc": ("AURC", ""),
}


def in_words(key: str) -> str:
    return _FIGURES[key][0] if key in _FIGURES else key.replace("_", " ").capitalize()


def meaning(key: str) -> str:
    return _FIGURES[key][1] if key in _FIGURES else ""
