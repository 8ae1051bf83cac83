"""Lists the files, YAML entries and macros of a dbt project, and of the packages that it depends on."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from headwater.model.errors import HeadwaterError
from headwater.readers.dbt.location import PROJECT_FILE, packages_folder, settings_of
from headwater.readers.loose import mapping
from headwater.readers.text import MEGABYTE, read_text
from headwater.readers.yaml_document import read_yaml

MAX_FILE_BYTES = 32 * MEGABYTE
DEPENDENCY_FILES = ("packages.yml", "dependencies.yml")

# For each kind of folder: its setting, the one that dbt had before 1.0, and the default.
_FOLDERS = {
    "model": ("model-paths", "source-paths", "models"),
    "seed": ("seed-paths", "data-paths", "seeds"),
    "snapshot": ("snapshot-paths", "", "snapshots"),
    "test": ("test-paths", "", "tests"),
    "analysis": ("analysis-paths", "", "analyses"),
    "macro": ("macro-paths", "", "macros"),
}


class File(NamedTuple):
    name: str
    """From its package's folder."""
    folders: tuple[str, ...]
    """Those below `models` or the like, which a resource's fqn and its folder configs go by."""
    stem: str


class Entry(NamedTuple):
    file: File
    content: dict[str, Any]

    @property
    def name(self) -> str:
        return str(self.content.get("name", ""))


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def named(value: Any) -> list[dict[str, Any]]:
    return [item for item in listed(value) if isinstance(item, dict) and item.get("name") is not None]


def blocks(text: str, tag: str) -> Iterator[re.Match[str]]:
    """Find the blocks of a tag such as `macro`, other than in comments. Each has a `name` and a `body`."""
    block = (
        rf"\{{%[-+]?\s*{tag}\s+(?P<name>\w+)(?:(?!%\}}).)*+%\}}"
        rf"(?P<body>.*?)\{{%[-+]?\s*end{tag}\s*[-+]?%\}}"
    )
    return (found for found in re.finditer(rf"\{{#.*?#\}}|{block}", text, re.DOTALL) if found["name"])


@dataclass
class Package:
    folder: Path
    settings: dict[str, Any]
    variables_apart: dict[str, Any]
    """Those of vars.yml. They are among the settings too."""

    @property
    def name(self) -> str:
        return str(self.settings["name"])

    def text(self, file: File) -> str:
        return read_text(self.folder / file.name, MAX_FILE_BYTES)

    def files(self, kind: str, *suffixes: str) -> list[File]:
        return [file for file in self._files[kind] if file.name.lower().endswith(suffixes)]

    def entries(self, section: str) -> list[Entry]:
        """Return what the YAML files list under a key such as `models`."""
        return self._sections.get(section, [])

    @cached_property
    def macros(self) -> dict[str, str]:
        texts = map(self.text, self.files("macro", ".sql"))
        return {block["name"]: block[0] for text in texts for block in blocks(text, "macro")}

    @cached_property
    def docs(self) -> dict[str, str]:
        texts = map(self.text, self._anywhere(".md"))
        return {block["name"]: block["body"].strip() for text in texts for block in blocks(text, "docs")}

    @cached_property
    def dependencies(self) -> list[dict[str, Any]]:
        return declared_dependencies(self.folder)

    @cached_property
    def _sections(self) -> dict[str, list[Entry]]:
        sections: dict[str, list[Entry]] = defaultdict(list)
        for file in self._anywhere(".yml", ".yaml"):
            content = read_yaml(self.folder / file.name, repeats_allowed=True).data()
            for section, entries in mapping(content).items():
                sections[section] += [Entry(file, entry) for entry in named(entries)]
        return sections

    def _anywhere(self, *suffixes: str) -> list[File]:
        return list({file.name: file for kind in _FOLDERS for file in self.files(kind, *suffixes)}.values())

    @cached_property
    def _files(self) -> dict[str, list[File]]:
        return {
            kind: [
                file
                for top in listed(self.settings.get(setting, self.settings.get(older, default)))
                for file in self._below(posixpath.normpath(str(top).replace("\\", "/")))
            ]
            for kind, (setting, older, default) in _FOLDERS.items()
        }

    def _below(self, top: str) -> Iterator[File]:
        if "{{" in top:
            raise HeadwaterError(
                f'{self.folder / PROJECT_FILE}: the folder "{top}" is known only to dbt. Use --compile.'
            )
        start = self.folder / top
        for folder, inner, names in os.walk(start, onerror=_refuse) if start.is_dir() else ():
            inner.sort()
            folders = Path(folder).relative_to(start).parts
            for name in sorted(names):
                path = posixpath.normpath("/".join((top, *folders, name)))
                if not name.startswith((".", "#", "~")) and not self._is_ignored(path):
                    yield File(path, folders, name.rpartition(".")[0])

    @cached_property
    def _ignored(self) -> list[str]:
        path = self.folder / ".dbtignore"
        lines = map(str.strip, read_text(path).splitlines()) if path.is_file() else ()
        return [line for line in lines if line and not line.startswith("#")]

    def _is_ignored(self, path: str) -> bool:
        for line in reversed(self._ignored):
            pattern = line.removeprefix("!").rstrip("/")
            anywhere = [] if "/" in pattern else ["**"]
            if _matches([*anywhere, *pattern.lstrip("/").split("/")], path.split("/")):
                return not line.startswith("!")
        return False


def _matches(pattern: list[str], parts: list[str]) -> bool:
    """Tell whether a pattern, as in .gitignore, names a path or a folder above it."""
    if not pattern or not parts:
        return not pattern
    if pattern[0] == "**":
        return any(_matches(pattern[1:], parts[start:]) for start in range(len(parts)))
    return fnmatchcase(parts[0], pattern[0]) and _matches(pattern[1:], parts[1:])


def _refuse(error: OSError) -> None:
    raise HeadwaterError(f"{error.filename}: {error.strerror}. Check its permissions.")


def open_package(folder: Path) -> Package:
    settings = settings_of(folder)
    if not settings.get("name"):
        raise HeadwaterError(f"{folder / PROJECT_FILE}: it gives the project no name. Add `name:`.")
    path = folder / "vars.yml"
    apart = (
        mapping(mapping(read_yaml(path, repeats_allowed=True).data()).get("vars")) if path.is_file() else {}
    )
    return Package(folder, settings | {"vars": mapping(settings.get("vars")) | apart}, apart)


def declared_dependencies(folder: Path) -> list[dict[str, Any]]:
    """Return the packages and the other projects that a project says it needs."""
    paths = [folder / name for name in DEPENDENCY_FILES if (folder / name).is_file()]
    contents = [mapping(read_yaml(path, repeats_allowed=True).data()) for path in paths]
    return [
        mapping(entry)
        for content in contents
        for section in ("packages", "projects")
        for entry in listed(content.get(section))
    ]


def local_packages(root: Package) -> list[Package]:
    """Return the packages that are folders beside the project, and so change along with it."""
    folders = [root.folder / str(entry["local"]) for entry in root.dependencies if "local" in entry]
    return [open_package(folder) for folder in folders if (folder / PROJECT_FILE).is_file()]


def installed_packages(root: Package) -> list[Package]:
    folder = root.folder / packages_folder(root.settings)
    return [open_package(path.parent) for path in sorted(folder.glob(f"*/{PROJECT_FILE}"))]
