"""Finding nev-bench's files: in `data_dir`, in `./nev-bench`, or on the Hub."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from nevkit.errors import BenchError, say
from nevkit.sources.folders import Folder, open_folder
from nevkit.task import Where

LOCAL_COPY = Path("nev-bench")
_MARKER = "heldout/test.jsonl"


@cache
def upstream() -> dict[str, Any]:
    """What upstream has published: its address, counts and results."""
    facts: dict[str, Any] = json.loads(Path(__file__).with_name("upstream.json").read_bytes())
    return facts


def open_nev(where: Where) -> Folder:
    """The folder that holds `heldout/` and `mind2web-ids/`."""
    if where.data_dir is not None:
        return _top(open_folder(where.data_dir))
    if where.revision is None and (LOCAL_COPY / _MARKER).is_file():
        say(f"Reading nev-bench from the folder {LOCAL_COPY.resolve()}, not from the Hub.")
        return open_folder(str(LOCAL_COPY))
    from nevkit.sources.hub import snapshot

    repo, needed = upstream()["repo"], [f"heldout/{split}.jsonl" for split in upstream()["heldout"]]
    return open_folder(snapshot(repo, needed, ["mind2web-ids/*"], where.revision, where.token))


def _top(folder: Folder) -> Folder:
    """A zip or a download may wrap the layout in a folder of its own."""
    found = folder.holding(_MARKER)
    if len(found) > 1 and found[0].prefix != folder.prefix:
        raise BenchError(
            f"{folder.place('')} holds several copies of nev-bench, such as {found[0].place('')} "
            f"and {found[1].place('')}. Pass one of them as data_dir (--data)."
        )
    return found[0] if found else folder
