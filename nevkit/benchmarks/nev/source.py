"""Finding nev-bench's files: in `data_dir`, in `./nev-bench`, or on the Hub."""

from functools import partial
from pathlib import Path

from nevkit.core.errors import BenchError, say
from nevkit.core.options import DataOptions, Option
from nevkit.sources.folders import Folder, open_folder
from nevkit.sources.jsonfiles import data_file

REVISION = Option("revision", help="the dataset's revision on the Hub")
LOCAL_COPY = Path("nev-bench")
_MARKER = "heldout/test.jsonl"


upstream = partial(data_file, __file__, "upstream.json")
"""What upstream has published: its address, counts and results."""


def open_nev(options: DataOptions) -> Folder:
    """The folder that holds `heldout/` and `mind2web-ids/`."""
    revision = options.values.get(REVISION.name)
    if options.data_dir is not None:
        return _top(open_folder(options.data_dir))
    if revision is None and (LOCAL_COPY / _MARKER).is_file():
        say(f"Reading nev-bench from the folder {LOCAL_COPY.resolve()}, not from the Hub.")
        return open_folder(str(LOCAL_COPY))
    from nevkit.sources.hub import snapshot

    repo, needed = upstream()["repo"], [f"heldout/{split}.jsonl" for split in upstream()["heldout"]]
    return open_folder(snapshot(repo, needed, ["mind2web-ids/*"], revision, options.token))


def _top(folder: Folder) -> Folder:
    """A zip or a download may wrap the layout in a folder of its own."""
    found = folder.holding(_MARKER)
    if len(found) > 1 and found[0].prefix != folder.prefix:
        raise BenchError(
            f"{folder.location('')} holds several copies of nev-bench, such as "
            f"{found[0].location('')} and {found[1].location('')}. Pass one of them as data_dir "
            "(--data)."
        )
    return found[0] if found else folder
