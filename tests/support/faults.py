"""Faults for the loopback Hub: statuses, resets, cut bodies and silence."""

import os
import socket
import struct

from tests.support.hub import HubHandler


def refusal(status, **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return lambda handler: handler.send_json({"error": "made up"}, status, named)


def reset(handler):
    handler.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    os.close(handler.connection.detach())
    handler.close_connection = True


def hang_up(handler):
    handler.close_connection = True


def silence(handler):
    """Until the client gives up."""
    handler.rfile.read()
    hang_up(handler)


def cut_body(handler):
    handler.send(200, b"a longer start than the whole file", {}, 100)
    hang_up(handler)


def cut_chunks(handler):
    handler.wfile.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n")
    hang_up(handler)


class FaultyHandler(HubHandler):
    def do_GET(self):  # noqa: N802
        (self.server.fault_for(self) or HubHandler.do_GET)(self)

    do_HEAD = do_GET  # noqa: N815


def inject(hub, fault_for):
    """`fault_for(handler)` gives each request's fault, or None.

    A connection keeps its handler, so call this before a client that reuses them first connects.
    """
    hub.fault_for, hub.RequestHandlerClass = fault_for, FaultyHandler


def fail_next(hub, *faults):
    left = iter(faults)
    inject(hub, lambda handler: next(left, None))


def record_waits(monkeypatch):
    waits = []
    monkeypatch.setattr("time.sleep", waits.append)
    return waits
