"""Lists the YAML files of content that is kept as code, and tells them apart."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from headwater.model.inputs import Input
from headwater.readers.folders import relative_name
from headwater.readers.sql_folder import base_of

_TOP_KEY = re.compile(r"""^["']?(\w+)["']?[ \t]*:""", re.MULTILINE)
_FOREIGN = frozenset({"node_modules", "site-packages", "dbt_packages", "target", "__MACOSX"})


def yaml_files(path: Path) -> list[Path]:
    """Return a file itself, or those below a folder in a fixed order."""
    if not path.is_dir():
        return [path]
    found = []
    for folder, inner, names in os.walk(path):
        inner[:] = [name for name in inner if not name.startswith(".") and name not in _FOREIGN]
        found += [Path(folder, name) for name in names if is_yaml(name) and not name.startswith(".")]
    return sorted(found)


def is_yaml(name: str) -> bool:
    return name.lower().endswith((".yml", ".yaml"))


def named_from(input: Input, file: Path) -> str:
    """Return a file's name as places give it."""
    return relative_name(file, base_of(input))


def type_by_keys(text: str, marks: Mapping[str, set[str]]) -> str | None:
    """Tell what a YAML file is without parsing it. `marks` are the top keys that each type always has."""
    keys = set(_TOP_KEY.findall(text))
    return next((type for type, needed in marks.items() if needed <= keys), None)
