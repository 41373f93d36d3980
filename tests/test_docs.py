"""The docs' examples run, offline, and their links lead somewhere.

The `python` and `bash` blocks of a page run in order, in one empty folder and one process.
A block that needs a network, a server or real data is fenced `python no-run` or `bash no-run`.
A page that plays episodes or crawls needs a browser, and one that loads a model needs torch.
"""

import os
import re
import subprocess
import sys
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


@pytest.mark.slow
@pytest.mark.parametrize("page", list(map(with_marks, filter(examples, PAGES))))
def test_the_examples_run(page, tmp_path):
    script = ["import subprocess as _subprocess"]
    for language, code in examples(page):
        shell = f"_subprocess.run(['bash', '-eo', 'pipefail', '-c', {code!r}], check=True)"
        script.append(code if language == "python" else shell)
    (tmp_path / "page.py").write_text("\n".join(script), encoding="utf-8")
    (tmp_path / "empty").mkdir()
    done = subprocess.run(
        [sys.executable, tmp_path / "page.py"],
        cwd=tmp_path / "empty",
        env=os.environ
        | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
        | ({"HF_HUB_OFFLINE": "1"} if "hf:" in str(examples(page)) else {}),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-3000:]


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
