"""What WCI's prompt configs declare: their metrics, options and inference settings."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

from nevkit.benchmarks.wci.protocol import PROTOCOLS, SINGLE_SHOT, fixed
from nevkit.benchmarks.wci.replies import reply_text
from nevkit.core.candidates import Candidates
from nevkit.core.errors import BenchError, quoted
from nevkit.core.info import Metric, TaskInfo
from nevkit.core.options import DataOptions, Option
from nevkit.core.row import Request, Row

SCORINGS = (*PROTOCOLS, "corrected")
CORRECTED_VERSION = 1
"""Whatever changes a corrected verdict needs a new one."""


def _share(given: Any) -> float:
    if isinstance(given, bool) or not (isinstance(given, Real) and 0 <= float(given) <= 1):
        raise BenchError(f"min_coverage is {quoted(given)}. Give a number from 0 to 1.")
    return float(given)


def _settings(row: Row) -> Mapping[str, Any]:
    kind = SINGLE_SHOT if row.reference["flow"] is None else "multi_step"
    return dict(fixed()["inference"][kind])


PROTOCOL = Option(
    "protocol", choices=PROTOCOLS, default=PROTOCOLS[0], recorded=True, help="the prompts' version"
)


def protocol_of(options: DataOptions) -> str:
    return str(options.values.get(PROTOCOL.name, PROTOCOL.default))


_BESIDE = "Beside a corrected score, that of upstream's own rule"
_ARCHIVED = "For one of upstream's reports, with the verdicts that it stores"
METRICS = [
    Metric("pass_rate", "Pass rate", "The right control, and a complete plan"),
    Metric("official_pass_rate", "Official pass rate", _BESIDE, brief=True),
    Metric("pass_rate_as_published", "Pass rate as published", _ARCHIVED, brief=True),
    Metric("final_action_accuracy", "Final action accuracy", "Right control, any plan", brief=True),
    Metric("pass_rate_visible", "Pass rate, target visible", "On prompts that show the target"),
    Metric("official_final_action_accuracy", "Official final action accuracy", _BESIDE),
    Metric("decoy_rate", "Decoy rate", "Replies that name a decoy control", higher_is_better=False),
    Metric(
        "flow_coverage",
        "Flow coverage",
        "Share of the expected steps in a plan",
        kind="number",
        is_share=True,
    ),
    Metric("prompt_tokens", "Prompt tokens", "Estimated size of a prompt", False, "number", True),
]


def _candidates(request: Request) -> Candidates:
    from nevkit.benchmarks.wci.listed import candidates_of

    return candidates_of(request)


INFO = TaskInfo(
    rule="wci-1",
    request_format="chat",
    metrics=METRICS,
    data_options=[PROTOCOL],
    scoring_options=[
        Option(
            "scoring",
            choices=SCORINGS,
            help="the rule that judges the replies, by default the one named like the protocol",
            sign=lambda name: f"{name}-{CORRECTED_VERSION}" if name == "corrected" else name,
        ),
        Option(
            "min_coverage",
            float,
            help="the share of the expected steps that a plan needs; by default the rule's own",
            convert=_share,
        ),
        Option("browser", bool, default=False, help="judge selectors in Chromium"),
    ],
    breakdowns=["approach", "tier", "difficulty"],
    settings=_settings,
    candidates=_candidates,
    reply_text=reply_text,
)
