"""Column-level data lineage from code and logs.

Names are imported on first use, so that each command pays only for what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from headwater.model.assets import Column as Column
    from headwater.model.checks import Check as Check
    from headwater.model.edges import Edge as Edge
    from headwater.model.edges import Witness as Witness
    from headwater.model.errors import HeadwaterError as HeadwaterError
    from headwater.model.errors import NotFoundError as NotFoundError
    from headwater.model.jobs import Job as Job
    from headwater.model.jobs import Usage as Usage
    from headwater.model.problems import Problem as Problem
    from headwater.model.runs import Run as Run
    from headwater.project import Affected as Affected
    from headwater.project import Alert as Alert
    from headwater.project import AssetDetails as AssetDetails
    from headwater.project import AssetSummary as AssetSummary
    from headwater.project import Cause as Cause
    from headwater.project import Caution as Caution
    from headwater.project import Change as Change
    from headwater.project import Code as Code
    from headwater.project import Demo as Demo
    from headwater.project import Deprecation as Deprecation
    from headwater.project import Diff as Diff
    from headwater.project import Edit as Edit
    from headwater.project import Effect as Effect
    from headwater.project import Finding as Finding
    from headwater.project import ForgetResult as ForgetResult
    from headwater.project import HealthMarks as HealthMarks
    from headwater.project import HistoryEvent as HistoryEvent
    from headwater.project import Idle as Idle
    from headwater.project import Impact as Impact
    from headwater.project import Incident as Incident
    from headwater.project import IncidentDetails as IncidentDetails
    from headwater.project import InitResult as InitResult
    from headwater.project import InputStatus as InputStatus
    from headwater.project import JobState as JobState
    from headwater.project import JoinFacts as JoinFacts
    from headwater.project import Link as Link
    from headwater.project import LintFinding as LintFinding
    from headwater.project import LintReport as LintReport
    from headwater.project import LogSpan as LogSpan
    from headwater.project import PersonKey as PersonKey
    from headwater.project import PiiHit as PiiHit
    from headwater.project import PiiHop as PiiHop
    from headwater.project import PiiReport as PiiReport
    from headwater.project import Posted as Posted
    from headwater.project import Project as Project
    from headwater.project import PullRequest as PullRequest
    from headwater.project import Review as Review
    from headwater.project import Round as Round
    from headwater.project import ScannedInput as ScannedInput
    from headwater.project import ScanProgress as ScanProgress
    from headwater.project import ScanResult as ScanResult
    from headwater.project import Series as Series
    from headwater.project import Step as Step
    from headwater.project import StoredCopy as StoredCopy
    from headwater.project import TestResult as TestResult
    from headwater.project import Trace as Trace
    from headwater.project import TraceNode as TraceNode
    from headwater.project import Unknown as Unknown
    from headwater.project import UnusedReport as UnusedReport
    from headwater.project import Use as Use
    from headwater.project import Violation as Violation
    from headwater.project import Why as Why
    from headwater.project import Writer as Writer
    from headwater.project import demo as demo
    from headwater.project import diff_comment as diff_comment
    from headwater.project import impact_ticket as impact_ticket
    from headwater.project import init as init
    from headwater.project import open as open
    from headwater.project import pii_csv as pii_csv
    from headwater.project import pii_markdown as pii_markdown
    from headwater.project import post_diff as post_diff
    from headwater.project import pull_request as pull_request
    from headwater.project.events import Receipt as Receipt
    from headwater.project.posting import post_events as post_events
    from headwater.project.recording import Recording as Recording
    from headwater.project.recording import record as record
    from headwater.project.upkeep import Copied as Copied
    from headwater.project.upkeep import Pruned as Pruned
    from headwater.sql import Lineage as Lineage
    from headwater.sql import sql_lineage as sql_lineage

    __version__: str

_HOMES = {
    "headwater.model.assets": ("Column",),
    "headwater.model.checks": ("Check",),
    "headwater.model.edges": ("Edge", "Witness"),
    "headwater.model.errors": ("HeadwaterError", "NotFoundError"),
    "headwater.model.jobs": ("Job", "Usage"),
    "headwater.model.problems": ("Problem",),
    "headwater.model.runs": ("Run",),
    "headwater.project": (
        "Affected",
        "Alert",
        "AssetDetails",
        "AssetSummary",
        "Cause",
        "Caution",
        "Change",
        "Code",
        "Demo",
        "Deprecation",
        "Diff",
        "Edit",
        "Effect",
        "Finding",
        "ForgetResult",
        "HealthMarks",
        "HistoryEvent",
        "Idle",
        "Impact",
        "Incident",
        "IncidentDetails",
        "InitResult",
        "InputStatus",
        "JobState",
        "JoinFacts",
        "Link",
        "LintFinding",
        "LintReport",
        "LogSpan",
        "PersonKey",
        "PiiHit",
        "PiiHop",
        "PiiReport",
        "Posted",
        "Project",
        "PullRequest",
        "Review",
        "Round",
        "ScanProgress",
        "ScanResult",
        "ScannedInput",
        "Series",
        "Step",
        "StoredCopy",
        "TestResult",
        "Trace",
        "TraceNode",
        "Unknown",
        "UnusedReport",
        "Use",
        "Violation",
        "Why",
        "Writer",
        "demo",
        "diff_comment",
        "impact_ticket",
        "init",
        "open",
        "pii_csv",
        "pii_markdown",
        "post_diff",
        "pull_request",
    ),
    "headwater.project.events": ("Receipt",),
    "headwater.project.posting": ("post_events",),
    "headwater.project.recording": ("Recording", "record"),
    "headwater.project.upkeep": ("Copied", "Pruned"),
    "headwater.sql": ("Lineage", "sql_lineage"),
}
_HOME_OF = {name: module for module, names in _HOMES.items() for name in names}

if not TYPE_CHECKING:
    # A type checker that saw `__getattr__` would accept any misspelt name.

    # `from headwater import *` must not replace the built-in `open`.
    __all__ = sorted(_HOME_OF.keys() - {"open"})

    def __getattr__(name: str) -> object:
        if name == "__version__":
            from importlib.metadata import version

            return version("headwater")
        if name not in _HOME_OF:
            raise AttributeError(f"module 'headwater' has no attribute '{name}'")
        globals()[name] = found = getattr(import_module(_HOME_OF[name]), name)
        return found

    def __dir__() -> list[str]:
        return sorted([*_HOME_OF, "__version__"])
