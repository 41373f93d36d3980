"""Which lines a leaderboard has, in what order, and which are set apart."""

import json
import warnings

import pytest

from nevkit.core.errors import BenchError, BenchWarning
from nevkit.hf.api import leaderboard
from tests.support.benchmarks import (
    demo,
    fair_records,
    labels_of,
    restated,
    rows_of,
    scored,
    write_records,
)

OFFICIAL = restated(rows_of("nev", records=fair_records(320)), data="official")


def right_in(share):
    """An engine that answers every row, and this share of them rightly."""

    def answer(row):
        right = int(row.id.removeprefix("test")) < share * len(OFFICIAL)
        return labels_of(row) if right else {"done": True}

    return answer


def ranks(board):
    return [(row["rank"], row["name"]) for row in board["rows"]]


def line(board, name):
    return next(row for row in board["rows"] if row["name"] == name and not row["published"])


def test_published_rows_need_no_data_and_carry_counts_intervals_and_credit():
    board = leaderboard("nev")
    assert ranks(board) == [(1, "Nev-0.8B"), (2, "Jev"), (3, "Laya")]
    jev = board["rows"][1]
    assert jev["counts"] == {"steps_fully_right_answered": 300}
    assert jev["steps_fully_right_answered_ci"] == pytest.approx((0.6865, 0.7887), abs=1e-4)
    assert "nev-bench's authors" in jev["credit"]


def test_runs_are_ranked_among_them_and_ties_share_a_rank():
    runs = {
        name: scored(OFFICIAL, right_in(s)) for name, s in (("c", 0.5), ("a", 0.75), ("b", 0.75))
    }
    assert ranks(leaderboard("nev", runs)) == [
        (1, "Nev-0.8B"), (2, "a"), (2, "b"), (4, "Jev"), (5, "c"), (6, "Laya"),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("rows", "engine", "reason"),
    [
        (restated(OFFICIAL, data="demo"), labels_of, "demo data"),
        (restated(OFFICIAL, data="changed"), labels_of, "changed data"),
        (restated(OFFICIAL, split="calibration"), labels_of, "split calibration, not test"),
        (OFFICIAL[:50], labels_of, "only a part of the rows"),
        (OFFICIAL, lambda row: labels_of(row) if row.id == "test0" else None, "only 1 of 320"),
    ],
)
def test_a_perfect_run_that_is_not_comparable_comes_last_with_its_reason(rows, engine, reason):
    board = leaderboard("nev", {"mine": scored(rows, engine)})
    last = board["rows"][-1]
    assert (last["name"], last["rank"], last["comparable"]) == ("mine", None, False)
    assert last["steps_fully_right_answered"] == 1
    for written in (str(board), board.to_markdown(), board.to_csv(), board.to_json()):
        assert reason in written


@pytest.mark.parametrize(
    ("start", "end", "comparable"), [(0, 300, True), (0, 100, False), (1, 301, False)]
)
def test_the_start_of_a_mind2web_list_is_comparable_as_published(start, end, comparable):
    origin = {"config": "mind2web-goal", "split": "test_website", "data": "upstream-built"}
    rows = [restated([row], **origin, row_place=n)[0] for n, row in enumerate(OFFICIAL)]
    board = leaderboard("nev", {"mine": scored(rows[start:end], labels_of)})
    assert {row["split"] for row in board["rows"]} == {"test_website"}
    assert line(board, "mine")["rank"] == (1 if comparable else None)


def test_each_split_is_ranked_on_its_own():
    rows = leaderboard("nev", config="mind2web-goal")["rows"]
    firsts = [(row["split"], row["name"]) for row in rows if row["rank"] == 1]
    assert firsts == [("test_website", "Jev"), ("test_domain", "Jev")]


def test_wci_has_the_paper_s_layout():
    header, _, first = str(leaderboard("wci")).splitlines()[1:4]
    assert header.split() == [
        "model", "raw-html", "dom-outline", "interactive-candidates", "standard", "wci-full",
        "wci-grounding",
    ]  # fmt: skip
    assert " ".join(first.split()) == (
        "GPT-5 2% (4,336) 18% (1,490) 74% (1,334) 31% (2,387) 94% (782) 94% (764)"
    )


def test_wci_s_published_table_follows_the_scoring():
    rows = leaderboard("wci", scoring="current")["rows"]
    assert {row["scoring"] for row in rows} == {"current"}
    assert rows[0]["by_approach"]["wci-grounding"]["pass_rate"] == 0.84


def test_a_run_of_one_wci_approach_is_comparable_but_has_no_pooled_rank():
    rows = restated(rows_of("wci", config="wci-grounding"), data="official")
    mine = line(leaderboard("wci", {"mine": scored(rows, "goal-blind")}), "mine")
    assert (mine["config"], mine["comparable"], mine["rank"]) == ("wci-grounding", True, None)


