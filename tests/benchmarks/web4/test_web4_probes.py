import json
import re

import pytest

import web4_bench

pytestmark = pytest.mark.filterwarnings("ignore::web4_bench.BenchWarning")
# Upstream's ablation report: decision accuracy and invariant pass rate, for each arm.
PUBLISHED = {
    "restaurant": [59.2, 88.2, 59.2, 88.2],
    "explorer": [70.3, 60.9, 70.3, 60.9],
    "hotel": [88.5, 98.2, 73.7, 96.5],
    "welcome": [73.1, 96.5, 73.1, 96.5],
}
ARMS = ["no_heuristics", "no_audiences"]


@pytest.fixture(scope="module")
def hotel(reference):
    ds = web4_bench.load(split="test", data_dir=reference / "web4/data")
    return ds.filter(lambda row: row["site"] == "hotel", keep_in_memory=True)


def knowing(ds, decide=lambda source, state, right: right):
    """An engine that knows the right answers by the source that a question describes."""
    labels = {
        (json.dumps(json.loads(row["request"])["state"]), name): question.get("accept")
        for row in ds
        for name, question in json.loads(row["reference"])["questions"].items()
    }

    def engine(request):
        probabilities = {}
        for name, question in request["questions"].items():
            source, kind = question["instructions"]["source"], name.partition(":")[0]
            right = labels.get((json.dumps(request["state"]), f"{kind}:{source['id']}"))
            if question["type"] == "noul":
                yes = bool(decide(source, request["state"], right and right[0]))
                probabilities[name] = [float(not yes), float(yes)]
            else:
                options = question["criteria"]
                options = range(len(options)) if question["type"] == "score" else options
                chosen = right[0] if right else min(options)
                probabilities[name] = [float(option == chosen) for option in options]
        return web4_bench.answers(request, probabilities=probabilities)

    return engine


def by_the_audience_sentence(source, state, right):
    clauses = re.findall(r"(\w+) is (.+?) \(not", source.get("audience", ""))
    if not clauses:
        return True
    return all(state.get(bucket) in re.split(", | or ", labels) for bucket, labels in clauses)


def test_the_published_ablation_of_the_rules(reference):
    found = web4_bench.probe(engine="rules", data_dir=reference / "web4/data", only=ARMS)["probes"]
    ours = {
        site: [
            round(100 * found[arm]["by_site"][site][name], 1)
            for arm in ARMS
            for name in ("decision_accuracy", "invariant_pass_rate")
        ]
        for site in PUBLISHED
    }
    assert ours == PUBLISHED


def test_a_model_that_reads_is_exposed_by_nothing(reference):
    ds = web4_bench.load(data_dir=reference / "web4/data")
    found = web4_bench.probe(ds, knowing([*ds["dev"], *ds["test"]]), shuffles=1)
    assert found["raised"] == []
    assert found["probes"]["shuffled"]["rate"] == 1
    assert [found["probes"][name]["difference"] for name in ARMS] == [0, 0]


def test_copying_the_audience_sentence_is_exposed(hotel):
    found = web4_bench.probe(hotel, knowing(hotel, by_the_audience_sentence), shuffles=1)
    assert found["raised"] == ["no_audiences"]
    assert found["probes"]["no_audiences"]["figures"]["raw_accuracy"]["difference"] < -0.1


def test_the_first_option_is_exposed(hotel):
    assert "shuffled" in web4_bench.probe(hotel, "first", only="shuffled", shuffles=1)["raised"]


def test_only_a_changed_request_is_asked_again():
    ds = web4_bench.load(data_dir=web4_bench.DEMO)
    requests = [its for split in ds.values() for its in split["request"]]
    with_audience = sum('"audience"' in request for request in requests)
    asked = []

    def engine(request):
        asked.append(json.dumps(request))
        return knowing([])(request)

    found = web4_bench.probe(ds, engine, only=ARMS)["probes"]
    assert len(asked) == len(requests) + with_audience
    assert sum('"audience"' in request for request in asked) == with_audience > 0
    assert found["no_heuristics"]["changed"] == 0 != found["no_heuristics"]["difference"]
