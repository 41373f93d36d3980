"""Check that this checkout gives what a release gave: figures, signatures, ids and requests.

    python -m tools.compare_release OTHER_PYTHON

OTHER_PYTHON is that of an environment in which the release is installed. With NEV_BENCH_REFERENCE
set, the real data is compared too. Added keys, versions, times and the wording of messages may
differ. It exits 1 if anything else does.
"""

import contextlib
import hashlib
import io
import json
import os
import subprocess
import sys
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

MAY_DIFFER = {"version", "generatedAt", "createdAt", "measuredAt", "latencyMsP50"}
WORDING = {"warnings", "summary"}


def command(*arguments):
    """Its status, and its output as JSON where it is that."""
    from nevkit.cli.main import main

    out = io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(io.StringIO()):
        status = main(list(map(str, arguments)))
    try:
        return status, json.loads(out.getvalue())
    except ValueError:
        return status, out.getvalue()


def lines_of(path):
    return [json.loads(line) for line in Path(path).read_text("utf-8").split("\n") if line]


def rows_of(module, config, **data):
    """A digest of each column, and of each key of the references, since keys may be added."""
    found = {}
    for split, ds in module.load(config, **data).items():
        columns = ds.to_dict()
        references = list(map(json.loads, columns.pop("reference", ())))
        for key in sorted({key for reference in references for key in reference}):
            columns[f"reference.{key}"] = [reference.get(key) for reference in references]
        found[split] = {
            name: hashlib.sha256(json.dumps(cells).encode()).hexdigest()
            for name, cells in columns.items()
        }
    return found


def on_the_demo(name, module, released):
    import datasets

    for config in datasets.get_dataset_config_names(f"{name}-bench"):
        if released and f"{name} rows {config}" not in released:
            continue
        try:
            yield f"rows {config}", rows_of(module, config, data_dir=module.DEMO)
        except module.BenchError:  # such as a config without demo data
            yield f"rows {config}", "refused"
            continue
        data, a, b = ("--demo", "--config", config), f"a-{config}.jsonl", f"b-{config}.jsonl"
        commands = [
            ("run", "--engine", "lexical", "--dry-run"),
            ("run", "--engine", "lexical", "--out", a),
            ("run", "--engine", "random", "--out", b),
            ("score", a, "--per-row", "--by", "id"),
            ("score", b, "--resample"),
            ("score", a, "--sample", 3),
            ("compare", a, b),
            ("calibrate", a, "--out", f"tempered-{config}.jsonl"),
            (
                "export",
                "--out",
                f"{config}.jsonl",
                "--teacher",
                a,
                "--allow-test",
                "--split",
                "test",
            ),
            ("audit",),
            ("leaderboard", a, b),
            ("leaderboard",),
        ]
        for verb, *rest in commands:
            yield f"{config} {verb} {rest}", command(verb, name, *rest, *data, "--format", "json")
        yield f"{config} report", command("report", name, a, b, *data, "--out", "report.html")
        yield f"{config} upstream", command("score", name, a, *data, "--format", "upstream")
    yield "build", command("build", name, "--demo", "--out", "hub", "--format", "json")
    yield "push", command("push", "hub", "me/data", "--dry-run", "--format", "json")
    yield "submit", command("submit", name, "a-v1.jsonl", "--demo", "--out", ".", "--name", "mine")
    yield from ((path.name, lines_of(path)) for path in sorted(Path().glob("*.jsonl")))
    yield from ((path.name, json.loads(path.read_text())) for path in Path().glob("*.json"))


def on_real_data(folder, web4_bench, wci_bench):
    web4, wci = folder / "web4/data/v1", folder / "wci/upstream"
    yield "web4 rows", rows_of(web4_bench, None, data_dir=web4)
    for case in sorted(folder.glob("web4/cases/*.submission.jsonl*")):
        for format in ("json", "upstream"):
            given = (case, "--data", web4, "--per-row", "--format", format)
            yield f"web4 {case.name} {format}", command("score", "web4", *given)
    for protocol in ("paper", "current"):
        yield f"wci rows {protocol}", rows_of(wci_bench, "all", data_dir=wci, protocol=protocol)
        given = ("--protocol", protocol, "--format", "json")
        yield f"wci published {protocol}", command("leaderboard", "wci", *given)
    yield "wci rows systemone", rows_of(wci_bench, "systemone", data_dir=wci)
    reports = sorted(wci.glob("demo/public/eval-multistep-report*.json"))
    for scoring in ("paper", "current", "corrected"):
        data = ("--data", wci, "--scoring", scoring, "--format")
        yield f"wci board {scoring}", command("leaderboard", "wci", *reports, *data, "json")
        for report, format in ((r, f) for r in reports for f in ("json", "upstream")):
            found = command("score", "wci", report, "--per-row", *data, format)
            yield f"wci {report.name} {scoring} {format}", found
    kev = (folder / "systemone/predictions.jsonl", "--records", folder / "systemone/records.jsonl")
    for verb in ("score", "calibrate"):
        yield f"kev {verb}", command(verb, "nev", *kev, "--format", "json")


def record(out):
    """Standard input names what the release recorded, so that newer configs are left out."""
    import nev_bench
    import wci_bench
    import web4_bench

    warnings.simplefilter("ignore")
    found, released = {}, json.load(sys.stdin)
    for name, module in {"nev": nev_bench, "web4": web4_bench, "wci": wci_bench}.items():
        os.mkdir(name)
        with contextlib.chdir(name):
            outputs = on_the_demo(name, module, released)
            found |= {f"{name} {what}": value for what, value in outputs}
    if folder := os.environ.get("NEV_BENCH_REFERENCE"):
        found |= on_real_data(Path(folder), web4_bench, wci_bench)
    Path(out).write_text(json.dumps(found))


def differences(old, new, at):
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            if key in WORDING and type(value) is not dict and key in new:
                if isinstance(value, list) and len(value) != len(new[key]):
                    yield f"{at}/{key}: {value} -> {new[key]}"
            elif key not in MAY_DIFFER and "latency_ms" not in key:
                yield from differences(value, new.get(key, "(absent)"), f"{at}/{key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, f"{at}/{index}")
    elif old != new:
        yield f"{at}: {old!r:.200} -> {new!r:.200}"


def recorded_by(python, released=()):
    with TemporaryDirectory() as folder:
        caches = {"HF_HOME": f"{folder}/hf", "NEV_BENCH_CACHE": f"{folder}/cache"}
        caches["HF_DATASETS_DISABLE_PROGRESS_BARS"] = "1"
        given = [python, "-I", Path(__file__).resolve(), "--record", "found.json"]
        names = json.dumps(list(released)).encode()
        subprocess.run(given, input=names, cwd=folder, env=os.environ | caches, check=True)
        return json.loads(Path(folder, "found.json").read_text())


def main(other):
    old = recorded_by(other)
    new = recorded_by(sys.executable, old)
    found = list(differences(old, new, ""))
    print(*found, f"{len(old)} outputs compared, {len(found)} differences", sep="\n")
    return bool(found)


if __name__ == "__main__":
    sys.exit(record(sys.argv[2]) if sys.argv[1] == "--record" else main(sys.argv[1]))
