"""Downloads from a loopback server that fails, and over TLS."""

import socket
import ssl
import subprocess

import pytest

from nevkit.core.errors import BenchError, UnreachableError
from nevkit.sources import download as downloads
from nevkit.sources.download import download
from nevkit.sources.retries import quota_reset
from tests.support import faults
from tests.support.faults import fail_next, refusal
from tests.support.hub import Hub

pytestmark = pytest.mark.slow

FILES = {"/f": b"whole", "/f.zip": b"whole"}


@pytest.fixture(autouse=True)
def waits(cache, monkeypatch):
    for name in ("HF_HUB_OFFLINE", "HF_DATASETS_OFFLINE", "SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.delenv(name, raising=False)
    return faults.record_waits(monkeypatch)


@pytest.fixture
def hub():
    with Hub(static=dict(FILES)) as server:
        yield server


def fetched(hub, name="f", warnings=None):
    warnings = [] if warnings is None else warnings
    return download(f"{hub.url}/{name}", warnings, pinned=False).read_bytes()


@pytest.mark.parametrize(
    "fault",
    [
        *map(refusal, (408, 429, 500, 503)),
        *(faults.reset, faults.hang_up, faults.cut_body, faults.cut_chunks),
    ],
)
def test_a_passing_fault_gets_five_tries(hub, waits, cache, fault):
    fail_next(hub, *[fault] * 5)
    with pytest.raises(UnreachableError, match=r"Cannot download .*/f \(.*data_dir"):
        fetched(hub)
    assert waits == [1, 2, 4, 8]
    assert not [path for path in cache.rglob("*") if path.is_file()]
    fail_next(hub, *[fault] * 4)
    assert fetched(hub) == b"whole"


def test_a_silent_server_is_asked_again(hub, waits, monkeypatch):
    monkeypatch.setattr(downloads, "TIMEOUT", 0.3)
    fail_next(hub, faults.silence)
    assert (fetched(hub), waits[:1]) == (b"whole", [1])


@pytest.mark.parametrize(("name", "timeouts"), [("f", [8, 8]), ("f.zip", [8, 60])])
def test_an_archive_may_start_late_but_must_connect_as_soon(hub, monkeypatch, name, timeouts):
    asked, settimeout = [], socket.socket.settimeout

    def record(self, seconds):
        asked.append(seconds)
        settimeout(self, seconds)

    monkeypatch.setattr(socket.socket, "settimeout", record)
    fetched(hub, name)
    assert asked == timeouts


@pytest.mark.parametrize(
    ("fault", "wait"),
    [
        (refusal(429, Retry_After=30), 30),
        (refusal(503, Retry_After=300), 300),
        (refusal(429, RateLimit='"resolvers";r=0;t=55'), 55),
        (refusal(429, RateLimit='"resolvers";r=0;t=55', Retry_After=7), 7),
        (refusal(503, RateLimit='"resolvers";r=2000;t=55'), 1),
        (refusal(429, Retry_After="soon", RateLimit="t"), 1),
        (refusal(429, Retry_After=0), 1),
    ],
)
def test_the_wait_headers_are_honoured_aloud(hub, waits, capsys, fault, wait):
    fail_next(hub, fault)
    assert (fetched(hub, "f?key=secret"), waits) == (b"whole", [wait])
    said = capsys.readouterr().err
    assert f"Try 2 of 5 in {wait} s" in said
    assert "secret" not in said


def test_the_spent_quota_counts():
    assert quota_reset({"ratelimit": '"api";r=0;t=40, "resolvers"; r=9; t=200'}) == 40


def test_a_longer_wait_stops(hub, waits):
    fail_next(hub, refusal(429, Retry_After=3600))
    with pytest.raises(UnreachableError, match=r"HTTP 429.*a wait of 3,600 s"):
        fetched(hub)
    assert waits == []


@pytest.mark.parametrize("status", [401, 403, 404, 501])
def test_a_final_status_is_not_retried(hub, waits, status):
    fail_next(hub, refusal(status, Retry_After=1))
    with pytest.raises(UnreachableError, match=f"HTTP {status}"):
        fetched(hub)
    assert waits == []


@pytest.mark.parametrize(
    "error", [socket.gaierror(-3, "no name server"), ConnectionRefusedError(), TimeoutError()]
)
def test_a_missing_network_fails_at_once(hub, waits, monkeypatch, error):
    def connect(*_):
        raise error

    monkeypatch.setattr(socket.socket, "connect", connect)
    with pytest.raises(UnreachableError, match=type(error).__name__):
        fetched(hub)
    assert waits == []


@pytest.mark.parametrize(
    ("fault", "expected"), [(refusal(503), [1]), (refusal(429, Retry_After=60), [])]
)
def test_a_cached_copy_is_preferred_to_a_long_wait(hub, waits, fault, expected):
    fetched(hub)
    fail_next(hub, *[fault] * 5)
    assert (fetched(hub, warnings=(warnings := [])), waits) == (b"whole", expected)
    assert "downloaded earlier" in warnings[0]


@pytest.fixture
def secure(tmp_path):
    """A server with a self-signed certificate, whose file is `secure.certificate`."""
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2"
    names = ["-subj", "/CN=loopback", "-addext", "subjectAltName=IP:127.0.0.1"]
    files = ["-keyout", key, "-out", certificate]
    subprocess.run([*make.split(), *names, *files], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    server = Hub(static=dict(FILES))
    server.socket = context.wrap_socket(server.socket, server_side=True)
    server.url, server.certificate = server.url.replace("http", "https"), str(certificate)
    with server:
        yield server


def test_an_unknown_certificate_is_refused_until_ssl_cert_file_names_it(secure, waits, monkeypatch):
    with pytest.raises(UnreachableError, match=r"not trusted.*SSL_CERT_FILE"):
        fetched(secure)
    assert (waits, secure.requests) == ([], [])
    monkeypatch.setenv("SSL_CERT_FILE", secure.certificate)
    fail_next(secure, faults.cut_chunks, faults.reset)
    assert (fetched(secure), waits) == (b"whole", [1, 2])


def test_certifis_list_is_the_default_also_after_a_redirect(hub, secure, monkeypatch):
    monkeypatch.setattr("certifi.where", lambda: secure.certificate)
    fail_next(hub, refusal(302, Location=f"{secure.url}/f"))
    assert (fetched(hub), len(secure.requests)) == (b"whole", 1)


def test_a_missing_ssl_cert_file_is_named_and_harms_only_https(hub, secure, monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "missing.pem"))
    assert fetched(hub) == b"whole"
    with pytest.raises(BenchError, match=r"cannot be read.*SSL_CERT_FILE"):
        fetched(secure)
