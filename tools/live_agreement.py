"""The live reader against Chromium's accessibility tree, with scripts on.

`python -m tools.live_agreement GOVUK`, where GOVUK is the folder of the npm package
`govuk-frontend`. It needs Django too.
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from perf.timing import report
from tools.fixtures import django_admin
from tools.fixtures.mind2web_chromium import Agreement, add_live, chromium
from tools.fixtures.sites import site

_GOVUK_PAGE = """<!doctype html><html class="govuk-template"><meta charset="utf-8">
<link rel="stylesheet" href="/govuk-frontend.min.css">
<body class="govuk-template__body js-enabled govuk-frontend-supported">{}
<script type="module">import {{ initAll }} from "/govuk-frontend.min.js"; initAll()</script>"""


def on_govuk(package):
    folder, found = Path(package, "dist/govuk"), Agreement()
    files = sorted(folder.glob("components/*/fixtures.json"))
    fixtures = [its for file in files for its in json.loads(file.read_bytes())["fixtures"]]
    pages = {f"/{n}": _GOVUK_PAGE.format(fixture["html"]) for n, fixture in enumerate(fixtures)}
    with site(pages, folder) as served, chromium(served.origin) as tab:
        for path in pages:
            tab.goto(served.origin + path)
            add_live(found, tab)
    return len(pages), found


def on_django():
    found = Agreement()
    with (
        TemporaryDirectory() as folder,
        django_admin.django_admin(folder) as origin,
        chromium(origin) as tab,
    ):
        tab.goto(f"{origin}/admin/")
        add_live(found, tab)
        tab.fill("#id_username", django_admin.USER)
        tab.fill("#id_password", django_admin.PASSWORD)
        tab.click("[type=submit]")
        tab.wait_for_url("**/admin/")
        for path in django_admin.PAGES:
            assert tab.goto(f"{origin}/admin/{path}").ok, path
            add_live(found, tab)
    return 1 + len(django_admin.PAGES), found


def main(package):
    met = []
    for name, (n_pages, found) in {"GOV.UK": on_govuk(package), "Django": on_django()}.items():
        print(f"{name}: {n_pages} pages; Chromium {found.theirs}, reader {found.ours}, ", end="")
        print(f"both {found.found}, equal {found.same}")
        for kind, count in found.differences.most_common():
            print(f"{count:5} {kind}, such as", next(e[1:] for e in found.examples if e[0] == kind))
        print(f"equal to the letter, %: {100 * found.same / found.theirs:.2f}")
        share = 100 * found.same_in_our_format / found.theirs
        met.append(report("equal as far as a request can say, %", share, at_least=99))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
