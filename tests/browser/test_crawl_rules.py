"""The parts of `crawl` that need no browser and no connection."""

import asyncio
import json

import pytest

import nev_bench
from nevkit.browser.crawl import guard as guarding
from nevkit.browser.crawl.addresses import is_private, pinned
from nevkit.browser.crawl.options import CrawlOptions
from nevkit.browser.crawl.risky import is_risky_name, risky_words
from nevkit.browser.crawl.starts import starts_of
from nevkit.browser.tab import BrowserError

PUBLIC = "93.184.216.34"


@pytest.mark.parametrize(
    "address",
    """127.0.0.1 127.9.9.9 0.0.0.0 10.1.2.3 172.16.0.1 172.31.255.255 192.168.1.1 169.254.169.254
    100.64.0.1 198.18.0.1 224.0.0.1 255.255.255.255 :: ::1 fe80::1 fc00::1 fd00:ec2::254 fec0::1
    ff02::1 ::ffff:127.0.0.1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a9fe:a9fe 2002:7f00:1::""".split(),  # noqa: SIM905
)
def test_private_addresses(address):
    assert is_private(address)


@pytest.mark.parametrize(
    "address", [PUBLIC, "172.32.0.1", "2606:4700::1111", f"::ffff:{PUBLIC}", f"64:ff9b::{PUBLIC}"]
)
def test_public_addresses(address):
    assert not is_private(address)


def test_a_public_site_is_held_to_public_addresses():
    assert pinned({"a.test": ["10.0.0.1", PUBLIC]}, "a.test", False) == {"a.test": [PUBLIC]}
    both = {"a.test": [PUBLIC], "files.test": ["192.168.0.2"]}
    with pytest.raises(BrowserError, match=r"files\.test is a private address"):
        pinned(both, "a.test", False)
    assert pinned(both, "a.test", True) == pinned(both, "files.test", False) == {}


@pytest.mark.parametrize(
    "name",
    [
        *("Delete", "Remove item", "Log out", "LOGOUT", "Sign-out", "Log off", "Pay now", "Buy"),
        *("Place your order", "Checkout", "Unsubscribe", "Cancel", "Report", "Drop table", "Del"),
        *("Empty cart", "Clear your history", "Reset database"),
        *("fa-trash", "btnDeleteRow", "Löschen", "Se déconnecter", "Cerrar sesión", "删除", "🗑"),
    ],
)
def test_risky_names(name):
    assert is_risky_name(name)


@pytest.mark.parametrize(
    "name", ["Payroll", "Dropdown", "Log in", "Orders", "Blockquote", "Mapa del sitio", "Model"]
)
def test_harmless_names(name):
    assert not is_risky_name(name)


@pytest.mark.parametrize(
    ("path", "method", "refusal"),
    [
        ("/pay/history?page=2", "GET", None),
        ("/x", "HEAD", None),
        ("/x", "PUT", guarding.WRITE),
        ("/doku.php?do=logout", "GET", guarding.RISKY),
        ("/users/sign_out", "GET", guarding.RISKY),
        ("/item/3/%64elete/", "GET", guarding.RISKY),
        ("/items?del=3", "GET", guarding.RISKY),
        ("0/x", "GET", guarding.OTHER_HOST),
    ],
)
def test_what_may_be_asked(path, method, refusal):
    (start,) = starts_of("http://127.0.0.1:800/pay")
    guard = guarding.Guard(start, CrawlOptions.of({"ignore_robots": True}))
    assert asyncio.run(guard.request_refusal(f"http://127.0.0.1:800{path}", method)) == refusal


def test_the_host_is_no_risky_word():
    assert risky_words("https://checkout.example.com/help") == set()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_file_of_sites_as_people_save_it(tmp_path, encoding, ending):
    lines = [
        "# Ours",
        "",
        " https://A.test:443  # shop",
        "http://b.test:81/#/x",
        "https://bü.test/",
    ]
    (tmp_path / "sites").write_bytes(ending.join(lines).encode(encoding))
    starts = starts_of(tmp_path / "sites")
    assert [its.host for its in starts] == ["a.test", "b.test:81", "xn--b-eha.test"]
    assert starts[1].url == "http://b.test:81/#/x"


@pytest.mark.parametrize(
    "line",
    [
        *("Our sites", "example.com", "file:///etc/hosts", "http://", "http://a.test:x/"),
        *("http://a.test,http://b.test", "http://*.test/", "ftp://me:hunter2@a.test/"),
    ],
)
def test_a_line_that_is_no_start_url_is_named(tmp_path, line):
    (tmp_path / "sites").write_text(f"http://a.test\n{line}\n")
    with pytest.raises(nev_bench.BenchError, match="sites, line 2: ") as raised:
        nev_bench.crawl(tmp_path / "sites", tmp_path / "out.jsonl")
    assert "hunter2" not in str(raised.value)
    assert not (tmp_path / "out.jsonl").exists()


@pytest.mark.parametrize(
    ("keywords", "said"),
    [
        ({"steps": 0}, "from 1 up"),
        ({"steps": 2.5}, "whole number"),
        ({"delay": -1}, "0 or more"),
        ({"delay": float("inf")}, "0 or more"),
        ({"allow_writes": "no"}, "True or False"),
        ({"allow_hosts": "*"}, "not a host"),
        ({"storage_state": {"cookies": "hunter2"}}, "saved login state"),
        ({"storage_state": json.dumps({"cookies": ["hunter2"]})}, "cannot be read"),
        ({"step": 3}, "Did you mean `steps`"),
    ],
)
def test_keywords_are_checked_first(tmp_path, keywords, said):
    with pytest.raises(nev_bench.BenchError, match=said) as raised:
        nev_bench.crawl("http://127.0.0.1:9/", tmp_path / "out.jsonl", **keywords)
    assert "hunter2" not in str(raised.value)


def test_an_address_without_its_scheme_is_not_only_a_missing_file(tmp_path):
    with pytest.raises(nev_bench.BenchError, match="starts with http://"):
        nev_bench.crawl("localhost:8000/", tmp_path / "out.jsonl")
