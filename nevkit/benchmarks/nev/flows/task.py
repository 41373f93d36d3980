"""The config `flows`: a row is a Flow Skill with one set of its inputs."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from nevkit.benchmarks.nev.live import check_no_data_dir
from nevkit.browser.episode_task import EPISODE_INFO, EpisodeTask
from nevkit.core import jsontext
from nevkit.core.errors import BenchError, quoted
from nevkit.core.options import DataOptions, Option
from nevkit.core.row import Origin, Row, Scalar
from nevkit.core.task import Source

if TYPE_CHECKING:
    from nevkit.benchmarks.nev.flows.flow import Flow
    from nevkit.browser.episode import Episode

FLOWS = Option(
    "flows",
    Path,
    help="your own Flow Skills: a Markdown file, or a folder of them",
    is_own_data=True,
)
SHIPPED = Path(__file__).parent / "shipped"
_COLUMNS: dict[str, type] = {"flow": str, "expects": str, "n_steps": int, "inputs": str}


class FlowsTask(EpisodeTask):
    benchmark = "nev-bench"
    config = "flows"
    description = "Tasks of several steps on a small site, which test `done` and `BLOCKED` too."
    info = replace(EPISODE_INFO, data_options=[FLOWS], breakdowns=["expects", "flow"])

    def splits(self, options: DataOptions) -> tuple[str, ...]:
        check_no_data_dir(self, options)
        return ("test",)

    def open(self, options: DataOptions) -> Source:
        own = options.values[FLOWS.name]
        flows = _read(Path(own) if own else SHIPPED)
        episodes = [
            (f"{flow.name}/{number}", flow, request)
            for flow in flows
            for number, request in enumerate(flow.requests, 1)
        ]
        source = jsontext.digest(jsontext.dumps([(id, its) for id, _, its in episodes]))[:16]
        # The shipped site is found where the package is installed, so its rows name no path.
        folders = {flow.name: str(flow.folder) for flow in flows if own and flow.folder}

        def rows(split: str) -> Iterator[Row]:
            data = "custom" if own else "official"
            origin = Origin(self.benchmark, self.config, split, source, data, len(episodes))
            for id, flow, request in episodes:
                columns: dict[str, Scalar] = {
                    "flow": flow.name,
                    "expects": "blocked" if request["check"]["blocked_at"] else "done",
                    "n_steps": len(request["steps"]),
                    "inputs": ", ".join(request["inputs"].values()),
                }
                about = {"cluster": flow.name, "check": request["check"]}
                yield origin.row(id, columns, request, **about, folder=folders.get(flow.name))

        warnings = [warning for flow in flows for warning in flow.warnings]
        fingerprint = jsontext.digest(source, jsontext.dumps([bool(own), folders]))
        return Source(fingerprint, _COLUMNS, rows, warnings=warnings)

    def episode(self, row: Row) -> "Episode":
        from nevkit.benchmarks.nev.flows.episode import FlowEpisode

        folder = row.reference["folder"] if row.reference["data"] == "custom" else SHIPPED / "site"
        return FlowEpisode(row, folder and Path(folder))


def _read(path: Path) -> list["Flow"]:
    from nevkit.benchmarks.nev.flows.flow import read_flow

    files = [path]
    if path.is_dir():
        found = sorted({*path.glob("*.[mM][dD]"), *path.glob("*/SKILL.md")})
        files = [its for its in found if its.stem.upper() != "README" and its.name[0] != "."]
    if not files:
        raise BenchError(f"{path} holds no flow. Put in NAME.md files, or folders with a SKILL.md.")
    flows: dict[str, Flow] = {}
    for file in files:
        flow = read_flow(file)
        if flows.setdefault(flow.name, flow) is not flow:
            raise BenchError(f"{file}: another flow is also named {quoted(flow.name)}. Rename one.")
    return list(flows.values())
