"""What is particular to each provider and server, from its maker's documents and SDK.

Errors and refused settings are known by their shape at any address, since gateways and proxies
pass them on. A key goes by the address alone.
"""

import re
from collections.abc import Iterable, Iterator

from nevkit.inference.engines.http.address import Address
from nevkit.inference.engines.http.complaints import Complaint
from nevkit.inference.engines.http.limits import Limits
from nevkit.inference.engines.http.provider import ErrorRule, KeyVariable, Provider, SettingRule
from nevkit.sources.retries import is_passing

OPENROUTER_ADDRESS = "https://openrouter.ai/api/v1"
OPENROUTER_VARIABLE = "OPENROUTER_BASE_URL"
LAYA_LENGTHS = "Many options need more tokens: --set max_len=8192 --set head_max_len=4096."
_ADD_CREDIT = "Add credit to the account, then run this again."
_NOT_TAKEN = "unsupported|not support|unknown|unrecogni[sz]ed|unexpected|not permitted|not allowed"

OPENROUTER = Provider(
    name="OpenRouter",
    origins=["https://openrouter.ai"],
    base_variable=OPENROUTER_VARIABLE,
    keys=[
        KeyVariable("OPENROUTER_API_KEY", ["https://openrouter.ai"]),
        KeyVariable("OPENROUTER_API_KEY", moved_by=OPENROUTER_VARIABLE),
    ],
    default_model="jev-latest",
    listing_query="output_modalities=decisions",
    errors=[
        # Too many paid requests are under way. The balance is fine.
        ErrorRule("retry", [402], with_wait=True),
        ErrorRule("stop", [403], says='"limit_source"', fix="Raise the key's spending limit."),
        ErrorRule("refuse", [403], says='flagged|moderation|guardrail|"reasons"'),
    ],
)
# This route has no short names.
OPENROUTER_ALPHA = Provider(
    name="OpenRouter", route="/api/alpha/decisions$", default_model="~typesafe/jev-latest"
)
CLOUDFLARE = Provider(
    name="Cloudflare",
    route="/@cf/cloudflare/(?P<model>[^/]+)$",
    namespace="cloudflare/",
    keys=[KeyVariable("CLOUDFLARE_API_TOKEN", ["https://api.cloudflare.com"])],
    limits=Limits(
        questions=64,
        options=255,
        levels=10,
        needs_two_options=True,
        needs_instructions=True,
        name_characters="A-Za-z0-9_.-",
        name_length=100,
    ),
    errors=[
        ErrorRule(
            "stop",
            codes=[3036, 4006],
            fix="The daily allowance is spent. Run this again tomorrow, or on a paid plan.",
        ),
        ErrorRule("stop", codes=[7000], fix="End the address in a model's name, such as clef."),
        ErrorRule("stop", [400], [10000], fix="Check the token in CLOUDFLARE_API_TOKEN."),
        ErrorRule("retry", codes=[3040]),
    ],
)
OPENAI = Provider(
    name="OpenAI",
    origins=["https://api.openai.com"],
    route="/v1/decisions$",
    namespace="openai/",
    keys=[
        KeyVariable(
            "OPENAI_API_KEY",
            ["https://api.openai.com"],
            moved_by="OPENAI_BASE_URL",
            request_formats=["chat"],
        )
    ],
    unsupported=(
        "OpenAI's /v1/decisions takes another shape of request than System One. Reach its model "
        "through OpenRouter: --engine openrouter --model openai/gpt-6-luna-decisions."
    ),
    limits=Limits(questions=400, options=255, needs_two_options=True),
    errors=[ErrorRule("stop", [429], ["insufficient_quota"], fix=_ADD_CREDIT)],
    settings=[
        SettingRule("reasoning", "unknown.parameter|unrecognized request arg", "reasoning_effort"),
        SettingRule(
            "max_tokens",
            f"({_NOT_TAKEN}).*max_completion_tokens|max_completion_tokens.? instead",
            "max_completion_tokens",
        ),
    ],
)
TYPESAFE = Provider(
    name="TypeSafe",
    origins=["https://api.typesafe.ai"],
    namespace="typesafe/",
    keys=[
        KeyVariable(
            "JEV_API_KEY",
            ["https://api.typesafe.ai", "https://opencode.ai"],
            moved_by="JEV_URL",
            on_loopback=True,
            request_formats=["systemone"],
        ),
        KeyVariable(
            "TYPESAFE_API_KEY",
            ["https://api.typesafe.ai"],
            moved_by="TYPESAFE_BASE_URL",
            request_formats=["systemone"],
        ),
    ],
    default_model="jev-latest",
    limits=Limits(options=255),
)
OPENCODE = Provider(name="OpenCode Zen", origins=["https://opencode.ai"], limits=TYPESAFE.limits)
# The most options depend on the model, so the server is left to refuse those.
OLLAMA = Provider(
    name="Ollama",
    listed_as=r"library [^/]+|(\S+) (\S+/)?\1/[^/]+:[^/]+",
    created_is_fixed=True,
    limits=Limits(questions=64, needs_two_options=True),
    settings=[
        SettingRule("reasoning", "does not support thinking", named=False),
        SettingRule("reasoning_effort", "does not support thinking", named=False),
    ],
)
LLAMA_CPP = Provider(
    name="llama.cpp",
    errors=[
        ErrorRule(
            "refuse",
            [500],
            says="too large to process",
            fix="Start llama-server with a batch that holds a whole request: -ub 8192 -b 8192.",
        )
    ],
)
LAYA = Provider(
    name="Laya",
    errors=[
        ErrorRule(
            "refuse",
            [413],
            says="too many (choice|answer) options|state too large",
            fix="This is a limit of laya-serve. In process, --engine laya has none.",
        ),
        ErrorRule("refuse", [422], says="option.*max_len", fix=LAYA_LENGTHS),
    ],
)
ANY_SERVER = Provider(
    name="the server",
    errors=[
        ErrorRule(
            "refuse",
            [400, 413, 422],
            says="context.(length|size|window)",
            fix="Start the server with a longer context, or choose a model that has one.",
        ),
        ErrorRule("stop", [402], fix=_ADD_CREDIT),
        ErrorRule("stop", [501], fix="Give it a decision model, or name one with --model."),
        ErrorRule("stop", [401, 403, 404, 405, 407, 410, 415, *range(300, 400)]),
    ],
    settings=[
        SettingRule(name, _NOT_TAKEN) for name in ("reasoning", "reasoning_effort", "temperature")
    ],
)
PROVIDERS = (
    OPENROUTER_ALPHA,
    OPENROUTER,
    CLOUDFLARE,
    OPENAI,
    TYPESAFE,
    OPENCODE,
    OLLAMA,
    LLAMA_CPP,
    LAYA,
    ANY_SERVER,
)
"""The first that fits decides."""


def provider_at(address: Address) -> Provider:
    found = (its for its in PROVIDERS if its.on_route(address) or its.is_at(address))
    return next(found, ANY_SERVER)


def provider_of(model: str) -> Provider:
    """By the name that a gateway gives to the model."""
    name = model.removeprefix("~")
    found = (its for its in PROVIDERS if its.namespace and name.startswith(its.namespace))
    return next(found, ANY_SERVER)


def provider_listing(entries: Iterable[str]) -> Provider:
    """By its model list, whose entries are given as `listed_as` wants them."""
    listed = list(entries)
    found = (
        its
        for its in PROVIDERS
        if listed and its.listed_as and all(re.fullmatch(its.listed_as, one) for one in listed)
    )
    return next(found, ANY_SERVER)


def rule_for(complaint: Complaint) -> ErrorRule:
    usual = ErrorRule("retry" if is_passing(complaint.status) else "refuse")
    rules = (rule for its in PROVIDERS for rule in its.errors)
    return next((rule for rule in rules if rule.matches(complaint)), usual)


def refused_settings(complaint: Complaint) -> Iterator[SettingRule]:
    return (rule for its in PROVIDERS for rule in its.settings if rule.matches(complaint))
