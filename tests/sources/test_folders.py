"""`data_dir` as a folder, a zip or a mirror."""

import gzip
import zipfile

import pytest

from nevkit.core.errors import BenchError, UnreachableError
from nevkit.sources import folders, text
from nevkit.sources.atomic import check_replaceable, writing
from nevkit.sources.folders import open_folder
from tests.support.hub import Hub


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return str(path)


def test_a_zip_is_searched_at_any_depth_and_nothing_escapes(tmp_path):
    names = ["a/b/mark", "__MACOSX/mark", "../mark", "/mark", "a/b/c/file"]
    (found,) = open_folder(zipped(tmp_path / "z.zip", dict.fromkeys(names, "x"))).holding("mark")
    assert (found.names(), found.read("c/file")) == (["c/file", "mark"], b"x")
    with pytest.raises(BenchError, match="leads out"):
        found.read("../../../mark")
    assert [path.name for path in tmp_path.iterdir()] == ["z.zip"]


def test_sizes_are_limited(tmp_path, monkeypatch):
    monkeypatch.setattr(folders, "MAX_UNPACKED", 2**20)
    monkeypatch.setattr(text, "MAX_WHOLE", 2**20)
    monkeypatch.setattr(text, "MAX_LINE", 2**20)
    large = b"0" * 2**21
    with pytest.raises(BenchError, match=r"z\.zip, unpacked: larger than the limit of 1 MiB"):
        open_folder(zipped(tmp_path / "z.zip", {"a": large}))
    with pytest.raises(BenchError, match="larger than the limit"):
        text.read_bytes(gzip.compress(large), "f")
    with pytest.raises(BenchError, match="f, line 2: larger than the limit"):
        list(text.read_lines(b"1\n" + large, "f"))


def test_what_is_not_a_source_is_named(tmp_path):
    (tmp_path / "z.zip").write_text("<html>")
    with pytest.raises(BenchError, match=r"z\.zip: not a folder, and not a zip"):
        open_folder(str(tmp_path / "z.zip"))
    with pytest.raises(BenchError, match="nowhere: cannot be read"):
        open_folder(str(tmp_path / "nowhere"))


def test_a_mirror_is_asked_again_unless_it_is_pinned(cache):
    with Hub(static={"/m/f": b"old"}) as hub:
        mirror, pinned = (open_folder(f"{hub.url}/m", pinned=pin) for pin in (False, True))
        assert mirror.read("f") == b"old"
        hub.static["/m/f"] = b"new"
        assert (pinned.read("f"), mirror.read("f")) == (b"old", b"new")
        with pytest.raises(UnreachableError, match=r"/m/g.*404.*data_dir"):
            mirror.read("g")
    assert not mirror.warnings
    assert mirror.below("").read("f") == b"new"
    assert "downloaded earlier" in mirror.warnings[0]


def test_a_failed_write_keeps_the_old_file(tmp_path):
    (path := tmp_path / "f").write_text("old")

    def fail():
        with writing(path) as stream:
            stream.write(b"half")
            raise OSError(28, "No space left on device")

    with pytest.raises(BenchError, match="No space left"):
        fail()
    assert [(found.name, found.read_text()) for found in tmp_path.iterdir()] == [("f", "old")]
    with pytest.raises(BenchError, match="is not a report"):
        check_replaceable(path, lambda _: False, "a report")


def test_a_linked_folder_is_searched_and_a_loop_ends(tmp_path):
    for name in ("source/own/file", "disk/data/shard"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch()
    links = {"source/data": "disk/data", "source/alias": "source/own", "disk/data/up": "."}
    for link, target in links.items():
        (tmp_path / link).symlink_to(tmp_path / target)
    assert open_folder(str(tmp_path / "source")).names() == ["data/shard", "own/file"]
