"""A training's outcome, for the reader: as tables, and as the model's card on the Hub."""

from collections.abc import Mapping
from pathlib import Path
from string import Template
from typing import Any

import yaml

from nevkit.core.views import Table
from nevkit.render import markdown
from nevkit.render.numbers import interval, number, percent

_UNSTATED = "not stated"


def tables_of(outcome: Mapping[str, Any]) -> list[Table]:
    base, sources = outcome["base"], outcome["sources"]
    facts = [
        ("base", f"{base['name']}, {outcome['parameters'] / 1e6:.1f} million parameters"),
        ("steps", f"{outcome['steps']:,}; the checkpoint of step {outcome['best_step']:,} is kept"),
        ("temperature", f"{outcome['temperature']:.3f}"),
        ("records shortened to fit", f"{outcome['shortened']:,}"),
    ]
    scores = [
        (
            its["name"],
            f"{its['held_out_rows']:,} ({its['held_out']})",
            its["metric"],
            percent(its["score"]),
            interval(its["score_ci"]),
            f"{number(its['ece_before'])} → {number(its['ece'])}",
        )
        for its in sources
    ]
    header = ("Data", "Held-out rows", "Metric", "Score", "95% interval", "ECE")
    return [Table("The training", (), facts), Table("On held-out rows", header, scores)]


def model_card(outcome: Mapping[str, Any]) -> str:
    base, sources = outcome["base"], outcome["sources"]
    header = {
        "library_name": "transformers",
        "tags": ["nev-bench", "system-one", "browser-agent"],
        # The widget would ask it in a way that it has not learnt.
        "inference": False,
        **({"base_model": base["name"]} if base["on_hub"] else {}),
    }
    data = [
        (its["name"], use, its[key])
        for its in sources
        for use, key in (("learnt from", "signature"), ("held out", "held_out_signature"))
    ]
    licenses = [(its["name"], its["license"] or _UNSTATED) for its in (base, *sources)]
    tables = [
        *tables_of(outcome),
        Table("Data", ("Data", "Use", "Signature"), data),
        Table("Licences", ("Of", "Licence"), licenses),
    ]
    text = Template(Path(__file__).with_name("card.txt").read_text("utf-8")).substitute(
        tables=markdown.render(tables).strip(),
        version=outcome["version"],
        teacher=" A teacher's answers were learnt from too." * outcome["has_teacher"],
    )
    return f"---\n{yaml.safe_dump(header, sort_keys=False)}---\n\n{text}"
