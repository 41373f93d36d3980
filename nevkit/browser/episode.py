"""What the loop needs to know of a task that is played in a browser."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from nevkit.browser.site import Site
from nevkit.browser.tab import Tab
from nevkit.pages.secrets import Secrets

REQUESTS_PER_STEP = 6


@dataclass(frozen=True)
class Goal:
    """One step of a task."""

    instruction: str
    condition: str | None = None
    """Without one, `done` is not asked, and only the page can end the episode."""


@dataclass(frozen=True)
class Assignment:
    goals: Sequence[Goal]
    inputs: Mapping[str, str] = field(repr=False)


class Episode(ABC):
    id: str
    site: Site
    n_steps = 1
    max_actions: int | None = None
    """Without it, each step has `REQUESTS_PER_STEP`."""
    phrases: Sequence[str] = ()
    """What to look for in the last page."""
    secrets = Secrets()

    @property
    def most_requests(self) -> int:
        """Each action may follow one `BLOCKED`."""
        return 2 * (self.max_actions or 0) or REQUESTS_PER_STEP * self.n_steps

    @abstractmethod
    async def start(self, tab: Tab) -> Assignment:
        """Load the first page."""

    async def reward(self, tab: Tab) -> float | None:
        """The page's own verdict, once it has given one."""
        return None
