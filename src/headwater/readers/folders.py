"""Walks a folder for SQL files and dbt projects, past what belongs to other tools."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from headwater.readers.dbt.location import MANIFEST, PROJECT_FILE, is_manifest

SQL_SUFFIX = re.compile(r"\.(sql|ddl|dml|hql|bq|bqsql|psql|pgsql|tsql)(\.j2|\.jinja2?)?$", re.IGNORECASE)

_FOREIGN_FOLDERS = frozenset({"node_modules", "site-packages", "__pycache__", "__MACOSX", "dbt_packages"})
_ENVIRONMENT_MARKS = frozenset({"pyvenv.cfg", "conda-meta"})


@dataclass
class Contents:
    sql_files: list[Path] = field(default_factory=list)
    dbt_folders: list[Path] = field(default_factory=list)
    """Projects, and folders of artifacts. Nothing below them is listed."""
    others: list[Path] = field(default_factory=list)
    """The other files that were asked for."""
    unreadable: list[tuple[Path, str]] = field(default_factory=list)


def survey(top: Path, others: re.Pattern[str] | None = None) -> Contents:
    """List what is below a folder, in a fixed order. What several links lead to is listed once.

    `others` is searched for in the name of each file that is not SQL.
    """
    contents = Contents()
    above = {str(folder) for folder in Path(os.path.realpath(top)).parents}
    seen: set[str] = set()
    pending = [top]
    # Links wait until the real folders are done, so that a file is known by its own path.
    links: list[Path] = []
    while pending or links:
        path = pending.pop() if pending else links.pop(0)
        real = os.path.realpath(path)
        if real in seen or real in above:
            continue
        seen.add(real)
        try:
            if not path.is_dir():
                if SQL_SUFFIX.search(path.name):
                    contents.sql_files.append(path)
                elif others and others.search(path.name):
                    contents.others.append(path)
                continue
            with os.scandir(path) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            contents.unreadable.append((path, error.strerror or "can't be read"))
            continue
        names = {entry.name for entry in entries}
        if path != top and names & _ENVIRONMENT_MARKS:
            continue
        if path != top and (PROJECT_FILE in names or (MANIFEST in names and is_manifest(path / MANIFEST))):
            contents.dbt_folders.append(path)
            continue
        for entry in entries:
            if entry.name.startswith(".") or entry.name in _FOREIGN_FOLDERS:
                continue
            if entry.is_symlink():
                links.append(path / entry.name)
            elif entry.is_dir() or SQL_SUFFIX.search(entry.name) or (others and others.search(entry.name)):
                pending.append(path / entry.name)
    contents.sql_files.sort()
    contents.others.sort()
    contents.dbt_folders.sort()
    return contents


def relative_name(path: Path, base: Path) -> str:
    return os.fsencode(Path(os.path.relpath(path, base)).as_posix()).decode(errors="backslashreplace")
