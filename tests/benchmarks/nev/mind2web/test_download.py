"""Multimodal-Mind2Web from a loopback Hub, whose shards are mostly screenshots."""

import io
import json
import random

import pyarrow.parquet as pq
import pytest
from datasets import load_dataset

import nev_bench
from nev_bench import BenchError
from nevkit.benchmarks.nev.mind2web.facts import upstream
from tests.support.hub import Hub, HubHandler
from tools.fixtures.mind2web import made_up_pages, row_of, shard_bytes

pytestmark = pytest.mark.slow

REPO = "datasets/osunlp/Multimodal-Mind2Web"
SHARDS = [f"data/test_website-0000{n}-of-00002-0a1b.parquet" for n in range(2)]
OTHERS = [f"data/{split}-00000-of-00001-0a1b.parquet" for split in ("test_domain", "train")]
IDS = [f"{shard}-{step}" for shard in (1, 0) for step in range(24)]
UNNEEDED = ("screenshot", "raw_html", "subdomain", "target_action_reprs")


@pytest.fixture(scope="module")
def files():
    def shard(number):
        rows = [
            row_of(
                page + "<button data-is=target>Go</button>",
                id=f"{number}-{step}",
                screenshot={"bytes": random.Random(step).randbytes(200_000), "path": "a.jpg"},
            )
            for step, page in enumerate(made_up_pages(24, number))
        ]
        return shard_bytes(rows, row_group_size=12)

    return {name: shard(n) for n, name in enumerate(SHARDS)} | dict.fromkeys(OTHERS, b"other")


@pytest.fixture
def hub(files, tmp_path, monkeypatch):
    lists = {"mind2web-ids/m2w_test_website.explicit.txt": "\n".join(IDS).encode()}
    lists["mind2web-ids/m2w_test_website.goal.txt"] = IDS[0].encode()
    with Hub({REPO: dict(files), "datasets/akshat-OwO/nev-bench": lists}) as hub:
        hub.patch(monkeypatch, tmp_path)
        monkeypatch.setattr("time.sleep", lambda seconds: None)
        yield hub


def load(config="mind2web-explicit", **keywords):
    return nev_bench.load(config, "test_website", **keywords)


def needed_bytes(shard):
    metadata = pq.read_metadata(io.BytesIO(shard))
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    chunks = (group.column(n) for group in groups for n in range(group.num_columns))
    return sum(c.total_compressed_size for c in chunks if not c.path_in_schema.startswith(UNNEEDED))


def shards_asked(hub):
    return [path for _, path, _ in hub.requests if path.endswith(".parquet")]


def test_only_the_needed_columns_of_the_split_are_transferred(hub, files):
    ds = load_dataset(
        "nev-bench", "mind2web-explicit", split="test_website", mind2web_splits=["test_website"]
    )
    assert list(ds["id"]) == IDS
    assert set(shards_asked(hub)) == {
        f"/{REPO}/resolve/{upstream()['revision']}/{name}" for name in SHARDS
    }
    for name in SHARDS:
        needed = needed_bytes(files[name])
        assert needed < len(files[name]) / 10
        assert needed <= hub.sent[name] <= 1.1 * needed


def test_a_range_that_is_cut_off_is_asked_for_again(hub, files):
    class Cutting(HubHandler):
        def send_file(self, name, data, commit):
            start, stop = map(
                int, (self.headers["Range"] or "0-0").removeprefix("bytes=").split("-")
            )
            if stop - start > 10_000 and (name, start) not in cut:
                cut.add((name, start))
                hub.cuts[name] = 1
            super().send_file(name, data, commit)

    cut, hub.RequestHandlerClass = set(), Cutting
    assert list(load()["id"]) == IDS
    assert {name for name, _ in cut} == set(SHARDS)
    assert all(hub.sent[name] <= 1.6 * needed_bytes(files[name]) for name in SHARDS)


def test_a_failed_download_goes_on_from_the_unfinished_shard(hub):
    hub.cuts[SHARDS[1]] = 1000
    with pytest.raises(ConnectionError, match=r"00001-of-00002.*you can try again"):
        load()
    hub.cuts.clear()
    hub.sent.clear()
    assert list(load()["id"]) == IDS
    assert hub.sent[SHARDS[0]] == 0 < hub.sent[SHARDS[1]]


def test_the_cache_serves_the_command_line_and_the_other_config(hub, cli, tmp_path, monkeypatch):
    ds = load()
    hub.requests.clear()
    assert list(load("mind2web-goal")["id"]) == IDS[:1]
    monkeypatch.setattr("nevkit.benchmarks.nev.mind2web.rebuild.rebuild_step", None)
    path = tmp_path / "answers.jsonl"
    path.write_text("".join(json.dumps({"id": id, "prediction": None}) + "\n" for id in ds["id"]))
    chosen = ("--config", "mind2web-explicit", "--split", "test_website")
    status, out, _ = cli("score", "nev", path, *chosen, "--format", "json")
    assert (status, json.loads(out)["n_listed"]) == (0, len(IDS))
    assert shards_asked(hub) == []


def test_a_gated_repository_is_named_and_opens_with_its_token(hub):
    hub.gated[REPO] = "made-up"
    with pytest.raises(BenchError, match=r"Multimodal-Mind2Web.*gated.*HF_TOKEN"):
        load()
    assert len(load(token="made-up")) == len(IDS)


def test_an_unreachable_hub_is_named(hub):
    hub.shutdown()
    hub.server_close()
    with pytest.raises(ConnectionError, match=r"Cannot download osunlp/.*mind2web="):
        nev_bench.load("mind2web-goal", "train")


def test_a_damaged_shard_is_named(hub):
    hub.repos[REPO][SHARDS[0]] = b"<html>Sign in to this network</html>"
    with pytest.raises(BenchError, match=r"00000-of-00002.*not a Parquet file"):
        load()


def test_a_server_without_ranges_is_refused(hub, tmp_path):
    class Whole(HubHandler):
        def send_file(self, name, data, commit):
            if name in SHARDS:
                del self.headers["Range"]
            super().send_file(name, data, commit)

    hub.RequestHandlerClass = Whole
    with pytest.raises(BenchError, match="does not answer range requests"):
        load()
    assert list(tmp_path.rglob("*.parquet")) == []


def test_a_token_does_not_follow_a_redirect_to_another_server(hub, files):
    class Redirecting(HubHandler):
        def send_file(self, name, data, commit):
            if name not in SHARDS:
                return super().send_file(name, data, commit)
            return self.send(302, b"", {"Location": f"{store.url}/{name}"}, 0)

    hub.RequestHandlerClass = Redirecting
    with Hub(static={f"/{name}": files[name] for name in SHARDS}) as store:
        assert list(load(token="made-up")["id"]) == IDS

    def tokens(server):
        shards = (sent for _, path, sent in server.requests if path.endswith(".parquet"))
        return {{k.lower(): v for k, v in sent.items()}.get("authorization") for sent in shards}

    assert (tokens(hub), tokens(store)) == ({"Bearer made-up"}, {None})
