"""`urlopen` with our certificates, and with one timeout to connect and another to read."""

import http.client
import ssl
import urllib.request
from collections.abc import Callable
from typing import Any

from nevkit.core.errors import BenchError
from nevkit.sources.certificates import trusted_certificates


def open_url(
    url: str,
    connect_timeout: float,
    read_timeout: float,
    check_redirect: Callable[[str], None] = lambda to: None,
) -> http.client.HTTPResponse:
    """`check_redirect` gets each new address before it is asked, and may raise."""

    class Plain(http.client.HTTPConnection):
        def getresponse(self) -> http.client.HTTPResponse:
            self.sock.settimeout(read_timeout)
            return super().getresponse()

    class Secure(Plain, http.client.HTTPSConnection):
        pass

    class Handler(urllib.request.HTTPHandler, urllib.request.HTTPSHandler):
        def __init__(self) -> None:
            # `HTTPSHandler` would load Python's own certificates, which are not used.
            urllib.request.AbstractHTTPHandler.__init__(self)

        def http_open(self, request: urllib.request.Request) -> Any:
            return self.do_open(Plain, request)

        def https_open(self, request: urllib.request.Request) -> Any:
            return self.do_open(Secure, request, context=_certificates())

    class Redirects(urllib.request.HTTPRedirectHandler):
        def redirect_request(self, request: Any, answer: Any, *rest: Any) -> Any:
            # Left open, its body would be read whole, whatever its size.
            answer.close()
            check_redirect(rest[-1])
            return super().redirect_request(request, answer, *rest)

    opener = urllib.request.build_opener(Handler, Redirects)
    response: http.client.HTTPResponse = opener.open(url, timeout=connect_timeout)
    return response


def _certificates() -> ssl.SSLContext:
    try:
        return trusted_certificates()
    except OSError as error:
        raise BenchError(
            f"The trusted certificates cannot be read ({error.strerror or error}). Set "
            "SSL_CERT_FILE to a PEM file, or unset it."
        ) from None
