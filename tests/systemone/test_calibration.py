import json

import numpy as np
import pytest

from nevkit.hf.api import score
from tools.fixtures.steps import answer_with, answered, choice, mixed_records


def test_kevs_65_published_figures(reference):
    folder = reference / "systemone"
    result = score("nev", folder / "predictions.jsonl", records=folder / "records.jsonl", by="task")
    published = json.loads((folder / "published.json").read_text())
    ours = {"all": result, **result["by_task"]}
    names = {"n": "n_calibrated", "acc": "accuracy"}
    gaps = [
        abs(ours[group][names.get(name, name)] - value)
        for group, figures in {"all": published["all"], **published["by_task"]}.items()
        for name, value in figures.items()
    ]
    assert len(gaps) == 65
    assert max(gaps) < 1e-9


def test_the_figures_follow_their_definitions():
    records = mixed_records(300)
    predictions = answered(records)
    result = score("nev", {f"r{n}": p for n, p in enumerate(predictions)}, records=records)

    confidence, right, nll, brier = [], [], [], []
    for found, answers in zip(records, predictions, strict=True):
        for name, question in found["questions"].items():
            answer = answers[name]
            if question["type"] == "noul":
                p, label = np.array([1 - answer["noul"], answer["noul"]]), int(question["label"])
            else:
                p = np.array(list(answer["probabilities"].values()))
                label = list(question["criteria"]).index(question["label"])
            p = p / p.sum()
            confidence.append(p.max())
            right.append(p.argmax() == label)
            nll.append(-np.log(max(p[label], 1e-9)))
            brier.append(((p - np.eye(len(p))[label]) ** 2).sum())
    confidence, right = np.array(confidence), np.array(right)
    bins = np.digitize(confidence, np.linspace(0, 1, 11)[1:-1])
    ece = sum(abs((right - confidence)[bins == b].sum()) for b in range(10)) / len(right)
    aurc = np.mean([(~right[confidence >= c]).mean() for c in confidence])
    expected = {"ece": ece, "aurc": aurc, "nll": np.mean(nll), "brier": np.mean(brier)}
    assert {name: result[name] for name in expected} == pytest.approx(expected, abs=1e-6)


def test_a_confidence_of_exactly_0_7_falls_in_the_lower_bin():
    records = [{"questions": {"q": choice("ab", label)}, "_meta": {"id": label}} for label in "ab"]
    predictions = {"a": {"q": answer_with(a=0.7, b=0.3)}, "b": {"q": answer_with(a=0.65, b=0.35)}}
    assert score("nev", predictions, records=records)["ece"] == pytest.approx(0.175)


def test_resampled_intervals_are_seeded_and_ignore_row_order():
    records = mixed_records(200)
    predictions = {f"r{n}": p for n, p in enumerate(answered(records))}
    first, second = (
        score("nev", predictions, records=rows, resample=True) for rows in (records, records[::-1])
    )
    for name in ("ece", "aurc"):
        low, high = first[f"{name}_ci"]
        assert low < first[name] < high < low + 0.15
        assert second[f"{name}_ci"] == pytest.approx((low, high))
    assert "ece_ci" not in score("nev", predictions, records=records)
