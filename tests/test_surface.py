"""docs/api.md lists the public surface, so a change to either shows here."""

import inspect
import re
from pathlib import Path

import pytest

import nev_bench
import wci_bench
import web4_bench
from nevkit.cli.main import COMMANDS

PAGE = (Path(__file__).parents[1] / "docs/api.md").read_text(encoding="utf-8")


def as_documented(name, value):
    if not inspect.isroutine(value):
        return name
    parameters = inspect.signature(value).parameters.values()
    return f"{name}{inspect.Signature([p.replace(annotation=p.empty) for p in parameters])}"


def test_the_modules_offer_what_the_page_lists():
    offered = {
        as_documented(name, getattr(module, name))
        for module in (nev_bench, web4_bench, wci_bench)
        for name in module.__all__
    }
    assert offered == set(re.findall(r"(?m)^\| `([^`]+)`", PAGE.partition("## Datasets")[0]))


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_takes_the_flags_that_the_page_lists(command, cli, capsys):
    def flags(text):
        return set(re.findall(r"(?<![\w-])--(?!no-)[a-z][\w-]+", text))

    with pytest.raises(SystemExit, match="0"):
        cli(command, "--help")
    taken = flags(capsys.readouterr().out.partition("\n\n")[0])
    own = flags(re.search(rf"(?m)^\| `{command}[ `].*", PAGE)[0])
    shared = flags(PAGE.partition("| Command |")[0])
    assert own <= taken <= own | shared
