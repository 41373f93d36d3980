import dataclasses
import json
import time
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from huggingface_hub import constants

from nevkit.cli.main import main
from nevkit.core import registry
from nevkit.core.errors import BenchError, UnreachableError
from nevkit.hf.api import build
from nevkit.hf.manifest import MANIFEST, read_manifest
from nevkit.hf.push import push
from nevkit.sources.checksums import sha256_of
from tests.support.hub_upload import TOKEN, UploadHandler, UploadHub

pytestmark = pytest.mark.slow

REPO = "datasets/me/data"
RECORD = {"state": "a page", "questions": {"done": {"type": "noul", "label": True}}}


def files_of(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.*"))


def test_everything_goes_up_in_one_commit(hub, folder):
    pushed = push(folder, "me/data")
    assert hub.commits == [(REPO, files_of(folder), [])]
    assert pushed["commit"].startswith(f"{hub.url}/{REPO}/commit/")
    assert not hub.is_private(REPO)
    for name in files_of(folder):
        expected = (folder / name).read_bytes().replace(b"OWNER/NAME", b"me/data")
        assert hub.repos[REPO][name] == expected
    assert b'load_dataset("me/data", "heldout"' in hub.repos[REPO]["README.md"]


def test_a_second_push_removes_only_our_old_files(hub, folder):
    push(folder, "me/data")
    hub.repos[REPO]["notes/mine.parquet"] = b"mine"
    build("nev", folder, records=[RECORD])
    push(folder, "me/data")
    assert len(hub.commits) == 2
    assert set(hub.repos[REPO]) == {*files_of(folder), ".gitattributes", "notes/mine.parquet"}


def test_a_missing_repository_is_made_behind_a_proxy_that_drops_headers(hub, folder, monkeypatch):
    monkeypatch.setattr(UploadHandler, "refuse", lambda self, status, _: self.send_json({}, status))
    push(folder, "me/data")
    assert hub.commits == [(REPO, files_of(folder), [])]


def test_private(hub, folder):
    for _ in range(2):
        push(folder, "me/data", private=True)
    assert hub.is_private(REPO)


def test_private_never_reaches_a_public_repository(hub, folder):
    hub.repos[REPO] = {}
    with pytest.raises(BenchError, match="exists and is public, so nothing was sent"):
        push(folder, "me/data", private=True)
    assert (hub.commits, hub.objects) == ([], {})


def test_another_datasets_repository_is_left_alone(hub, folder):
    hub.repos[REPO] = {"README.md": b"theirs", "train.csv": b"a,b"}
    with pytest.raises(BenchError, match=r"holds 'train\.csv', which nev-bench did not push"):
        push(folder, "me/data")
    assert not hub.commits


def test_a_dry_run_needs_no_token_and_sends_nothing(hub, folder, monkeypatch, capsys):
    monkeypatch.delenv("HF_TOKEN")
    assert main(["push", str(folder), "me/data", "--dry-run"]) == 0
    printed = capsys.readouterr().out
    assert all(words in printed for words in ("nothing was sent", *files_of(folder)))
    assert not hub.requests


def test_a_card_edited_on_windows_and_a_licence_go_up_but_hidden_files_do_not(hub, folder):
    card = (folder / "README.md").read_text("utf-8") + "Café\n"
    (folder / "README.md").write_bytes(card.replace("\n", "\r\n").encode("utf-16"))
    (folder / "LICENSE").write_text("mine")
    (folder / ".git").mkdir()
    (folder / ".git/config").write_text("hidden")
    push(folder, "me/data")
    assert hub.repos[REPO]["README.md"].decode() == card.replace("OWNER/NAME", "me/data")
    assert "LICENSE" in hub.repos[REPO]
    assert ".git/config" not in hub.repos[REPO]


def private_rows(folder):
    """Overwrite the first file with its own rows, marked as Mind2Web's test steps are."""
    path = folder / read_manifest(folder).shards[0].path
    rows = pq.read_table(path).to_pylist()
    rows[-1]["reference"] = json.dumps(json.loads(rows[-1]["reference"]) | {"private": True})
    pq.write_table(pa.Table.from_pylist(rows), path)
    return path


def private_rows_in_the_manifest(folder):
    manifest, path = read_manifest(folder), private_rows(folder)
    shard = dataclasses.replace(manifest.shards[0], sha256=sha256_of(path))
    path.rename(folder / shard.path)
    shards = [shard, *manifest.shards[1:]]
    (folder / MANIFEST).write_text(dataclasses.replace(manifest, shards=shards).text())


@pytest.mark.parametrize("dry_run", [False, True])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        (private_rows, "has changed since it was built, and could hold private test text"),
        (private_rows_in_the_manifest, "holds Mind2Web text"),
        (lambda f: (f / "heldout/steps.jsonl").write_text("{}"), "steps.jsonl.*private test"),
        (lambda f: (f / MANIFEST).unlink(), "is not a build"),
        (lambda f: next(f.glob("heldout/*")).unlink(), "lacks 'heldout/"),
        (lambda f: (f / "README.md").write_text("# Mine"), "would not load"),
    ],
)
def test_a_folder_that_cannot_be_vouched_for_is_refused(hub, folder, change, message, dry_run):
    change(folder)
    with pytest.raises(BenchError, match=message):
        push(folder, "me/data", dry_run=dry_run)
    assert not hub.requests


