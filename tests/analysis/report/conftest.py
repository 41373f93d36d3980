import os
import shutil

import pytest


@pytest.fixture(scope="module")
def chromium():
    from playwright.sync_api import sync_playwright

    program = os.environ.get("NEV_BENCH_CHROMIUM") or shutil.which("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@pytest.fixture
def visit(chromium, tmp_path):
    """Open a page from disk. The test fails if it logs, asks for anything or opens a dialog."""
    context = chromium.new_context(offline=True)
    path, noise = tmp_path / "page.html", []

    def open_page(html, width=1280):
        path.write_bytes(html.encode())
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        for event in ("console", "pageerror", "popup"):
            page.on(event, lambda its: noise.append(its))
        page.on("dialog", lambda dialog: (noise.append(dialog), dialog.dismiss()))
        page.on("request", lambda its: its.url == path.as_uri() or noise.append(its))
        page.goto(path.as_uri())
        return page

    yield open_page
    context.close()
    assert noise == []
