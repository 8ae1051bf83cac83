"""Collects what one file reads, writes and runs, as facts."""

import posixpath
import re
from collections.abc import Iterable

from msgspec.structs import replace

from headwater.model.assets import AssetKind
from headwater.model.facts import AssetFact, SqlFact
from headwater.model.names import GENERIC, short_name, table_name
from headwater.model.problems import Problem
from headwater.readers.python.steps import Steps, ancestors, lines_of
from headwater.readers.python.values import Frame, Step, Text

FRAMES_DIALECT = "duckdb"
"""It alone can say "all columns but these, if they exist", and stack frames by name."""

_QUERY = re.compile(r"(?:\s|\(|--[^\n]*|/\*.*?\*/)*+(select|with|from)\b", re.IGNORECASE | re.DOTALL)
_WRITE = re.compile(
    r"\b(insert\s+(into|overwrite)|merge\s+into|delete\s+from|update\s+\S+\s+set|into\s+\S+\s+from)\b",
    re.IGNORECASE,
)
_STATEMENT = re.compile(
    r"(?:\s|--[^\n]*|/\*.*?\*/|\{%.*?%\})*+(?:with|create|insert|merge|update|delete|alter|drop|truncate|copy|unload|export"
    r"|use|begin|call|declare|replace|set)\s",
    re.IGNORECASE | re.DOTALL,
)
_READ_NAME = re.compile(r"(?:\bfrom|\bjoin|,)\s+[`\"]?(\w+)\b(?![.(])", re.IGNORECASE)
_BEFORE_A_VALUE = re.compile(
    r"(?:[=<>+*/-]|\b(?:limit|offset|like|between|interval|top|in|values)\s*\(?|\bbetween\s+\S+\s+and)\s*$",
    re.IGNORECASE,
)
_TEMPORARY = re.compile(
    r"\bcreate\s+(?:or\s+replace\s+)?(?:local\s+)?temp(?:orary)?\s+(?:table|view)\s+(?:if\s+not\s+exists\s+)?([\w.]+)",
    re.IGNORECASE,
)


def is_sql(text: Text) -> bool:
    return bool(_QUERY.match(text.text) or _STATEMENT.match(text.text))


