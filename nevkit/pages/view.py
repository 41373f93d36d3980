"""What a model is shown of a page."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from nevkit.pages import wording
from nevkit.pages.content import content_of
from nevkit.pages.dialect import Dialect
from nevkit.pages.elements import Element
from nevkit.pages.reader import read_elements, title_of
from nevkit.pages.secrets import Secrets


@dataclass(frozen=True)
class PageView:
    elements: Sequence[Element]
    content: Sequence[str] = ()
    title: str = ""
    url: str = ""
    page: Dialect | None = None
    """What it was read from, unless its elements were given."""

    @classmethod
    def of(cls, page: Dialect) -> Self:
        return cls(read_elements(page), content_of(page), title_of(page), page=page)

    def without(self, secrets: Secrets) -> Self:
        return replace(
            self,
            elements=list(map(secrets.hide_in, self.elements)),
            content=secrets.hide_all(self.content),
            title=secrets.hide(self.title),
            url=secrets.hide(self.url),
        )

    def state(self, recent_actions: Sequence[str]) -> dict[str, Any]:
        return wording.state(self.elements, self.content, self.title, self.url, recent_actions)
