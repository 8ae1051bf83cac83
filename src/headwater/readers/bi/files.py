"""Finds and names the files of a BI tool's input."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from headwater.model.errors import HeadwaterError
from headwater.model.facts import Facts
from headwater.model.inputs import Input
from headwater.model.problems import Problem
from headwater.readers.bi.content import Content
from headwater.readers.folders import relative_name, survey
from headwater.readers.sql_folder import base_of


class Files:
    def __init__(self, input: Input, content: Content) -> None:
        self.content = content
        self.top = Path(input.path)
        self._base = base_of(input)
        if not self.top.exists():
            raise HeadwaterError(f"{self.top}: no such file or folder. Check the path.")

    def below(self, path: Path, pattern: re.Pattern[str]) -> list[Path]:
        """Return the files in a folder whose names fit, or the file that was given."""
        if not path.is_dir():
            return [path]
        contents = survey(path, pattern)
        for folder, cause in contents.unreadable:
            problem = Problem("unreadable_file", None, self.shown(folder), f"{cause}. Check its permissions.")
            self.content.problems += [problem] * (problem not in self.content.problems)
        return contents.others

    def shown(self, path: Path) -> str:
        """Return a file's name for a place."""
        return relative_name(path, self._base)

    def part(self, path: Path) -> str:
        """Return a file's name for a key."""
        return relative_name(path, self.top if self.top.is_dir() else self.top.parent)

    @contextmanager
    def reading(self, path: Path) -> Iterator[None]:
        """Turn a failure to read one file into a problem, whose message holds no path of this machine."""
        with self.content.reading(self.shown(path)):
            try:
                yield
            except HeadwaterError as error:
                found = re.fullmatch(rf"{re.escape(str(path))}([:/].*?)??: (.*)", str(error), re.DOTALL)
                place, message = (found[1] or "", found[2]) if found else ("", str(error))
                self.content.problems.append(
                    Problem("unreadable_file", None, self.shown(path) + place, message)
                )

    def facts(self, lack: str) -> Facts:
        """An input of which nothing could be read fails, and so keeps its last good facts."""
        facts = self.content.facts()
        if not facts.assets:
            raise HeadwaterError(str(facts.problems[0]) if facts.problems else f"{self.top}: {lack}")
        return facts
