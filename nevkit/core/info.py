"""What a config says of itself: data that is checked when its benchmark is imported."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from nevkit.core.candidates import Candidates
from nevkit.core.options import DATA_DIR, TOKEN, DataOptions, Option, Options
from nevkit.core.row import Request, Row
from nevkit.core.verdict import Verdict

ReplyText = Callable[[str, str], str]
"""From a chat message's content and its reasoning, the text that is judged."""


@dataclass(frozen=True)
class Metric:
    """A figure of a score, under the key `name`."""

    name: str
    label: str
    meaning: str
    higher_is_better: bool = True
    kind: Literal["rate", "percent", "number"] = "rate"
    """A rate is pooled from `Verdict.counts`, gets an interval and can be compared."""
    brief: bool = False
    """Whether it stands beside the first metric wherever that is shown."""
    is_share: bool = False
    """A number that goes from 0 to 1, as a rate does. A gate refuses a bound beyond that."""

    @property
    def explained(self) -> str:
        return self.meaning if self.higher_is_better else f"{self.meaning}; lower is better"


@dataclass(frozen=True, kw_only=True)
class Fallback:
    """What decides in a model's place where the model is unreliable, and so can earn its score."""

    name: str
    """As it stands in a sentence, such as "the rules"."""
    share: str
    """The figure that holds the share of the decisions that it made."""
    own_share: str
    """The figure that holds the model's share. Something else may have made the rest."""
    unaided: Mapping[str, str]
    """For each rate that it can raise, the rate that measures the same without it."""
    own_rate: str
    """A rate of the model's answers alone. A gate on a comparison tests that too."""

    def carries(self, figures: Mapping[str, Any]) -> bool:
        return (figures[self.share] or 0) > (figures[self.own_share] or 0)


@dataclass(frozen=True, kw_only=True)
class ConfigInfo:
    data_options: Sequence[Option] = ()
    """Those beside `data_dir` and `token`, which every config takes."""
    follows_id_list: bool = False
    """Its rows are those of a list of ids that other configs may share. A sample is then the
    start of the list (`list_place` in a reference), and a listed id may have no row."""
    is_local: bool = False
    """Its rows are played or made on the user's machine, so `build` leaves it out."""
    is_absent: Callable[[DataOptions], bool] = lambda options: False
    """Whether the data comes without this config, as it may. `build` then leaves it out."""
    sample_option: str | None = None
    """A recorded data option that `sample` sets too, where only the sampled rows are to be made."""
    candidates: Callable[[Request], Candidates] | None = None
    """Reads what a chat prompt lists. Its dataset then has the column `candidates`."""

    @property
    def all_data_options(self) -> list[Option]:
        return [DATA_DIR, *self.data_options, TOKEN]

    @property
    def recorded(self) -> list[str]:
        return [option.name for option in self.data_options if option.recorded]


@dataclass(frozen=True, kw_only=True)
class TaskInfo(ConfigInfo):
    rule: str
    """The scoring rule and its version, as in the signature."""
    request_format: Literal["systemone", "chat", "episode"] = "systemone"
    """What an engine is sent; an episode sends many System One requests. Scoring reads none."""
    metrics: Sequence[Metric]
    """The first is the main one."""
    scoring_options: Sequence[Option] = ()
    breakdowns: Sequence[str] = ()
    """Short columns that every result is broken down by, as `by_<column>`."""
    ranking: Sequence[str] = ()
    """The rates that order a leaderboard, if not the first published one."""
    flags: Mapping[str, Callable[[Mapping[str, Any]], bool]] = field(default_factory=dict)
    """Tests of a score's figures. Under each name, `compare` lists the runs that it holds for."""
    fallback: Fallback | None = None
    """No gate passes a run that it carries."""
    is_whole: Callable[[Sequence[Verdict]], bool] = lambda verdicts: True
    """Where a reference's `n_rows` counts a group and not its split: whether no group is absent."""
    entry_splits: tuple[str, ...] = ()
    """Splits that make one entry. They are run together, and the last gives the main figures."""
    tuning_split: str | None = None
    """Where a temperature is fitted."""
    training_metric: str | None = None
    """The rate by which `train` picks a checkpoint, if not the first."""
    max_repeats: int = 1
    address_variables: Sequence[str] = ("JEV_URL",)
    """Where upstream's scripts look for a server's address, in order."""
    settings: Callable[[Row], Mapping[str, Any]] = lambda row: {}
    """The benchmark's own inference settings, as fields of a request's body."""
    reply_text: ReplyText = lambda content, reasoning: content

    def __post_init__(self) -> None:
        declared: list[Metric | Option] = [*self.metrics, *self.all_data_options]
        names = Counter(one.name for one in (*declared, *self.scoring_options))
        aided = self.fallback
        named = {aided.own_rate, *aided.unaided, *aided.unaided.values()} if aided else set()
        faults = {
            "it needs a metric": not self.metrics,
            "each metric needs a label and a meaning": not all(
                metric.label and metric.meaning for metric in self.metrics
            ),
            "a name is declared twice": max(names.values()) > 1,
            "only rates can rank": not set(self.ranking) <= set(self.rates),
            "its fallback names a rate that it lacks": not named <= set(self.rates),
        }
        if found := [fault for fault, is_there in faults.items() if is_there]:
            raise TypeError(f"The task of the rule {self.rule}: {found[0]}.")

    @cached_property
    def by_name(self) -> dict[str, Metric]:
        return {metric.name: metric for metric in self.metrics}

    @cached_property
    def rates(self) -> list[str]:
        return [metric.name for metric in self.metrics if metric.kind == "rate"]

    @cached_property
    def others(self) -> list[str]:
        """The figures that are not rates."""
        return [metric.name for metric in self.metrics if metric.kind != "rate"]

    @cached_property
    def brief(self) -> list[str]:
        """The figures of a compact table."""
        return [metric.name for at, metric in enumerate(self.metrics) if metric.brief or not at]

    @cached_property
    def brief_rates(self) -> list[str]:
        return [name for name in self.brief if name in self.rates]

    def signed(self, options: Options) -> dict[str, object]:
        """Resolved scoring options as the signature states them."""
        values = {option.name: option.sign(options[option.name]) for option in self.scoring_options}
        stated = {name: v for name, v in values.items() if v is not None and v is not False}
        return {name: "yes" if value is True else value for name, value in stated.items()}

    def implied_options(self, meta: Mapping[str, Any]) -> Options:
        """The scoring options that follow from a run's meta line."""
        values = {option.name: option.from_meta(meta) for option in self.scoring_options}
        return {name: value for name, value in values.items() if value is not None}
