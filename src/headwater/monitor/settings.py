"""Turns the `monitor` section of headwater.yml into settings, naming the line of any fault."""

from collections.abc import Callable, Sequence
from typing import Any, get_args

from msgspec import Struct
from msgspec.structs import replace

from headwater.model.errors import HeadwaterError
from headwater.model.incidents import CheckName
from headwater.monitor.amounts import duration, share
from headwater.readers.config_file import CheckedConfig, Steps
from headwater.readers.config_monitor import Sensitivity, Thresholds
from headwater.readers.loose import words

SIGMAS: dict[Sensitivity, float] = {"low": 5, "normal": 3.5, "high": 2.7}

_READERS: dict[str, Callable[[Any, str], Any]] = {
    "checks": lambda names, _: frozenset(names),
    "freshness": duration,
    "tolerance": share,
    "max_nulls": share,
    "columns": lambda names, _: words(names),
    "key": lambda names, _: words(names),
}


class Limits(Struct, frozen=True, kw_only=True):
    """What holds for one asset."""

    checks: frozenset[CheckName] = frozenset(get_args(CheckName))
    sensitivity: Sensitivity = "normal"
    freshness: float | None = None
    loaded_at: str | None = None
    min_rows: int | None = None
    max_rows: int | None = None
    tolerance: float | None = None
    max_nulls: float | None = None
    largest_scan: int = 1_000_000_000
    columns: tuple[str, ...] | None = None
    key: tuple[str, ...] | None = None
    where: str | None = None

    @property
    def sigmas(self) -> float:
        return SIGMAS[self.sensitivity]


class Rule(Struct, frozen=True, kw_only=True):
    select: tuple[str, ...] = ()
    place: str = ""
    stated: dict[str, Any] = {}
    skip: frozenset[CheckName] = frozenset()

    def applied(self, limits: Limits) -> Limits:
        limits = replace(limits, **self.stated)
        return replace(limits, checks=limits.checks - self.skip)


class Settings(Struct, frozen=True, kw_only=True):
    place: str = ""
    select: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    every: float | None = None
    scan: bool = False
    limits: Limits = Limits()
    rules: Sequence[Rule] = ()


def settings_in(config: CheckedConfig | None) -> Settings:
    if config is None or (entry := config.content.monitor) is None:
        return Settings()
    every = entry.every and config.expanded(entry.every, "monitor", "every")
    rules = [
        replace(_rule(config, each, ("monitor", "rules", at)), select=words(each.select))
        for at, each in enumerate(entry.rules)
    ]
    if empty := next((rule for rule in rules if not rule.select), None):
        raise HeadwaterError(f'{empty.place}: this rule selects nothing. Give "select" a selector.')
    return Settings(
        place=config.place("monitor"),
        select=words(entry.select),
        exclude=words(entry.exclude),
        every=duration(every, config.place("monitor", "every")) if every else None,
        scan=entry.scan,
        limits=_rule(config, entry, ("monitor",)).applied(Limits()),
        rules=rules,
    )


def _rule(config: CheckedConfig, entry: Thresholds, steps: Steps) -> Rule:
    stated = {
        name: _READERS[name](value, config.place(*steps, name)) if name in _READERS else value
        for name in Limits.__struct_fields__
        if (value := getattr(entry, name, None)) is not None
    }
    if entry.max_rows is not None and (entry.min_rows or 0) > entry.max_rows:
        raise HeadwaterError(f'{config.place(*steps, "min_rows")}: "min_rows" is above "max_rows". Lower it.')
    return Rule(place=config.place(*steps), stated=stated, skip=frozenset(entry.skip))
