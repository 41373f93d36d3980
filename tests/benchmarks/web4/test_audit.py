"""The audit: its figures on the real data, a clean benchmark, and faults planted in that."""

import pytest

from nevkit.benchmarks.web4.benchmark import BENCHMARK
from nevkit.benchmarks.web4.page import REGIONS
from nevkit.core.options import DataOptions
from nevkit.hf.api import audit
from tests.support.web4 import TASK
from tools.web4_demo import visits
from tools.web4_layout import Site, source, write_dataset

pytestmark = pytest.mark.slow

KNOWING = {"heuristics": [{"when": {"wants": ["nothing"]}, "relevant": False}]}
MISLED = {"heuristics": [{"when": {}, "relevant": False, "region": "footer"}]}
OUTCOMES = {"A.salience": range(4), "C.region": list(REGIONS), "C.prominence": range(3)}


def findings(folder):
    return {
        finding.check: finding
        for finding in BENCHMARK.audit(TASK, DataOptions(data_dir=str(folder)))
    }


def made_up(folder, *, rules=MISLED, shown=True, unlabelled=None, n_visits=40, varied=False):
    """One source that half of the visitors want, and labels of every kind."""

    def labels(visit):
        wanted = visit.situation["wants"] == "news"
        yield "A.relevance", "news", [wanted]
        hour = int(visit.situation["hour"])
        every = {"A.salience": [2], "C.region": ["primary"], "C.prominence": [1]}
        if varied:
            every = {kind: [its[hour % len(its)]] for kind, its in OUTCOMES.items()}
        for id in ("notice", "news") if wanted else ("notice",):
            yield from ((kind, id, accept) for kind, accept in every.items() if kind != unlabelled)

    def site(name):
        sources = [
            source("news", "record", f"{name} news", (shown, "standard", "primary", 1), **rules),
            source("notice", "record", "A notice", (True, "standard", "primary", 1)),
        ]
        every = visits(wants=("news", "nothing"), hour=tuple(map(str, range(20))))
        return Site(name, name, name, sources, every[:n_visits], labels)

    write_dataset(folder, [site("dev"), site("test")], "made-up")
    return folder


def raised(folder):
    return {check for check, finding in findings(folder).items() if finding.raised}


def test_the_real_flaws_are_found(reference):
    useless, rounding, unused, audience = findings(reference / "web4/data/v1").values()
    assert useless.raised
    assert useless.figures["meet_the_challenge"] == ["always_wrong", "uniform", "random"]
    assert useless.figures["always_wrong_raw_accuracy"] == 0
    assert useless.figures["always_wrong_decision_accuracy"] == 1
    assert rounding.raised
    assert (rounding.figures["raw_accuracy"], rounding.figures["decision_accuracy"]) == (
        1,
        0.857143,
    )
    assert audience.raised
    assert (audience.figures["right"], audience.figures["of"]) == (523, 523)
    assert unused.raised
    kinds = ("A.relevance", "A.salience", "B.component", "C.region", "C.prominence")
    assert set(unused.figures["unfitted_groups"]) == {
        *(
            f"{site}:C.prominence|english"
            for site in ("restaurant", "explorer", "hotel", "welcome")
        ),
        *(
            f"{site}:{kind}|english"
            for site in ("explorer", "hotel", "welcome")
            for kind in ("A.salience", "C.region")
        ),
        *(f"{site}:B.component|english" for site in ("explorer", "welcome")),
        *(f"explorer:{kind}|spanish" for kind in kinds),
    }


def test_a_clean_benchmark_raises_nothing(tmp_path):
    whole = audit("web4", data_dir=made_up(tmp_path, varied=True))
    assert whole["raised"] == []
    assert {finding["check"] for finding in whole["findings"]} > findings(tmp_path).keys()


@pytest.mark.parametrize(
    ("fault", "checks"),
    [
        ({}, set()),
        ({"rules": MISLED | {"audience": {"wants": ["news"]}}}, {"audience_gives_relevance"}),
        ({"rules": KNOWING}, {"useless_engine"}),
        (
            {"shown": False, "rules": {"heuristics": [{"when": {}, "relevant": True}]}},
            {"threshold_rounding"},
        ),
        ({"unlabelled": "C.prominence"}, {"answers_never_used"}),
        # No relevance answer counts, so a useless engine also does as well as a perfect one.
        ({"n_visits": 29}, {"answers_never_used", "useless_engine"}),
    ],
)
def test_a_planted_fault_is_found(tmp_path, fault, checks):
    assert raised(made_up(tmp_path, **fault)) == checks
