"""`nev-bench serve`."""

import os
from argparse import ArgumentParser, Namespace

from nevkit.cli.engine_flags import key_in, settings_in
from nevkit.core.errors import warn
from nevkit.inference.engines.base import DEFAULT_CONCURRENCY, EngineOptions
from nevkit.inference.server.serve import KEY_VARIABLE, Serving, engine_to_serve, serve


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("the model").add_argument
    engines = "module:function, hf:NAME, laya, a baseline such as lexical, or another server"
    add("--engine", required=True, help=engines)
    add("--model", help="the name that it answers under; for laya or a server, the one to ask")
    add("--set", action="append", metavar="KEY=JSON", help="a setting of laya or of the server")
    found = "the one that `calibrate` found (default: 1, which changes nothing)"
    add("--temperature", type=float, default=Serving.temperature, metavar="T", help=found)
    add = parser.add_argument_group("the server").add_argument
    add(
        "--host", default=Serving.host, help="beyond loopback it needs a key (default: %(default)s)"
    )
    add("--port", type=int, default=Serving.port, help="0 is any free one (default: %(default)s)")
    add("--key-env", metavar="NAME", help=f"the variable with its key (default: {KEY_VARIABLE})")
    queue = "requests that may wait; more get 503 (default: %(default)s)"
    add("--max-queue", type=int, default=Serving.max_queue, metavar="N", help=queue)
    overlapping = f"calls of an async engine at once (default: {DEFAULT_CONCURRENCY})"
    add("--concurrency", type=int, metavar="N", help=overlapping)


def run(args: Namespace) -> int:
    key = key_in(args.key_env) or os.environ.get(KEY_VARIABLE) or None
    serving = Serving(args.host, args.port, args.temperature, args.max_queue, key)
    options = EngineOptions(
        args.model, concurrency=args.concurrency, settings=settings_in(args.set)
    )
    engine = engine_to_serve(args.engine, options)
    warn(*engine.warnings)
    serve(engine, serving, options)
    return 0
