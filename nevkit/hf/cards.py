"""The cards that the Hub shows: a written page, with a header and sections made from the data."""

import html
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from nevkit.core.benchmark import Benchmark
from nevkit.core.row import Reference
from nevkit.hf.columns import described
from nevkit.hf.manifest import BUILD_FORMAT, MANIFEST, Shard
from nevkit.sources.text import read_text

REPO_PLACEHOLDER = "OWNER/NAME"
"""Stands for the repository until `push` knows it."""

_HEADER = re.compile(r"\A---\n(.*?)\n---\n", re.DOTALL)
_SIZES = ((10**3, "n<1K"), (10**4, "1K<n<10K"), (10**5, "10K<n<100K"), (10**6, "100K<n<1M"))
_NOTICES = {
    "demo": "**Demo data.** These rows are made up, to try the tools. They are not the benchmark "
    "that this card describes, and scores on them mean nothing.",
    "changed": "**Changed data.** These rows differ from upstream's, so scores on them may not "
    "be comparable with the published ones.",
}


def dataset_card(
    benchmark: Benchmark,
    page: Path | None,
    shards: Sequence[Shard],
    features: Mapping[str, Any],
    protocol: str | None,
    rules: Counter[str | None],
) -> str:
    """`page` is the benchmark's written card, and None for the user's own records.

    `rules` counts the rows by their `labelling_rule`.
    """
    kinds = sorted({shard.data for shard in shards})
    header: dict[str, Any] = {"pretty_name": "Labelled System One records"}
    prose = filled("own_records.txt", benchmark=benchmark.name) + _rule_labels(rules)
    if page is not None:
        written, prose = _split(read_text(page, str(page)))
        header = {"pretty_name": benchmark.name, "license": benchmark.license} | written
    if "demo" in kinds:
        # The demo data is this package's own.
        header |= {"pretty_name": f"{benchmark.name} (demo data)", "license": "mit"}
    total = sum(shard.rows for shard in shards)
    header["tags"] = list(dict.fromkeys([*header.get("tags", ()), "benchmark", "browser-agents"]))
    header["size_categories"] = [next((name for n, name in _SIZES if total < n), "1M<n<10M")]
    header |= _layout(shards, features)
    notices = [f"> {_NOTICES[kind]}" for kind in kinds if kind in _NOTICES]
    return _joined(header, *notices, prose, _files(benchmark.name, shards, protocol))


def labelling_rule(reference: Reference) -> str | None:
    """The name of the rule that labelled a record, which may be empty; None if no rule did."""
    meta = reference.get("meta") or {}
    return str(meta.get("rule") or "") if meta.get("labelled_by") == "rule" else None


def with_repo(card: str, repo: str) -> str:
    """The header is left alone, since a column may have any name."""
    start = found.end() if (found := _HEADER.match(card)) else 0
    return card[:start] + card[start:].replace(REPO_PLACEHOLDER, repo)


def metric_card(name: str, written: str, repo: str) -> str:
    own, prose = _split(written)
    tags = list(dict.fromkeys(["evaluate", "metric", *own.get("tags", ())]))
    header = {"title": name, "license": "mit"} | own | {"sdk": "static", "tags": tags}
    return _joined(header, prose, filled("from_the_hub.txt", repo=repo))


def metric_page(name: str, card: str) -> str:
    """A static Space shows its `index.html`, and not its card."""
    return filled("page.html", title=html.escape(name), card=html.escape(_split(card)[1]))


def filled(template: str, /, **values: object) -> str:
    return (Path(__file__).parent / "templates" / template).read_text("utf-8").format(**values)


def _rule_labels(rules: Counter[str | None]) -> str:
    if not (count := rules.total() - rules[None]):
        return ""
    # The names are the records' own text, which must not become markup.
    names = sorted({re.sub(r"[`\s]+", " ", name)[:80] for name in rules if name})
    listed = ", ".join(f"`{name}`" for name in names[:8]) + ", …" * (len(names) > 8)
    return "\n" + filled(
        "rule_labels.txt",
        count=f"{count:,} of the {rules.total():,}" if rules[None] else f"all {count:,}",
        rules=f"a rule ({listed})" if names else "a rule",
    )


def _layout(shards: Sequence[Shard], features: Mapping[str, Any]) -> dict[str, Any]:
    configs: list[dict[str, Any]] = []
    infos = []
    for config in dict.fromkeys(shard.config for shard in shards):
        own = [shard for shard in shards if shard.config == config]
        default = {} if configs else {"default": True}
        files = [{"split": shard.split, "path": shard.path} for shard in own]
        configs.append({"config_name": config, **default, "data_files": files})
        infos.append(
            {
                "config_name": config,
                "features": described(features[config]),
                "splits": [
                    {"name": shard.split, "num_bytes": shard.bytes, "num_examples": shard.rows}
                    for shard in own
                ],
                "download_size": sum(shard.bytes for shard in own),
            }
        )
    return {"configs": configs, "dataset_info": infos}


def _files(benchmark: str, shards: Sequence[Shard], protocol: str | None) -> str:
    config = shards[0].config
    splits = [shard.split for shard in shards if shard.config == config]
    return filled(
        "files.txt",
        protocol=f"The prompts are those of the protocol `{protocol}`.\n\n" if protocol else "",
        lines="\n".join(f"| `{s.config}` | `{s.split}` | {s.rows:,} |" for s in shards),
        manifest=MANIFEST,
        format=BUILD_FORMAT,
        repo=REPO_PLACEHOLDER,
        config=config,
        split="test" if "test" in splits else splits[0],
        module=benchmark.replace("-", "_"),
        benchmark=benchmark,
    )


def _split(page: str) -> tuple[dict[str, Any], str]:
    """A page's header and its prose."""
    page = re.sub(r"(?m)^(```\w+) no-run$", r"\1", page)
    if found := _HEADER.match(page):
        return dict(yaml.safe_load(found[1]) or {}), page[found.end() :]
    return {}, page


def _joined(header: Mapping[str, Any], *parts: str) -> str:
    # Escaped, because readers differ on which characters end a line, such as U+0085.
    front = yaml.safe_dump(dict(header), sort_keys=False, allow_unicode=False)
    return f"---\n{front}---\n\n" + "\n\n".join(part.strip() for part in parts) + "\n"
