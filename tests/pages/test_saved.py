"""Pages as they are saved: their encodings, and formats that are not HTML."""

import pytest

from nev_bench import BenchError, step

MHTML = """From: <Saved by Blink>\r
Subject: =?utf-8?Q?Th=C3=A9?=\r
MIME-Version: 1.0\r
Content-Type: multipart/related;\r
\tboundary="part"\r
\r
--part\r
Content-Type: text/html\r
Content-Transfer-Encoding: quoted-printable\r
\r
<input type=3D"radio">Th=C3=A9\r
--part--\r
"""


def name_in(page):
    return step("Go", page).element(1).name


@pytest.mark.parametrize(
    ("head", "codec", "name"),
    [
        ("<meta charset=windows-1252>", "cp1252", "Thé – 3 €"),
        ('<META HTTP-EQUIV=Content-Type CONTENT="text/html; charset=ISO-8859-1">', "cp1252", "“€”"),
        ("<meta charset='Shift_JIS'>", "cp932", "①送信"),
        ("<meta charset=iso-2022-jp>", "iso2022_jp", "送信"),
        (f"<!-- <meta charset=big5> {'.' * 2000} --><meta charset=koi8-r>", "koi8_r", "Чай"),
    ],
    ids=["windows-1252", "latin-1 means that too", "Shift JIS", "seven bits", "late"],
)
def test_a_page_is_read_in_the_encoding_that_it_declares(tmp_path, head, codec, name):
    path = tmp_path / "page.html"
    path.write_bytes(f"{head}<button>{name}</button>".encode(codec))
    assert name_in(path) == name_in(path.read_bytes()) == name


def test_utf_8_wins_over_a_stale_declaration():
    assert name_in("<meta charset=windows-1252><button>Thé</button>".encode()) == "Thé"


@pytest.mark.parametrize("head", ["", "<meta charset=utf-8>", "<meta charset=rot13>"])
def test_an_encoding_is_not_guessed(head):
    with pytest.raises(BenchError, match="not valid UTF-8"):
        step("Go", f"{head}<button>Thé</button>".encode("cp1252"))


def test_mhtml_is_refused_by_name(tmp_path):
    (path := tmp_path / "page.html").write_bytes(MHTML.encode())
    for page in (MHTML, MHTML.encode(), MHTML.encode("utf-16"), MHTML.encode() + b"\xff", path):
        with pytest.raises(BenchError, match="is an MHTML archive"):
            step("Go", page)


@pytest.mark.parametrize(
    ("start", "name"), [(b"bplist00", "Safari"), (b"WARC/1.1\r\n", "WARC"), (b"%PDF-1.7", "PDF")]
)
def test_other_formats_are_refused_by_name(start, name):
    with pytest.raises(BenchError, match=f"this is a {name}"):
        step("Go", start + b"<button>Go</button>")


def test_a_page_about_mail_is_read():
    assert name_in("<pre>\nMIME-Version: 1.0\n</pre><button>Go</button>") == "Go"