class Effects:
    def __init__(self, file: str, dialect: str | None, steps: Steps) -> None:
        self.file = file
        self.dialect = dialect
        self.assets: dict[str, AssetFact] = {}
        self.scripts: list[SqlFact] = []
        self.problems: list[Problem] = []
        self.views: dict[str, Frame] = {}
        """Frames that SQL can name."""
        self._steps = steps
        self._queries: dict[tuple[object, ...], Step] = {}
        self._statements: dict[str, list[Text]] = {}
        self._stand_ins: dict[str, dict[str, str]] = {}
        self._written: dict[str, list[Step]] = {}
        self._added_to: set[str] = set()

    def table(self, name: Text, dialect: str | None) -> str | None:
        """Return the key of a relation, or None where the code does not tell which is meant."""
        dialect = self.dialect or dialect or GENERIC
        text = _without_unknown_qualifiers(name)
        if any(hole in text for hole in name.holes) or not (relation := table_name(text, dialect)[-3:]):
            self.doubt(
                "dynamic_sql", name.places[0], f'the table "{name.text}" is known only when the code runs.'
            )
            return None
        key, platform = f"{dialect}:{'.'.join(relation)}", None if dialect == GENERIC else dialect
        fact = AssetFact(
            key=key,
            kind="table",
            name=short_name(relation),
            relation=relation,
            platform=platform,
            refers=True,
        )
        return self.assets.setdefault(key, fact).key

    def path(self, path: Text) -> str:
        """Return the key of a file. A URL loses its login and its query, which may hold a signature."""
        text = path.text.replace("\\", "/")
        if "://" in text:
            text = re.sub(r"(?<=://)[^/@]*:[^/@]*@", "", text.partition("?")[0])
        else:
            text = posixpath.normpath(text)
        # Two scripts that each write to `{path}` need not mean one file.
        key = f"{text} in {self.file}" if text in path.holes else text
        return self.assets.setdefault(key, AssetFact(key=key, kind="file", name=key)).key

    def topic(self, name: str, servers: str | None) -> str:
        key = f"kafka://{(servers or '').partition(',')[0].lower()}/{name}"
        return self.assets.setdefault(key, AssetFact(key=key, kind="topic", name=name)).key

    def read(self, key: str) -> Step:
        """What the same file wrote before is read from the asset, so that it stands on the path."""
        return self._steps.source(key, self.assets[key].name if key in self.assets else key)

    def write(self, key: str, step: Step, *, adds: bool = False) -> None:
        self._written.setdefault(key, []).append(step)
        if adds:
            self._added_to.add(key)

    def write_unknown(self, key: str, place: str) -> None:
        message = (
            "what is written here comes from code that is not followed. State its sources in headwater.yml."
        )
        fact = self.assets[key]
        problems = dict.fromkeys((*fact.problems, Problem("python_untraced", None, place, message)))
        self.assets[key] = replace(fact, file=self.file, problems=tuple(problems))

    def run(self, sql: Text, dialect: str | None, label: str | None, frames: dict[str, Frame]) -> Step | None:
        """Take in some SQL, and return its result if it is a query. `frames` are those that it may name."""
        dialect = self.dialect or dialect or GENERIC
        text = _without_unknown_qualifiers(sql)
        for hole in sorted(sql.holes):
            for match in re.finditer(re.escape(hole), text):
                before = text[: match.start()]
                if before.count("'") % 2 == 0 and not _BEFORE_A_VALUE.search(before[-80:]):
                    cause = f"{hole} in this SQL is known only when the code runs."
                    self.doubt("dynamic_sql", sql.places[before.count("\n")], cause)
        sql = sql._replace(text=text)
        frames = {name.lower(): frame for name, frame in (frames | self.views).items()}
        named = {
            name: frames[name].step for name in map(str.lower, _READ_NAME.findall(text)) if name in frames
        }
        stand_ins = {name: self._asset_of(name, step) for name, step in named.items()}
        if not _QUERY.match(text) or _WRITE.search(text):
            self._statements.setdefault(dialect, []).append(sql)
            self._stand_ins.setdefault(dialect, {}).update(stand_ins)
            return None
        identity = text, dialect, *stand_ins.values()
        if identity not in self._queries:
            key = self._own_asset(label or "query")
            # A query may read the temporary tables that the file has made.
            made = self._statements.get(dialect, [])
            setup = [each for each in made if _TEMPORARY.search(each.text)]
            used = {name.lower() for each in setup for name in _TEMPORARY.findall(each.text)}
            setup = setup if used & set(re.findall(r"[\w.]+", text.lower())) else []
            stand_ins = (self._stand_ins.get(dialect, {}) if setup else {}) | stand_ins
            self.scripts.append(self._script(key, [*setup, sql], dialect, stand_ins, asset=key))
            self._queries[identity] = self._steps.source(key, label or "query")
        return self._queries[identity]

    def doubt(self, code: str, place: str, cause: str) -> None:
        problem = Problem(
            code, None, place, f"{cause} Make it a constant, or state the lineage in headwater.yml."
        )
        if problem not in self.problems:
            self.problems.append(problem)

    def finish(self, used: Iterable[Step], kind: AssetKind) -> None:
        """`used` are the frames that the code does something else with. The file is their consumer."""
        written = set(ancestors([step for steps in self._written.values() for step in steps]))
        ends = [step for step in dict.fromkeys(used) if not (step in written or step.source in self._own())]
        inner = set(ancestors([source for step in ends for source in step.inputs]))
        if (ends := [step for step in ends if step not in inner]) or (self.problems and self.assets):
            key = f"python/{self.file}"
            self.assets[key] = AssetFact(
                key=key, kind=kind, name=self.file, file=self.file, problems=tuple(self.problems)
            )
            self.problems = []
            if ends:
                self.write(key, self._steps.stack(ends))
        for key, steps in self._written.items():
            script, problems = self.frame_script(f"{key} from {self.file}", key, self._steps.stack(steps))
            self.scripts.append(replace(script, adds=key in self._added_to))
            fact = self.assets[key]
            self.assets[key] = replace(fact, file=self.file, problems=fact.problems + problems)
        for dialect, statements in self._statements.items():
            key = f"{self.file} in {dialect}"
            self.scripts.append(self._script(key, statements, dialect, self._stand_ins[dialect]))

    def frame_script(self, key: str, asset: str, step: Step) -> tuple[SqlFact, tuple[Problem, ...]]:
        lines = list(lines_of(step))
        script = SqlFact(
            key=key,
            sql="\n".join(sql for sql, _ in lines),
            dialect=FRAMES_DIALECT,
            file=self.file,
            asset=asset,
            stand_ins={each.name: each.source for each in ancestors([step]) if each.source},
            generated=True,
            lines=tuple(place for _, place in lines),
            guessed=tuple(sorted(step.guessed)),
        )
        remedy = "so edges through it are uncertain. State them in headwater.yml if they matter."
        doubts = step.doubts if step.guessed else ()
        return script, tuple(
            Problem("python_untraced", None, place, f"{cause}, {remedy}") for place, cause in doubts
        )

    def _own(self) -> set[str]:
        return {key for key, fact in self.assets.items() if fact.kind == "query"}

    def _asset_of(self, name: str, step: Step) -> str:
        """SQL in another dialect can read a frame only as an asset."""
        known = step.source or next((key for key in self._own() if self._written.get(key) == [step]), None)
        if known is None:
            self.write(known := self._own_asset(name), step)
        return known

    def _own_asset(self, label: str) -> str:
        name, number = f"{self.file} ({label})", 1
        while f"python/{name}" in self.assets:
            number += 1
            name = f"{self.file} ({label} {number})"
        key = f"python/{name}"
        self.assets[key] = AssetFact(key=key, kind="query", name=name, file=self.file)
        return key

    def _script(
        self, key: str, texts: list[Text], dialect: str, stand_ins: dict[str, str], asset: str | None = None
    ) -> SqlFact:
        return SqlFact(
            key=key,
            sql="\n;".join(each.text for each in texts),
            dialect=dialect,
            file=self.file,
            asset=asset,
            stand_ins=stand_ins,
            lines=tuple(place for each in texts for place in each.places),
        )


def _without_unknown_qualifiers(text: Text) -> str:
    """`{schema}.orders` is still some `orders`, which linking can find by its name."""
    holes = "|".join(map(re.escape, text.holes))
    return (
        re.sub(rf"(?<![\w.}}/'])(?:(?:[\w-]+\.)?[\w-]*(?:{holes})[\w-]*\.)+(?=[\w`\"])", "", text.text)
        if holes
        else text.text
    )
