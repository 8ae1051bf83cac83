"""The shape of the `lint` and `page` sections of headwater.yml."""

from typing import Annotated

from msgspec import Meta, Struct

from headwater.model.lint import LintSeverity, RuleName
from headwater.readers.loose import Words


class LintRuleEntry(Struct, kw_only=True, forbid_unknown_fields=True):
    """How one rule is tuned."""

    severity: Annotated[LintSeverity, Meta(description="A warning does not fail the command.")] = "error"
    select: Annotated[Words, Meta(description="Selectors of the assets to check. By default, all.")] = []
    exclude: Annotated[Words, Meta(description="Selectors of the assets that are exempt.")] = []
    limit: Annotated[
        int | None,
        Meta(description="Steps for too_deep, views for exposure_maturity, days for review_overdue."),
    ] = None


class LintEntry(Struct, kw_only=True, forbid_unknown_fields=True):
    """What `headwater lint` checks."""

    baseline: Annotated[str | None, Meta(description="The accepted findings, relative to this file.")] = None
    exclude: Annotated[Words, Meta(description="Selectors of the assets that no rule checks.")] = []
    packages: Annotated[bool, Meta(description="Also check the code of installed dbt packages.")] = False
    rules: Annotated[
        dict[RuleName, LintRuleEntry | bool], Meta(description="A rule, and its settings or false.")
    ] = {}


class PageEntry(Struct, kw_only=True, forbid_unknown_fields=True):
    """The lineage page that `headwater export markdown` writes."""

    path: Annotated[str | None, Meta(description="Where it is kept, relative to this file.")] = None
    owner: Annotated[str | None, Meta(description="Who keeps it true.")] = None
    select: Annotated[Words, Meta(description="Selectors. By default, the ten most critical tables.")] = []
