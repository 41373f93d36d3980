"""The audit: its figures on the real data, a clean benchmark, and faults planted in that."""

import pytest

from nevkit.task import Where
from nevkit.web4.benchmark import BENCHMARK
from tests.support.web4 import TASK
from tools.web4_demo import visits
from tools.web4_layout import Site, source, write_dataset

VISITS = visits(wants=("news", "nothing"), hour=tuple(map(str, range(15))))
KNOWING = {"heuristics": [{"when": {"wants": ["nothing"]}, "relevant": False}]}
MISLED = {"heuristics": [{"when": {}, "relevant": False, "region": "footer"}]}


def findings(folder):
    return {
        finding.check: finding for finding in BENCHMARK.audit(TASK, Where(data_dir=str(folder)))
    }


def raised(folder, *, rules=MISLED, shown=True, unlabelled=None, n_visits=30):
    """On one source that half of the visitors want, with labels of every kind."""

    def labels(visit):
        wanted = visit.situation["wants"] == "news"
        yield "A.relevance", "news", [wanted]
        every = {"A.salience": [2], "C.region": ["primary"], "C.prominence": [1]}
        for id in ("notice", "news") if wanted else ("notice",):
            yield from ((kind, id, accept) for kind, accept in every.items() if kind != unlabelled)

    sources = [
        source("news", "record", "The news", (shown, "standard", "primary", 1), **rules),
        source("notice", "record", "A notice", (True, "standard", "primary", 1)),
    ]
    sites = [Site(name, name, name, sources, VISITS[:n_visits], labels) for name in ("dev", "test")]
    write_dataset(folder, sites, "made-up")
    return {check for check, finding in findings(folder).items() if finding.raised}


def test_the_real_flaws_are_found(reference):
    useless, rounding, unused = findings(reference / "web4/data/v1").values()
    assert useless.raised
    assert useless.figures["meet_the_challenge"] == ["always_wrong", "uniform", "random"]
    assert useless.figures["always_wrong_raw_accuracy"] == 0
    assert useless.figures["always_wrong_decision_accuracy"] == 1
    assert rounding.raised
    assert (rounding.figures["raw_accuracy"], rounding.figures["decision_accuracy"]) == (
        1,
        0.857143,
    )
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
    assert raised(tmp_path) == set()
    assert len(findings(tmp_path)) == 3


@pytest.mark.parametrize(
    ("fault", "checks"),
    [
        ({"rules": KNOWING}, {"useless_engine"}),
        (
            {"shown": False, "rules": {"heuristics": [{"when": {}, "relevant": True}]}},
            {"threshold_rounding"},
        ),
        ({"unlabelled": "C.prominence"}, {"answers_never_used"}),
        ({"n_visits": 29}, {"answers_never_used"}),
    ],
)
def test_a_planted_fault_is_found(tmp_path, fault, checks):
    assert raised(tmp_path, **fault) >= checks
