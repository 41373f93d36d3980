"""The data options of the Mind2Web configs."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from nevkit.benchmarks.nev.mind2web.facts import FIRST_RULE, RULE, RULES
from nevkit.core.options import Option, as_names


def rule_in(data: object) -> str | None:
    """The rule that a `data` such as `demo+rebuilt-2` names."""
    return next((part for part in str(data).split("+") if part in RULES), None)


def _rule_of_run(meta: Mapping[str, Any]) -> str | None:
    # A run on the demo names its rule only since there are two.
    if meta.get("data") == "demo" and "signature" in meta and MIND2WEB_RULE.name not in meta:
        return FIRST_RULE
    return rule_in(meta.get("data"))


MIND2WEB = Option("mind2web", Path, help="a folder of Mind2Web files, in place of the download")
MIND2WEB_SPLITS = Option(
    "mind2web_splits",
    object,
    help="the Mind2Web splits to build",
    convert=as_names,
    annotation="str | Sequence[str]",
)
MIND2WEB_RULE: Option = Option(
    "mind2web_rule",
    help="the rule that rebuilds Mind2Web's steps",
    choices=RULES,
    default=RULE,
    recorded=True,
    from_meta=_rule_of_run,
)
