"""Finding and reading WCI's scenarios: the pinned commit, a clone, a folder, a zip or a mirror."""

from collections import Counter
from dataclasses import dataclass

from nevkit import jsontext
from nevkit.errors import BenchError, quoted, some, warn
from nevkit.sources.folders import Folder, Mirror, open_folder
from nevkit.sources.jsonfiles import read_json
from nevkit.sources.text import read_text
from nevkit.task import Where
from nevkit.wci.protocol import data_file, fixed
from nevkit.wci.scenario import Scenario, field, read_tasks, read_truth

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

    @property
    def fingerprint(self) -> str:
        """For `Source.fingerprint`: it covers order and descriptions too."""
        told = [[s.id, s.title, s.description, s.difficulty] for s in self.scenarios]
        return jsontext.digest(self.digest, self.data, jsontext.dumps(told))


def open_suite(where: Where) -> Suite:
    if where.data_dir is None:
        top = open_folder(fixed()["archive"].format(commit=fixed()["commit"]), pinned=True)
    else:
        top = open_folder(where.data_dir)
    try:
        scenarios = read_scenarios(top)
    except BenchError:
        top.forget()
        raise
    digest = jsontext.digest(*sorted(scenario.digest for scenario in scenarios))[:16]
    return Suite(scenarios, digest, "demo" if where.demo else _standing(scenarios, top))


def read_scenarios(top: Folder) -> tuple[Scenario, ...]:
    folder = _scenario_folder(top)
    truths = _json(folder, _TRUTH)
    scenarios = tuple(_scenario(folder, id, truths) for id in _listed(folder))
    tasks = Counter(task.id for scenario in scenarios for task in scenario.tasks)
    if repeated := [id for id, count in tasks.items() if count > 1]:
        raise BenchError(
            f"{folder.place('')}: several tasks have the id {some(repeated)}. Give each task in "
            "meta.json an id of its own, such as <scenario>.multi-step.primary."
        )
    return scenarios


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
            f"{top.place('')} holds several sets of scenarios, such as {best[0].place('')} and "
            f"{best[1].place('')}. Pass one of them as data_dir (--data)."
        )
    return best[0]


def _listed(folder: Folder) -> list[str]:
    place = folder.place(_MANIFEST)
    ids = field(_json(folder, _MANIFEST), "scenarios", list, place)
    if not ids or not all(isinstance(id, str) and id for id in ids):
        raise BenchError(f"{place}: `scenarios` is {quoted(ids, 60)}. List the folders' names.")
    if repeated := [id for id, count in Counter(ids).items() if count > 1]:
        raise BenchError(f"{place}: {some(repeated)} is listed twice. Remove the repeat.")
    return ids


def _scenario(folder: Folder, id: str, truths: object) -> Scenario:
    meta, place = _json(folder, f"{id}/meta.json"), folder.place(f"{id}/meta.json")
    truth = field(truths, id, dict, folder.place(_TRUTH))
    return Scenario(
        id=id,
        title=field(meta, "title", str, place, id),
        description=field(meta, "description", str, place, ""),
        difficulty=field(meta, "difficulty", str, place, "Unrated"),
        goal=field(field(meta, "task", dict, place), "goal", str, f"{place}, task"),
        tasks=read_tasks(meta, place),
        truth=read_truth(truth, f"{folder.place(_TRUTH)}, {quoted(id)}"),
        raw=_page(folder, f"{id}/raw.html"),
        annotated=_page(folder, f"{id}/annotated.html"),
        place=folder.place(id),
    )


def _json(folder: Folder, name: str) -> object:
    return read_json(folder.read(name), folder.place(name))


def _page(folder: Folder, name: str) -> str:
    text = read_text(folder.read(name), folder.place(name))
    if not text.strip():
        raise BenchError(f"{folder.place(name)}: the page is empty. Copy or download it again.")
    return text


def _standing(scenarios: tuple[Scenario, ...], top: Folder) -> str:
    pins = data_file("pins")["scenarios"]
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
    warn(
        f"{top.place('')}: these are not the pinned WCI scenarios ({'; '.join(faults)}). Scores "
        "on them are not comparable with the published ones."
    )
    return "changed"
