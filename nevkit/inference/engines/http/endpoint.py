"""A model behind an address: what it is sent, and how that gives way to its server."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from nevkit.core import jsontext
from nevkit.core.errors import BenchError, UnreachableError, quoted, some
from nevkit.core.row import Request, Row
from nevkit.core.task import Task
from nevkit.inference.engines.base import Engine, EngineOptions, Identity, Job, Replies, Reply
from nevkit.inference.engines.http import providers
from nevkit.inference.engines.http.address import PATHS, endpoint_of, listings_of
from nevkit.inference.engines.http.client import Client, RefusalError
from nevkit.inference.engines.http.limits import Fitted, fit
from nevkit.inference.engines.http.listing import Listing, names_weights
from nevkit.inference.engines.http.prompts import measured
from nevkit.inference.engines.http.watch import Watch
from nevkit.inference.engines.overlap import overlap, wait_for
from nevkit.inference.engines.settings import Settings, as_flags
from nevkit.systemone.protocol import DEFAULT_MODEL, UNDATED, sent_questions

_DECISION_MODEL = re.compile("[jkn]ev|clef|laya|decision", re.IGNORECASE)


class EndpointEngine(Engine):
    def __init__(self, url: str, task: Task, options: EngineOptions) -> None:
        self.request_format, self.options = task.info.request_format, options
        self.address = endpoint_of(url, self.request_format)
        self._is_chat = self.request_format == "chat"
        self._provider = (
            providers.ANY_SERVER if self._is_chat else providers.provider_at(self.address)
        )
        self._check_address(task)
        self.remote = None if self.address.is_loopback else self.address.host
        self.client = Client(self.address, task.info, options)
        self._known_model = self._model_in_path() or options.model or self._provider.default_model
        self._choose(self._known_model or (None if self._is_chat else DEFAULT_MODEL), Listing({}))
        places = listings_of(self.address, self.request_format, self._provider.listing_query)
        self._watch = Watch(self.client, places)
        self._settings = Settings(task, options)
        self._has_answers = False
        self._fixes: dict[str, None] = {}

    def settings(self, row: Row) -> Mapping[str, Any]:
        return self._settings.sent(row)

    def changed_settings(self, row: Row) -> Mapping[str, Any]:
        return self._settings.changed(row)

    def body(self, row: Row) -> Mapping[str, Any]:
        return self._body(row, self._fitted(row))

    def identify(self) -> Identity:
        listing = wait_for(self._watch.first_listing())
        self._choose(model := self._known_model or self._default_model(listing), listing)
        checkpoint = listing.checkpoint(model)
        self._watch.start(model, checkpoint)
        # A chat server routes by name, and a System One service dates its releases.
        is_dated = checkpoint.get("release_date", UNDATED) != UNDATED
        known = names_weights(checkpoint) or (bool(checkpoint) if self._is_chat else is_dated)
        run = checkpoint.get("run")
        # A name that only we chose says nothing of whose model this is.
        listed = model if self._known_model or model in listing.models else self.address.origin
        return Identity(
            self.request_format,
            self.options.model or (run if isinstance(run, str) else listed),
            model,
            checkpoint,
            str(self.address),
            None if known else "the server does not say which checkpoint it has loaded",
        )

    def resume(self, adapted: Mapping[str, Any]) -> None:
        self.adapted, self._has_answers = adapted, True
        self._settings = replace(self._settings, forced=adapted.get("settings", {}))

    def replies(self, jobs: Iterable[Job]) -> Replies:
        with self.asking():
            yield from overlap(map(self._with_job, jobs), self.options.at_once)

    @contextmanager
    def asking(self) -> Iterator[None]:
        try:
            yield
            wait_for(self._watch.check_at_the_end())
        finally:
            wait_for(self.client.connections.close())

    async def answer(self, request: Request) -> Reply:
        """What would stop a run is a refusal here, so that the caller does not try again."""
        try:
            reply = await self.ask(Job.of_request(request))
        except UnreachableError:
            raise
        except BenchError as error:
            return Reply(error=f"refused: {error}")
        fixes = " ".join(self._fixes) if self.advice_on(reply.error or "") else ""
        return replace(reply, error=f"{reply.error} ({fixes})") if fixes else reply

    def advice_on(self, error: str) -> str | None:
        if not error.startswith("refused (HTTP"):
            return None
        return " ".join(self._fixes) or (
            "Check the model's name (--model) and the server's limits. --dry-run shows what is "
            "sent, and --set KEY=JSON changes it."
        )

    async def _with_job(self, job: Job) -> tuple[Job, Reply]:
        return job, await self.ask(job)

    async def ask(self, job: Job) -> Reply:
        fitted = self._fitted(job.row)
        if fitted.excess:
            return Reply(error=f"refused (beyond {self._limiting.name}'s limits): {fitted.excess}")
        if not fitted.changes.items() <= self.adapted.items():
            self.adapted = {**self.adapted, **fitted.changes}
        if fitted.filled and not fitted.sent:
            return Reply(fitted.restored({}))
        reply = await self._send(job, fitted)
        if reply.prediction is None:
            return reply
        prediction = reply.prediction if self._is_chat else fitted.restored(reply.prediction)
        return measured(replace(reply, prediction=prediction), job.row.request)

    async def _send(self, job: Job, fitted: Fitted) -> Reply:
        """All answers of a run have the same settings: those of the first."""
        while True:
            settings, body = self._settings, jsontext.dumps(self._body(job.row, fitted)).encode()
            try:
                reply = await self.client.ask(job, body, self._watch.check)
            except RefusalError as refusal:
                if settings is self._settings and not self._give_way(job.row, refusal):
                    self._advise(job.row, refusal)
                    return Reply(error=refusal.error)
            else:
                if settings is self._settings:
                    self._has_answers |= reply.prediction is not None
                    return reply

    def _give_way(self, row: Row, refusal: RefusalError) -> bool:
        """Rename or leave out a setting that the server does not take. The user's own stay in."""
        before, sent = self._settings, self.settings(row)
        for rule in () if self._has_answers else providers.refused_settings(refusal.complaint):
            if rule.setting in sent and (rule.instead or not before.is_the_users(rule.setting)):
                forced = {**before.forced, rule.setting: rule.instead}
                self._settings = replace(before, forced=forced)
                self.adapted = {**self.adapted, "settings": forced}
                now = self.settings(row)
                changes = {n: now.get(n) for n in (rule.setting, rule.instead) if n is not None}
                self.warn_once(
                    f"The server does not take the setting {quoted(rule.setting)}, so the run goes "
                    f"on as with {as_flags(changes)}. The score states this."
                )
                return True
        return False

    def _advise(self, row: Row, refusal: RefusalError) -> None:
        refused = {rule.setting for rule in providers.refused_settings(refusal.complaint)}
        fixes = [
            f"The server complains of the setting {quoted(name)}. Change it, or leave it out "
            f"with --set {name}=null (settings={{{name!r}: None}})."
            for name in self.settings(row)
            if name in refused or (refusal.complaint.names(name) and not refusal.fix)
        ]
        for fix in filter(None, (refusal.fix, self._provider.unsupported, *fixes)):
            self._fixes[fix] = None
            self.warn_once(fix)

    def _fitted(self, row: Row) -> Fitted:
        if self._is_chat:
            return Fitted({})
        return fit(sent_questions(row.request["questions"]), self._limiting.limits)

    def _body(self, row: Row, fitted: Fitted) -> Mapping[str, Any]:
        if self._is_chat:
            return {"model": self.model, "messages": row.request["messages"], **self.settings(row)}
        asked = {"state": row.request["state"], "questions": fitted.sent}
        return {"model": self.model, **asked, **self.settings(row)}

    def _choose(self, model: str | None, listing: Listing) -> None:
        candidates = (listing.provider, providers.provider_of(model or ""), self._provider)
        self.model = model
        self._limiting = next((its for its in candidates if its.limits), providers.ANY_SERVER)

    def _check_address(self, task: Task) -> None:
        for other, path in PATHS.items():
            if other != self.request_format and self.address.path.rstrip("/").endswith(path):
                raise BenchError(
                    f"{self.address} is a {other} endpoint, but {task} needs one that ends in "
                    f"{PATHS[self.request_format]}. Choose another engine or config."
                )
        # On another host, the same path may be the user's own System One server.
        if self._provider.unsupported and self._provider.is_at(self.address):
            raise BenchError(self._provider.unsupported)

    def _model_in_path(self) -> str | None:
        route = self._provider.on_route(self.address)
        model = route.groupdict().get("model") if route else None
        if model and self.options.model not in (None, model):
            raise BenchError(
                f"{self.address} serves {quoted(model)}, not {quoted(self.options.model)}. Leave "
                "out --model (model=), or end the address in that name."
            )
        return model

    def _default_model(self, listing: Listing) -> str:
        """Never one of several: a gateway lists chat models too."""
        names = [] if listing.is_partial else [name for name in listing.models if name]
        if not self._is_chat and (not names or DEFAULT_MODEL in names):
            return DEFAULT_MODEL
        if len(names) == 1 or (not self._is_chat and listing.only_model):
            return names[0]
        names.sort(key=lambda name: bool(_DECISION_MODEL.search(name)) == self._is_chat)
        offer = f" It lists {some(names, 5)}." if names else ""
        raise BenchError(f"Say which model to ask at {self.address}: --model (model=).{offer}")