def test_a_corrected_wci_run_is_marked_and_keeps_its_official_score():
    rows = restated(rows_of("wci", config="wci-grounding"), data="official")
    board = leaderboard("wci", {"mine": scored(rows, "goal-blind", scoring="corrected")})
    assert line(board, "mine")["not_comparable"] == ["scoring corrected, not paper"]
    assert "officially" in str(board)


def test_with_nothing_published_the_first_run_sets_the_terms():
    rows = restated(rows_of("wci", config="all", split="extended"), data="official")
    runs = {name: scored(rows, name, scoring="corrected") for name in ("first", "goal-blind")}
    board = leaderboard("wci", runs, {"other": scored(rows, "first")}, split="extended")
    assert [row["comparable"] for row in board["rows"]] == [True, True, False]
    assert "Nothing is published" in str(board)


def test_records_that_are_not_steps_show_their_accuracy():
    rows = rows_of("nev", records=[{"questions": {"spam": {"type": "noul", "label": True}}}])
    table = str(leaderboard("nev", scored(rows, labels_of)))
    assert "1 predictions 100.0%" in " ".join(table.split())


def test_a_run_named_like_a_published_row_is_told_from_it():
    assert "Jev (published)" in str(leaderboard("nev", {"Jev": scored(OFFICIAL, labels_of)}))


def test_files_are_named_apart_and_so_are_their_warnings(tmp_path):
    first = rows_of("nev")[0]
    lines = [{"id": first.id, "prediction": labels_of(first)}]
    paths = [write_records(tmp_path / folder / "run.jsonl", lines) for folder in "ab"]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", BenchWarning)
        board = leaderboard("nev", *paths, **demo("nev"))
    assert [name for _, name in ranks(board)[-2:]] == ["run", "run (2)"]
    told = [str(its.message) for its in caught if "no prediction" in str(its.message)]
    assert [message.partition(":")[0] for message in told] == ["run", "run (2)"]


def test_a_mapping_is_one_run_by_id_or_several_by_name():
    rows = rows_of("nev")
    ds, by_id = [row.stored() for row in rows], {row.id: labels_of(row) for row in rows}
    assert ranks(leaderboard("nev", by_id, ds=ds))[-1] == (None, "predictions")
    board = leaderboard("nev", {"a": by_id, "b": list(by_id.values())}, ds=ds)
    assert [line(board, name)["steps_fully_right"] for name in "ab"] == [1, 1]


def test_what_cannot_be_meant_is_refused():
    wci = scored(rows_of("wci"), "first")
    for arguments, keywords, message in [
        (["nev", wci], {}, "rows of wci-bench"),
        (["nev", None], {}, "A run is None"),
        (["nev"], {"config": "mind2web-ids"}, "is for browsing"),
        (["nev"], {"split": "dev"}, "has no split 'dev'"),
        (["nev"], {"scoring": "paper"}, "does not take `scoring`"),
        (["wci"], {"scoring": "fair"}, "no scoring 'fair'"),
        (["wci", wci], {"scoring": "corrected"}, "already scored with another `scoring`"),
        (["wci", wci], {"scorng": "paper"}, "does not take `scorng`"),
    ]:
        with pytest.raises(BenchError, match=message):
            leaderboard(*arguments, **keywords)


def test_a_useless_web4_engine_is_shown_for_what_it_is(reference, cli):
    case = reference / "web4/cases/wrong-confident.submission.jsonl.gz"
    out = cli("leaderboard", "web4", "--data", reference / "web4/data/v1", case)[1]
    header, cells = (
        next(its for its in out.splitlines() if word in its).split() for word in ("rank", "wrong")
    )
    shown = dict(zip(reversed(header), reversed(cells), strict=False))
    assert cells[:3] == ["1", "synthetic-wrong-confident", "100.0%"]
    assert (shown["raw_accuracy"], shown["engine_share"]) == ("0.0%", "0.0%")
    assert shown["challenge_through_rules"] == "yes"


def test_an_archived_wci_report_gives_its_published_row(reference, cli):
    upstream = reference / "wci/upstream"
    report = upstream / "demo/public/eval-multistep-report-gpt5.json"
    out = cli("leaderboard", "wci", report, "--data", upstream, "--format", "json")[1]
    published, ours = (row for row in json.loads(out)["rows"] if row["name"] == "GPT-5")
    assert (published["published"], ours["published"]) == (True, False)
    assert (ours["rank"], ours["pass_rate"]) == (published["rank"], published["pass_rate"])


def test_own_records_beside_an_official_run_are_not_comparable():
    own = scored(restated(OFFICIAL, data="custom"), labels_of)
    rows = leaderboard("nev", {"own": own, "official": scored(OFFICIAL, labels_of)})["rows"]
    assert (len(rows), rows[-1]["name"], rows[-1]["not_comparable"]) == (5, "own", ["custom data"])
