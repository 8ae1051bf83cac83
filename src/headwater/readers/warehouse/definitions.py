"""Makes the SQL that a catalog keeps ready to bind."""

import re

from headwater.model.names import quote_parts
from headwater.warehouses.address import HIDDEN

_NAME = r'(?:"(?:[^"]|"")*"|`[^`]*`|[\w$-]+)'
_HEAD = re.compile(
    r"(?:\s|--[^\n]*|//[^\n]*|/\*.*?\*/)*+"
    rf"(create\s+(?:\w+\s+){{0,6}}?(?:view|table)\s+)(?:if\s+not\s+exists\s+)?{_NAME}(?:\s*\.\s*{_NAME})*",
    re.IGNORECASE | re.DOTALL,
)
_BACKUP = re.compile(r"(?<=\w)__dbt_backup\b")
_SECRET = re.compile(
    r"""(\b(?:password|pwd|\w*secret\w*|\w*token|\w*api_?key|access_key_id|aws_key_id|master_symmetric_key)"""
    r"""\s*(?::?=>?\s*'+|\s'+))[^']+(?=')|(\b(?:password|pwd|aws_\w+|token|sig)=)[^\s;&']+(?=[^'\n]*')"""
    r"""|(://[^\s/:@']*:)[^\s@']+(?=@)|(\bBearer )[\w.~+/=-]+""",
    re.IGNORECASE,
)
_WRITES = re.compile(
    r"\b(?:insert|update|delete|merge|copy|execute|create\s+(?:\w+\s+){0,3}?(?:table|view))\b|\bnew\.\w+\s*:?=",
    re.IGNORECASE,
)


def creation(definition: str, spelling: tuple[str, ...], dialect: str) -> str:
    """Return a CREATE statement under the relation's name of today, which a rename may not have reached."""
    head = _HEAD.match(definition)
    words, rest = (head[1], definition[head.end() :]) if head else ("create view ", f" as\n{definition}")
    # While dbt replaces a table, the views on it name its backup.
    return without_secrets(words + quote_parts(spelling, dialect) + _BACKUP.sub("", rest))


def without_secrets(sql: str) -> str:
    """Code in a database is in no repository, so people put passwords in it."""
    return _SECRET.sub(lambda match: next(filter(None, match.groups())) + HIDDEN, sql)


def may_write(definition: str) -> bool:
    return _WRITES.search(definition.partition("(")[2]) is not None
