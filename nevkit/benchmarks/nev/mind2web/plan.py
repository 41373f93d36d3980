"""Where one split's rows come from, and making them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nevkit.benchmarks.nev.mind2web.facts import LISTED_SPLITS, RULE, upstream
from nevkit.benchmarks.nev.mind2web.files import Files, find_files
from nevkit.benchmarks.nev.mind2web.lists import IdList, find_list, no_list
from nevkit.benchmarks.nev.mind2web.options import MIND2WEB, MIND2WEB_RULE, rule_in
from nevkit.benchmarks.nev.mind2web.tally import Tally, account, reasons_of
from nevkit.benchmarks.nev.source import open_nev
from nevkit.core import jsontext
from nevkit.core.errors import BenchError, say
from nevkit.core.options import DataOptions
from nevkit.core.row import Origin, Row
from nevkit.sources.atomic import writing
from nevkit.sources.cache import code_digest
from nevkit.sources.folders import Folder
from nevkit.sources.rebuilt import Add, Rebuilt, rebuilt
from nevkit.systemone.labelled import read_record
from nevkit.systemone.records import STEP_COLUMNS, record_row

COLUMNS: Mapping[str, type] = {
    **STEP_COLUMNS,
    "domain": str,
    "annotation_id": str,
    "ambiguous": bool,
}


@dataclass
class Plan:
    split: str
    variant: str
    listed: IdList | None
    files: Files | None
    """None for the Hub."""
    location: str
    options: DataOptions
    warnings: Sequence[str]
    _counted: bool = field(default=False, init=False)
    """Whether the user has seen the counts: a run goes through the rows several times."""

    @property
    def rule(self) -> str:
        return self.options.values.get(MIND2WEB_RULE.name) or RULE

    def key(self) -> str:
        source = self.files.stamps() if self.files else upstream()["revision"]
        about = [self.rule, self.split, self.variant, self.listed and self.listed.ids, source]
        return jsontext.digest(jsontext.dumps(about), code_digest())

    def rows(self, benchmark: str, config: str) -> Iterator[Row]:
        found = rebuilt(self.key(), self._build)
        summary, n_rows = found.summary, len(found.offsets)
        listed, reasons = summary["listed"], reasons_of(summary["skipped"])
        data = self._data(summary["data"])
        if not self._counted:
            self._counted = True
            which = f" Their IDs are in {_skipped_file(found)}" if reasons else ""
            say(f"{config}, {self.split} ({data}): {account(n_rows, listed, reasons)}.{which}")
        private = self.split != "train"
        origin = Origin(
            benchmark, config, self.split, summary["source"], data, n_rows, None, private
        )
        positions = {id: at for at, id in enumerate(self.listed.ids if self.listed else ())}
        for position, (id, record) in enumerate(found.records()):
            row = record_row(read_record(record, str(found.path)), origin, id, COLUMNS)
            row.reference.update(
                ids_listed=listed,
                skipped=reasons,
                list_place=positions.get(id, position),
                row_place=position,
            )
            row.reference[MIND2WEB_RULE.name] = rule_in(summary["data"])
            yield row

    def _data(self, builder: str) -> str:
        """The demo's ID lists can be used with real files."""
        if not self.options.demo:
            return builder
        demo = Path(str(self.options.data_dir)).resolve()
        paths = self.files.paths if self.files else ()
        return "demo" if all(demo in p.resolve().parents for p in paths) else f"demo+{builder}"

    def _build(self, add: Add) -> tuple[Sequence[str], Any]:
        tally = Tally(self.listed, self.location)
        if self.files and self.files.kind == "records":
            from nevkit.benchmarks.nev.mind2web.built import take_records

            return tally.close(take_records(self.files.paths[0], tally, add))
        from nevkit.benchmarks.nev.mind2web.rebuild import rebuild

        rebuild(self._sources(), self.variant, self.rule, tally, add)
        return tally.close(self.rule)

    def _sources(self) -> Iterable[tuple[Path, str]]:
        if self.files:
            return [(path, str(path)) for path in self.files.paths]
        from nevkit.benchmarks.nev.mind2web.remote import fetch_shards

        return fetch_shards(self.split, self.options.token)


def location_of(options: DataOptions) -> str | None:
    """The local files, if there are any."""
    given: str | None = options.values.get(MIND2WEB.name)
    return f"{options.data_dir}/mind2web" if given is None and options.demo else given


def plans_of(options: DataOptions, splits: Sequence[str], variant: str) -> dict[str, Plan]:
    location = location_of(options)
    files = {split: find_files(location, split, variant) for split in splits} if location else {}
    # Upstream lists only two splits, so the others need nothing from its repository.
    needs_lists = options.data_dir is not None or any(split in LISTED_SPLITS for split in splits)
    folder = open_nev(options) if needs_lists else None
    plans = {}
    for split in splits:
        own = files.get(split)
        listed = _list(folder, split, variant) if folder else None
        warnings = [*(own.warnings if own else ()), *(folder.warnings if folder else ())]
        shown = f"{location or upstream()['repo']} ({split})"
        plans[split] = Plan(split, variant, listed, own, shown, options, warnings)
    return plans


def _list(folder: Folder, split: str, variant: str) -> IdList | None:
    listed = find_list(folder, split, variant)
    if listed or split not in LISTED_SPLITS:
        return listed
    if folder.read_if_present("heldout/test.jsonl") is None:
        raise BenchError(
            f"{no_list(folder, split, variant)}. data_dir (--data) takes nev-bench's own folder; "
            "Mind2Web's files go in mind2web= (--mind2web)."
        )
    folder.warnings.append(
        f"{no_list(folder, split, variant)}, so the whole split is used, not nev-bench's steps."
    )
    return None


def _skipped_file(found: Rebuilt) -> Path:
    path = found.path.with_suffix(".skipped.json")
    if not path.exists():
        with writing(path) as stream:
            stream.write(jsontext.dumps(found.summary["skipped"]).encode())
    return path
