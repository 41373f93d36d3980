"""Folders for `mind2web=`, and loading them against an ID list."""

import json

import nev_bench
from tools.fixtures.mind2web import write_list


def load(folder, listed=("b1", "a0", "b0"), split="test_website", **keywords):
    lists = write_list(folder / "nev", listed)
    keywords = {"data_dir": lists, "mind2web": folder / "m2w"} | keywords
    return nev_bench.load("mind2web-explicit", split, **keywords)


def write(path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))


def upstream_record(id, /, **more):
    question = {"type": "choice", "criteria": {"CLICK": "c", "BLOCKED": "b"}, "label": "CLICK"}
    return {"state": {"z": id, "a": 1}, "questions": {"operation": question}} | more


def write_built(folder, records, name="test_website.explicit.jsonl"):
    write(folder / "m2w" / name, "".join(json.dumps(record) + "\n" for record in records))