@pytest.mark.parametrize("repo", ["data", "a/b/c", "me/da ta", "me/..", "me/a--b", "me/data\n"])
def test_a_bad_name(hub, folder, repo):
    with pytest.raises(BenchError, match="Write it as owner/name"):
        push(folder, repo)


def test_no_token(hub, folder, monkeypatch, tmp_path, capsys):
    monkeypatch.delenv("HF_TOKEN")
    monkeypatch.delenv("HUGGING_FACE_HUB_TOKEN", raising=False)
    monkeypatch.setattr(constants, "HF_TOKEN_PATH", str(tmp_path / "token"))
    assert main(["push", str(folder), "me/data"]) == 2
    assert "no Hugging Face token. Run `hf auth login`" in capsys.readouterr().err
    assert not hub.requests


def test_a_wrong_token(hub, folder, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_expired")
    with pytest.raises(BenchError, match=r"does not accept the token \(HTTP 401\)") as caught:
        push(folder, "me/data")
    assert "hf_expired" not in str(caught.value)


@pytest.mark.parametrize("exists", [False, True])
def test_no_right_to_write(hub, folder, exists):
    if exists:
        hub.repos["datasets/them/data"] = {}
    with pytest.raises(BenchError, match=r"may not write to them/data \(HTTP 403\)"):
        push(folder, "them/data")


@pytest.mark.parametrize("moment", ["lfs", "commit"])
def test_a_cut_upload_commits_nothing_and_can_be_repeated(hub, folder, monkeypatch, moment):
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    hub.cut_at = moment
    with pytest.raises(UnreachableError, match=r"was cut off .* Push again") as caught:
        push(folder, "me/data")
    assert TOKEN not in str(caught.value)
    assert list(hub.repos[REPO]) == [".gitattributes"]
    hub.cut_at = None
    push(folder, "me/data")
    assert hub.commits == [(REPO, files_of(folder), [])]


def test_no_hub(hub, folder, monkeypatch, tmp_path):
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    with UploadHub() as gone:
        gone.patch(monkeypatch, tmp_path)
    with pytest.raises(UnreachableError, match="Cannot reach the Hub"):
        push(folder, "me/data")


@pytest.mark.parametrize(
    ("given", "repo", "message"),
    [
        ("metric:bleu", "me/m", "no metric 'bleu'. Choose from: steps_fully_right"),
        ("metric:nev-bench", "me/v1.0", "Leave out the dot"),
        ("nev-bench", "me/m", "is not a folder"),
    ],
)
def test_bad_metrics(hub, given, repo, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(BenchError, match=message):
        push(given, repo)


def test_a_metrics_folder_is_its_name(hub):
    metrics = Path(registry.__file__).parents[2] / "metrics"
    push(metrics / "kind_accuracy", "me/score")
    by_folder = hub.repos.pop("spaces/me/score")
    push("metric:kind-accuracy", "me/score")
    assert hub.repos["spaces/me/score"] == by_folder
    assert by_folder["score.py"] == (metrics / "kind_accuracy/kind_accuracy.py").read_bytes()
