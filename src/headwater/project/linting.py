"""Runs lint with a project's settings, pages and baseline."""

import os
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, cast

from msgspec.structs import replace

from headwater.analysis.lint import question
from headwater.analysis.lint.results import LintReport, Tuning
from headwater.analysis.lint.rules import RULES
from headwater.analysis.lint.subject import Subject
from headwater.analysis.selection import select
from headwater.model.errors import HeadwaterError, did_you_mean
from headwater.model.lint import LintFinding, RuleName
from headwater.project import baseline as baselines
from headwater.project.home import Home, Location, real
from headwater.project.lines import line_finder
from headwater.project.pages import reviews
from headwater.readers.config_file import CheckedConfig
from headwater.readers.config_lint import LintEntry, LintRuleEntry, PageEntry
from headwater.readers.loose import words

if TYPE_CHECKING:
    from headwater.project.project import Project

_COSTS_REQUESTS: RuleName = "exposure_url"


def lint(
    project: "Project",
    selectors: Sequence[str],
    exclude: Sequence[str],
    only: Sequence[str],
    baseline: Location | None,
    write_baseline: bool,
    check_urls: bool,
    warn: Callable[[str], None] | None,
) -> LintReport:
    home, is_whole = project._home, not (selectors or exclude or only)
    if write_baseline and not is_whole:
        raise HeadwaterError(
            "a baseline covers the whole project. Leave out selectors, --exclude and --rule."
        )
    config = home.read_config()
    entry = (config and config.content.lint) or LintEntry()
    rules = _rules(config, entry, only, check_urls)
    subject = _subject(project, config, check_urls, "review_overdue" in rules)
    chosen = {asset.id for asset in select(subject.graph, selectors, exclude, warn)}
    if config and entry.exclude:
        chosen &= question.selected(subject, (), words(entry.exclude), config.place("lint", "exclude"))
    report = question.lint(subject, rules, chosen, is_whole=not selectors, packages=entry.packages)
    report = replace(
        report,
        findings=[replace(each, path=_on_disk(home, subject, each)) for each in report.findings],
        unknown=report.unknown + project._failed_inputs(),
    )
    folder = config.path.parent if config else home.folder
    file = Path(baseline) if baseline is not None else folder / (entry.baseline or baselines.DEFAULT_NAME)
    if not (write_baseline or file.exists() or baseline is not None or entry.baseline):
        return report
    accepted = set() if write_baseline and not file.exists() else baselines.read_baseline(file)
    checked, found = {key for key in accepted if key[0] in rules}, {each.key for each in report.findings}
    if write_baseline:
        accepted, checked = accepted - checked | found, found
        baselines.write_baseline(file, accepted)
    return replace(
        report,
        findings=[each for each in report.findings if each.key not in accepted],
        baseline=home.name_of(real(file)),
        accepted=len(found & accepted),
        mended=len(checked - found) if is_whole else 0,
    )


def _rules(
    config: CheckedConfig | None, entry: LintEntry, only: Sequence[str], check_urls: bool
) -> dict[RuleName, Tuning]:
    """A rule that is asked for by name runs even where it is switched off."""
    for name in (name for name in only if name not in RULES):
        raise HeadwaterError(
            f'no rule "{name}"{did_you_mean(name, RULES) or "."} The rules are: {", ".join(RULES)}.'
        )
    if _COSTS_REQUESTS in only and not check_urls:
        raise HeadwaterError(f"{_COSTS_REQUESTS} sends requests. Allow that with --check-urls.")
    rules = {}
    for name, rule in RULES.items():
        said = entry.rules.get(name, True)
        place = config.place("lint", "rules", name) if config and name in entry.rules else ""
        own = said if isinstance(said, LintRuleEntry) else LintRuleEntry()
        if own.limit is not None and rule.limit is None:
            raise HeadwaterError(f'{place}: {name} has no "limit". Remove it.')
        if (name in only if only else said is not False) and (check_urls or name != _COSTS_REQUESTS):
            rules[name] = Tuning(
                severity=own.severity,
                select=words(own.select),
                exclude=words(own.exclude),
                limit=own.limit,
                place=place,
            )
    return rules


def _subject(project: "Project", config: CheckedConfig | None, check_urls: bool, pages: bool) -> Subject:
    graph = project._store().graph()
    subject = Subject(
        graph=graph,
        facts=graph.facts(),
        today=datetime.now(UTC).date(),
        locate=line_finder(project._home.path_of),
        page_selectors=words(((config and config.content.page) or PageEntry()).select),
        reviews=reviews(project._home, config) if pages else (),
    )
    if check_urls:
        from headwater.readers.links import faults_of

        subject.try_urls = faults_of
    return subject


def _on_disk(home: Home, subject: Subject, finding: LintFinding) -> str | None:
    """A location is named from its input, but an annotation needs the file from the project's folder."""
    name, _, line = (finding.location or "").rpartition(":")
    file = name if line.isdigit() else finding.location
    inputs = subject.assets[finding.id].inputs if finding.id in subject.assets else tuple(subject.facts)
    for root in (*map(home.path_of, inputs), home.folder) if file else ():
        # An input may be dbt's `target` folder, or a file in it.
        for path in (folder / cast(str, file) for folder in (root, root.parent, root.parent.parent)):
            if os.path.isfile(path):  # noqa: PTH113 (never raises)
                return home.name_of(real(path))
    return None
