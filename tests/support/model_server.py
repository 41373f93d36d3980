"""A System One and chat server on loopback. It checks every body, and misbehaves on demand."""

import hashlib
import json
import random
import socket
import struct
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

QUESTION_FIELDS = {"type", "instructions", "criteria"}


def spelled(request):
    """A request as text in which key order counts."""
    return json.dumps([request.get("state"), request.get("questions"), request.get("messages")])


class ModelServer(ThreadingHTTPServer):
    """`fault(body)` may return the name of a `ModelHandler` fault, or (status, body, headers).

    `expected` holds the requests that may come, to the order of their keys.
    """

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, *, expected=None, fault=None, latency=0.0, key=None, port=0):
        super().__init__(("127.0.0.1", port), ModelHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.expected = None if expected is None else set(map(spelled, expected))
        self.fault = fault or (lambda body: None)
        self.listing_fault = lambda: None
        self.latency, self.key = latency, key
        self.checkpoint = "runs/first"  # None: there is no list of models
        self.served = None  # the name in replies; None echoes the request's, as kev.serve does
        self.bodies, self.times, self.headers, self.complaints = [], [], [], []
        self.connections = []
        self.busy = self.most_busy = 0
        self.lock = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stop()
        assert not self.complaints

    def stop(self):
        self.shutdown()
        self.server_close()
        for connection in self.connections:
            if connection.fileno() != -1:
                try:
                    connection.shutdown(socket.SHUT_RDWR)
                except OSError:
                    continue

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), OSError):
            self.complaints.append(repr(sys.exception()))

    def check(self, body):
        if "messages" not in body:
            if list(body) != ["model", "state", "questions"] or not body["model"]:
                self.complaints.append(f"a body has the keys {list(body)}")
            for name, question in body["questions"].items():
                if extra := question.keys() - QUESTION_FIELDS:
                    self.complaints.append(f"the question {name} has {extra}")
        if self.expected is not None and spelled(body) not in self.expected:
            self.complaints.append(f"a request is unknown or reordered: {spelled(body)[:80]}")

    def listing(self):
        facts = {"description": "Made up.", "release_date": "2026-01-01", "run": self.checkpoint}
        volatile = {"cache_hits": len(self.bodies), "created": time.time()}
        return {"models": [{"name": "made-up", **facts, "temperature": 1.5, **volatile}]}

    def reply(self, body):
        """The same for the same request and checkpoint."""
        draw = random.Random(hashlib.sha256(f"{self.checkpoint}{spelled(body)}".encode()).digest())
        model = self.served or body["model"]
        if "messages" in body:
            finish = "length" if body.get("max_tokens", 99) < 5 else "stop"
            message = {"role": "assistant", "content": f"#button-{draw.randrange(9)}"}
            usage = {"prompt_tokens": 30, "completion_tokens": 4}
            choices = [{"message": message, "finish_reason": finish}]
            return {"model": model, "choices": choices, "usage": usage}
        answers = {name: _answer(question, draw) for name, question in body["questions"].items()}
        return {
            "model": model,
            "answers": answers,
            "usage": {"input_tokens": 9, "output_tokens": 1},
        }


def _answer(question, draw):
    if question["type"] == "noul":
        return {"type": "noul", "noul": round(draw.random(), 4)}
    criteria = question["criteria"]
    names = list(criteria) if question["type"] == "choice" else list(map(str, range(len(criteria))))
    weights = [draw.random() for _ in names]
    shares = {name: round(w / sum(weights), 4) for name, w in zip(names, weights, strict=True)}
    answer = {"type": question["type"], "probabilities": shares, "confidence": 0.5}
    if question["type"] == "choice":
        return answer | {"choice": max(shares, key=shares.get)}
    score = sum(int(level) * share for level, share in shares.items())
    return answer | {"score": score, "legend": dict(zip(names, criteria, strict=True))}


class ModelHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1

    def log_message(self, *_):
        pass

    def setup(self):
        super().setup()
        self.server.connections.append(self.connection)

    def do_GET(self):
        if self.admitted() and not self.misbehaved(self.server.listing_fault()):
            listed = urlsplit(self.path).path == "/v1/models" and self.server.checkpoint
            self.send(*((200, self.server.listing()) if listed else (404, {"detail": "Not Found"})))

    def do_POST(self):
        server, due = self.server, time.monotonic() + self.server.latency
        length = int(self.headers["Content-Length"])
        if len(data := self.rfile.read(length)) < length or not self.admitted():
            return
        if urlsplit(self.path).path not in ("/v1/systemone", "/v1/chat/completions"):
            self.send(404, {"detail": "Not Found"})
            return
        body = json.loads(data)
        server.check(body)
        with server.lock:
            server.bodies.append(body)
            server.times.append(time.monotonic())
            fault = server.fault(body)
            server.busy += 1
            server.most_busy = max(server.most_busy, server.busy)
        reply = server.reply(body)
        time.sleep(max(due - time.monotonic(), 0))
        with server.lock:
            server.busy -= 1
        if not self.misbehaved(fault):
            self.send(200, reply)

    def admitted(self):
        self.server.headers.append(dict(self.headers))
        given = self.headers["Authorization"]
        if self.server.key is None or given == f"Bearer {self.server.key}":
            return True
        self.send(401, {"detail": f"Invalid key: {given}"})
        return False

    def misbehaved(self, fault):
        if isinstance(fault, tuple):
            self.send(*fault)
        elif fault:
            getattr(self, fault)()
        return bool(fault)

    def reset(self):
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.close_connection = True
        self.rfile.close()
        self.wfile.close()
        self.connection.close()
        raise ConnectionResetError

    def stall(self):
        """Until the client gives up."""
        self.connection.recv(1)
        self.close_connection = True

    def drip(self):
        self.send(200, b"", {"Content-Length": 10**6})
        while True:
            self.connection.sendall(b" ")
            time.sleep(0.02)

    def cut_short(self):
        self.send(200, b'{"answers": {"do', {"Content-Length": 500})
        self.close_connection = True

    def endless(self):
        self.send(200, b"", {"Content-Length": 2**40})
        while True:
            self.connection.sendall(b" " * 2**20)

    def send(self, status, body, headers=None):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        usual = {"Content-Type": "application/json", "Content-Length": len(data)}
        for name, value in (usual | (headers or {})).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)
        self.wfile.flush()
