import re
from statistics import fmean

import pytest

import wci_bench
from nevkit.benchmarks.wci.listed import read_prompt
from nevkit.benchmarks.wci.probes import prompt_probes
from nevkit.core.draws import Draws
from nevkit.core.options import DataOptions
from nevkit.core.row import Row

pytestmark = pytest.mark.filterwarnings("ignore::wci_bench.BenchWarning")
BLIND = {
    "marks": lambda option: option.singled_out,
    "no trap mark": lambda option: "x" not in option.text.split("|"),
    "the longest id": lambda option: len(option.answer),
    "the id with most parts": lambda option: option.answer.count("-"),
    "wording": lambda option: (
        not re.search(r"\w+ (to|for):|trap|altern|—(?! primary)|^[^ ]+\|[fsk]\|", option.text)
    ),
    "the longest description": lambda option: len(option.text),
    "the shortest description": lambda option: -len(option.text),
    "a full stop": lambda option: bool(re.search(r"\.(\||$)", option.text)),
    "a click": lambda option: "|c|" in option.text,
}


@pytest.fixture(scope="module")
def data(reference):
    return str(reference / "wci/upstream")


def prompt_of(row):
    return read_prompt(row.request["messages"][-1]["content"])


def unmarked(ds, data_dir, seeds):
    change = prompt_probes(DataOptions(data_dir))[2].change
    return [change(row, Draws(row.id, seed)).row for row in map(Row.restored, ds) for seed in seeds]


def share_picked(rows, pick):
    return fmean(pick(prompt_of(row).options).answer in row.reference["accept"] for row in rows)


def test_no_marks_leaves_blind_picks_at_chance(data):
    ds = wci_bench.load(split="test", data_dir=data)
    rows, before = unmarked(ds, data, range(10)), list(map(Row.restored, ds))
    chance = fmean(1 / len(prompt_of(row).options) for row in rows)
    assert round(chance, 2) == 0.19
    picks = {name: lambda options, key=key: max(options, key=key) for name, key in BLIND.items()}
    picks |= {f"position {at}": lambda options, at=at: options[at] for at in (0, 1, -1)}
    shares = {name: share_picked(rows, pick) for name, pick in picks.items()}
    assert {name: share for name, share in shares.items() if abs(share - chance) > 0.1} == {}
    assert min(share_picked(before, picks[name]) for name in ("marks", "wording")) > 0.9
    lexical = wci_bench.probe(ds, "lexical", only="no_marks", shuffles=10, data_dir=data)
    assert lexical["probes"]["no_marks"]["rate"] > chance + 0.15


@pytest.mark.parametrize("split", ["test", "single_shot"])
@pytest.mark.parametrize("config", ["wci-grounding", "wci-full"])
def test_no_marks_keeps_the_target_and_nothing_that_was_written_about_it(data, config, split):
    ds = wci_bench.load(config, split, data_dir=data)
    for stored, row in zip(ds, unmarked(ds, data, [0]), strict=True):
        options, shown = prompt_of(row).options, row.request["messages"][-1]["content"]
        assert row.reference["accept"][0] in [option.answer for option in options]
        assert len(options) == len({its.answer for its in prompt_of(Row.restored(stored)).options})
        marks = r'keyword trap|plausible alternative|"(primary|competitor|priority)"|\|[0-9x]["|]'
        assert not re.search(marks, shown)
        assert f'"{stored["expected"]}|' not in shown


def test_reading_only_the_marks_is_exposed(data):
    found = wci_bench.probe(engine="goal-blind", data_dir=data)
    assert found["raised"] == ["no_instruction", "no_marks"]
    assert found["probes"]["no_marks"]["unchanged_rate"] == 0.96


def test_a_model_that_knows_the_pages_is_exposed_by_nothing(data):
    ds = wci_bench.load(split="test", data_dir=data)
    wanted = {}
    for stored, row in zip(ds, unmarked(ds, data, [0]), strict=True):
        (text,) = (o.text for o in prompt_of(row).options if o.answer in row.reference["accept"])
        wanted[stored["goal"]] = stored["expected"], text.partition("|")[2]

    def engine(request):
        asked = read_prompt(request["messages"][-1]["content"])
        id, text = wanted.get(asked.goal, (None, None))
        right = (o for o in asked.options if id == o.answer or text == o.text.partition("|")[2])
        return asked.reply(next(right, None))

    found = wci_bench.probe(ds, engine, data_dir=data)
    assert found["raised"] == []
    assert found["probes"]["no_marks"]["rate"] == 1


@pytest.mark.parametrize("scoring", ["paper", "corrected"])
@pytest.mark.parametrize("split", ["test", "single_shot"])
def test_a_renumbered_candidate_is_judged_as_the_same_element(split, scoring):
    ds = wci_bench.load("interactive-candidates", split, data_dir=wci_bench.DEMO)
    wanted = {}
    for row in ds:
        asked = prompt_of(Row.restored(row))
        texts = [option.text for option in asked.options]
        for option in (its for its in asked.options if texts.count(its.text) == 1):
            if wci_bench.score([asked.reply(option)], [row], scoring=scoring)["pass_rate"]:
                wanted[asked.goal] = option.text

    def engine(request):
        asked = read_prompt(request["messages"][-1]["content"])
        return asked.reply(
            next((o for o in asked.options if o.text == wanted.get(asked.goal)), None)
        )

    found, first = (
        wci_bench.probe(ds, its, scoring=scoring)["probes"]["shuffled"] for its in (engine, "first")
    )
    assert found["rate"] == found["unchanged_rate"] > 0
    assert found["changed"] == 0
    assert first["changed"] > 0.5


@pytest.mark.parametrize("split", ["test", "single_shot"])
def test_no_instruction_takes_out_the_goal_and_nothing_else(split):
    for stored in wci_bench.load("all", split, data_dir=wci_bench.DEMO):
        row = Row.restored(stored)
        changed = prompt_probes(DataOptions())[1].change(row, Draws()).row
        before, after = (its.request["messages"][-1]["content"] for its in (row, changed))
        assert after == before.replace(f"GOAL: {stored['goal']}", "GOAL:", 1) != before


def test_no_marks_finds_the_demo_pages_and_asks_for_any_others(data):
    demo = wci_bench.load(split="test", data_dir=wci_bench.DEMO)
    assert "no_marks" in wci_bench.probe(demo, "first")["probes"]
    with pytest.raises(wci_bench.BenchError, match="Pass the data_dir that you loaded them with"):
        wci_bench.probe(demo, "first", data_dir=data)
