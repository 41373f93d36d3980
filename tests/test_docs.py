"""The docs' examples run, offline, and their links lead somewhere.

The `python` and `bash` blocks of a page run in order, in one empty folder and one process.
A block that needs a network, a server or real data is fenced `python no-run` or `bash no-run`.
A page that plays episodes or crawls needs a browser, and one that loads a model needs torch.
"""

import os
import re
import select
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for pattern in ("README.md", "docs/*.md", "builders/*.md", "metrics/*/README.md")
    for path in sorted(ROOT.glob(pattern))
}
BLOCK = re.compile(r"^```([^\n]*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def examples(page):
    return [block for block in BLOCK.findall(PAGES[page]) if block[0] in ("python", "bash")]


def with_marks(page):
    plays = re.search(r"miniwob|flows|playwright|crawl\(", str(examples(page)))
    loads = re.search(r"hf:|\.train\(", str(examples(page)))
    marks = [pytest.mark.browser] * bool(plays) + [pytest.mark.model] * bool(loads)
    return pytest.param(page, marks=marks)


def run(blocks, folder):
    """The exit status and the output. Whatever the blocks started ends with them."""
    script = ["import subprocess as _subprocess"]
    for language, code in blocks:
        shell = f"_subprocess.run(['bash', '-eo', 'pipefail', '-c', {code!r}], check=True)"
        script.append(code if language == "python" else shell)
    (folder / "page.py").write_text("\n".join(script), encoding="utf-8")
    (folder / "empty").mkdir()
    # A file, since a server that is left running would hold a pipe open.
    with open(folder / "output", "wb") as output:
        process = subprocess.Popen(
            [sys.executable, "-u", folder / "page.py"],
            cwd=folder / "empty",
            env=os.environ
            | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
            | ({"HF_HUB_OFFLINE": "1"} if "hf:" in str(blocks) else {}),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            process_group=0,
        )
    try:
        process.wait()
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    return process.wait(), (folder / "output").read_text(encoding="utf-8", errors="replace")


@pytest.mark.slow
@pytest.mark.parametrize("page", list(map(with_marks, filter(examples, PAGES))))
def test_the_examples_run(page, tmp_path):
    status, output = run(examples(page), tmp_path)
    assert status == 0, output[-6000:]


def test_a_page_that_fails_leaves_no_process(tmp_path):
    os.mkfifo(tmp_path / "held")
    held = os.open(tmp_path / "held", os.O_RDONLY | os.O_NONBLOCK)
    status, _ = run([("bash", "exec > ../held; sleep 60 & false")], tmp_path)
    # The pipe's end is read once no process has it open.
    is_closed = select.select([held], [], [], 10)[0]
    os.close(held)
    assert status != 0
    assert is_closed


def test_the_tutorial_needs_a_browser_and_a_model():
    assert {mark.name for mark in with_marks("docs/tutorial.md").marks} == {"browser", "model"}


def anchors(text):
    headings = re.findall(r"(?m)^#+ (.*)", BLOCK.sub("", text))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_the_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", PAGES[page]))
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose):
        name, _, anchor = link.partition("#")
        target = (ROOT / page).parent / name if name else ROOT / page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target.read_text(encoding="utf-8")), link


def test_the_readme_lists_every_page():
    assert [p for p in PAGES if p.startswith("docs/") and f"({p})" not in PAGES["README.md"]] == []
