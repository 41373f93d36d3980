"""Finding and reading WCI's scenarios: the pinned commit, a clone, a folder, a zip or a mirror."""

from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass

from nevkit.benchmarks.wci.protocol import data_file, fixed
from nevkit.benchmarks.wci.scenario import Scenario, field, read_tasks, read_truth
from nevkit.core import jsontext
from nevkit.core.errors import BenchError, UnreachableError, quoted, some
from nevkit.core.options import DataOptions
from nevkit.pages.html import parse_html
from nevkit.sources.folders import Folder, Mirror, open_folder
from nevkit.sources.jsonfiles import read_json
from nevkit.sources.text import read_text

_MANIFEST = "manifest.json"
_TRUTH = "ground-truth.generated.json"
_IN_A_CLONE = "demo/scenarios"


@dataclass(frozen=True)
class Suite:
    scenarios: tuple[Scenario, ...]
    """In the manifest's order."""
    digest: str
    """For `Origin.source`."""
    data: str
    """For `Origin.data`: `official`, `changed`, `custom` or `demo`."""
    warnings: Sequence[str]
    broken: Mapping[str, str]
    """The scenarios that were left out, each with its cause."""

    @property
    def fingerprint(self) -> str:
        """For `Source.fingerprint`: it covers order and descriptions too."""
        told = [[s.id, s.title, s.description, s.difficulty] for s in self.scenarios]
        return jsontext.digest(self.digest, self.data, jsontext.dumps(told))


def open_suite(options: DataOptions) -> Suite:
    if options.data_dir is None:
        top = open_folder(fixed()["archive"].format(commit=fixed()["commit"]), pinned=True)
    else:
        top = open_folder(options.data_dir)
    broken: dict[str, str] = {}
    # A fault in the pinned download is damage, and the cure is to fetch it again.
    is_lenient = options.skips_broken and options.data_dir is not None
    try:
        scenarios = read_scenarios(top, broken if is_lenient else None)
    except BenchError:
        top.forget()
        raise
    if broken:
        top.warnings.append(f"Left out, as they cannot be read: the scenarios {some(broken)}.")
    digest = jsontext.digest(*sorted(scenario.digest for scenario in scenarios))[:16]
    data = "demo" if options.demo else _data_kind(scenarios, top)
    return Suite(scenarios, digest, data, top.warnings, broken)


def read_scenarios(top: Folder, broken: dict[str, str] | None = None) -> tuple[Scenario, ...]:
    """Given `broken`, a scenario that cannot be read is put there, with its cause."""
    folder = _scenario_folder(top)
    truths = _json(folder, _TRUTH)
    scenarios: list[Scenario] = []
    taken: set[str] = set()
    for id in _listed(folder):
        try:
            scenario = _scenario(folder, id, truths)
            _check_task_ids(scenario, taken)
            if broken is not None and not scenario.pinned:
                parse_html(scenario.raw, f"{scenario.location}/raw.html")
                parse_html(scenario.annotated, f"{scenario.location}/annotated.html")
        except BenchError as error:
            if broken is None or isinstance(error, UnreachableError):
                raise
            broken[id] = str(error)
        else:
            scenarios.append(scenario)
            taken.update(task.id for task in scenario.tasks)
    if broken and not scenarios:
        raise BenchError("\n".join(["No scenario can be read.", *dict.fromkeys(broken.values())]))
    return tuple(scenarios)


def _check_task_ids(scenario: Scenario, taken: Container[str]) -> None:
    tasks = Counter(task.id for task in scenario.tasks)
    if repeated := [id for id, count in tasks.items() if count > 1 or id in taken]:
        raise BenchError(
            f"{scenario.location}: several tasks have the id {some(repeated)}. Give each task in "
            "meta.json an id of its own, such as <scenario>.multi-step.primary."
        )


def _scenario_folder(top: Folder) -> Folder:
    if isinstance(top, Mirror):
        tried = (top.below(name) for name in (_IN_A_CLONE, "scenarios"))
        return next((f for f in tried if f.read_if_present(_MANIFEST) is not None), top)
    found = top.holding(_MANIFEST)
    # A clone has other manifests too, and may have built copies of the scenarios.
    complete = [folder for folder in found if folder.read_if_present(_TRUTH) is not None]
    in_a_clone = [f for f in complete if f"/{f.prefix}".endswith(f"/{_IN_A_CLONE}/")]
    if complete and complete[0].prefix == top.prefix:
        return top
    best = in_a_clone or complete or found[:1] or [top]
    if len(best) > 1 and best[0].prefix.count("/") == best[1].prefix.count("/"):
        raise BenchError(
            f"{top.location('')} holds several sets of scenarios, such as {best[0].location('')} "
            f"and {best[1].location('')}. Pass one of them as data_dir (--data)."
        )
    return best[0]


def _listed(folder: Folder) -> list[str]:
    location = folder.location(_MANIFEST)
    ids = field(_json(folder, _MANIFEST), "scenarios", list, location)
    if not ids or not all(isinstance(id, str) and id for id in ids):
        raise BenchError(f"{location}: `scenarios` is {quoted(ids, 60)}. List the folders' names.")
    if repeated := [id for id, count in Counter(ids).items() if count > 1]:
        raise BenchError(f"{location}: {some(repeated)} is listed twice. Remove the repeat.")
    return ids


def _scenario(folder: Folder, id: str, truths: object) -> Scenario:
    meta, location = _json(folder, f"{id}/meta.json"), folder.location(f"{id}/meta.json")
    truth = field(truths, id, dict, folder.location(_TRUTH))
    return Scenario(
        id=id,
        title=field(meta, "title", str, location, id),
        description=field(meta, "description", str, location, ""),
        difficulty=field(meta, "difficulty", str, location, "Unrated"),
        goal=field(field(meta, "task", dict, location), "goal", str, f"{location}, task"),
        tasks=read_tasks(meta, location),
        truth=read_truth(truth, f"{folder.location(_TRUTH)}, {quoted(id)}"),
        raw=_page(folder, f"{id}/raw.html"),
        annotated=_page(folder, f"{id}/annotated.html"),
        location=folder.location(id),
    )


def _json(folder: Folder, name: str) -> object:
    return read_json(folder.read(name), folder.location(name))


def _page(folder: Folder, name: str) -> str:
    text = read_text(folder.read(name), folder.location(name))
    if not text.strip():
        raise BenchError(f"{folder.location(name)}: the page is empty. Copy or download it again.")
    return text


def _data_kind(scenarios: tuple[Scenario, ...], top: Folder) -> str:
    pins = data_file("pins.json")["scenarios"]
    ids = {scenario.id for scenario in scenarios}
    if ids.isdisjoint(pins):
        return "custom"
    faults = []
    if changed := [scenario.id for scenario in scenarios if not scenario.pinned]:
        faults.append(f"changed or unknown: {some(changed)}")
    if missing := [id for id in pins if id not in ids]:
        faults.append(f"missing: {some(missing)}")
    if not faults:
        return "official"
    top.warnings.append(
        f"{top.location('')}: these are not the pinned WCI scenarios ({'; '.join(faults)}). Scores "
        "on them are not comparable with the published ones."
    )
    return "changed"
