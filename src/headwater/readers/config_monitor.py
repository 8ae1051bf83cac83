"""The shape of the `monitor` and `alerts` sections of headwater.yml."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from headwater.model.incidents import CheckName
from headwater.readers.loose import Words

Sensitivity = Literal["low", "normal", "high"]
ChannelType = Literal["slack", "email", "webhook", "github"]


class Thresholds(Struct, kw_only=True, forbid_unknown_fields=True):
    checks: Annotated[list[CheckName] | None, Meta(description="The checks to make. By default, all.")] = None
    skip: Annotated[list[CheckName], Meta(description="Checks to leave out.")] = []
    sensitivity: Annotated[Sensitivity | None, Meta(description="How narrow the learned bands are.")] = None
    freshness: Annotated[str | None, Meta(description="The greatest age of the data, such as 6h.")] = None
    loaded_at: Annotated[str | None, Meta(description="The column that tells when a row was loaded.")] = None
    min_rows: Annotated[int | None, Meta(description="Fewer rows are an incident.")] = None
    max_rows: Annotated[int | None, Meta(description="More rows are an incident.")] = None
    tolerance: Annotated[
        str | None, Meta(description="A change of volume or mean that is never an anomaly, such as 20%.")
    ] = None
    max_nulls: Annotated[str | None, Meta(description="The greatest share of nulls, such as 5%.")] = None
    largest_scan: Annotated[
        int | None, Meta(description="A table with more rows is judged by its metadata alone.")
    ] = None


class RuleEntry(Thresholds, kw_only=True):
    """Settings for some assets, which it also adds to those watched. A later rule wins."""

    select: Annotated[Words, Meta(description="Selectors, as for `headwater ls`.")]
    columns: Annotated[Words | None, Meta(description="The columns to measure. By default, all.")] = None
    key: Annotated[Words | None, Meta(description="The columns that together tell rows apart.")] = None
    where: Annotated[str | None, Meta(description="A SQL condition for the rows to measure.")] = None


class MonitorEntry(Thresholds, kw_only=True):
    """What `headwater monitor` watches, and how closely."""

    select: Annotated[Words, Meta(description="Selectors. By default, the sources and critical assets.")] = []
    exclude: Annotated[Words, Meta(description="Selectors of assets that are never watched.")] = []
    every: Annotated[str | None, Meta(description="How often `headwater serve` monitors, such as 1h.")] = None
    scan: Annotated[bool, Meta(description="Scan the inputs before each round.")] = False
    rules: list[RuleEntry] = []


class ChannelEntry(Struct, kw_only=True, forbid_unknown_fields=True, rename={"sender": "from"}):
    """A place that alerts go to."""

    type: ChannelType
    name: Annotated[str | None, Meta(description="What the outbox and messages call it.")] = None
    owners: Annotated[Words, Meta(description="It gets only these owners' alerts. By default, all.")] = []
    fallback: Annotated[bool, Meta(description="It gets only the alerts that reach no owner.")] = False
    severity: Annotated[
        Literal["warning", "error"], Meta(description="The least severity of the incidents that it gets.")
    ] = "warning"
    url: Annotated[str | None, Meta(description="The webhook, the SMTP server, or GitHub's API.")] = None
    token: Annotated[str | None, Meta(description="For a webhook or GitHub: the bearer token.")] = None
    sender: Annotated[str | None, Meta(description="For email: the sender's address.")] = None
    to: Annotated[Words, Meta(description="For email: the addresses. By default, the owners' own.")] = []
    user: Annotated[str | None, Meta(description="For email: the user, if the URL names none.")] = None
    password: Annotated[str | None, Meta(description="For email: the password, if the URL has none.")] = None
    repository: Annotated[str | None, Meta(description="For GitHub: OWNER/NAME.")] = None
    labels: Annotated[Words, Meta(description="For GitHub: the labels of a new issue.")] = []
