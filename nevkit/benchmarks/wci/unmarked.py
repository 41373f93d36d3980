"""What the raw page says of each node, by one rule that does not know which is the target."""

from nevkit.benchmarks.wci.protocol import NAME
from nevkit.benchmarks.wci.scenario import Scenario
from nevkit.benchmarks.wci.source import Suite, open_suite
from nevkit.core import registry
from nevkit.core.errors import BenchError
from nevkit.core.options import DataOptions
from nevkit.core.row import Reference
from nevkit.pages.dialects import Html
from nevkit.pages.html import Element, parse_html
from nevkit.pages.names import text_of, tidy

_NAME, _LENGTH = 60, 120


class Descriptions:
    """A reference holds no page, so the data is opened for them, once the first is needed."""

    def __init__(self, options: DataOptions) -> None:
        self._options = options
        self._suite: Suite | None = None
        self._known: dict[str, dict[str, str]] = {}

    def of(self, reference: Reference) -> dict[str, str]:
        """By node id."""
        suite, id = self._opened(reference), reference["cluster"]
        if id not in self._known:
            self._known[id] = _described(next(its for its in suite.scenarios if its.id == id))
        return self._known[id]

    def _opened(self, reference: Reference) -> Suite:
        options = self._options
        if options.data_dir is None and reference["data"] == "demo":
            options = DataOptions(registry.demo_folder(NAME), demo=True)
        if self._suite is None and (options.data_dir or reference["data"] == "official"):
            self._suite = open_suite(options)
        if self._suite is None or self._suite.digest != reference["source"]:
            raise BenchError(
                "The probe `no_marks` needs the pages that these rows were made from. Pass the "
                "data_dir that you loaded them with."
            )
        return self._suite


def _described(scenario: Scenario) -> dict[str, str]:
    raw = parse_html(scenario.raw, f"{scenario.location}/raw.html")
    annotated = parse_html(scenario.annotated, f"{scenario.location}/annotated.html")
    # Where the two trees differ, the annotated one stands in. Its marks are attributes, unread.
    is_twin = [its.tag for its in raw.iter()] == [its.tag for its in annotated.iter()]
    root = raw if is_twin else annotated
    page, found = Html(root), dict[str, str]()
    for marked, element in zip(annotated.iter(), root.iter(), strict=True):
        if (id := marked.get("data-wci-id")) is not None and id not in found:
            found[id] = _description(element, page)
    return found


def _description(element: Element, page: Html) -> str:
    """Its name, then the text around it, nearest first. All are as long, where the page allows."""
    name = tidy(page.name(element, page.roles.get(element, "button")), _NAME)
    text, inner = f'"{name}" near:', element
    for outer in element.iterancestors():
        if len(text) >= _LENGTH:
            break
        text += " " + text_of(outer, page, _LENGTH, without={inner, *page.roles})
        text, inner = text.rstrip(), outer
    return text[:_LENGTH].replace("|", "/")
