"""Makes a script of a run's SQL, using the run's datasets to tell what its short names mean."""

import re
from collections.abc import Iterable, Mapping, Sequence

from headwater.model.facts import SqlFact, digest
from headwater.model.names import GENERIC, TableName, quote
from headwater.readers.openlineage.names import Name
from headwater.readers.openlineage.records import Statement
from headwater.readers.openlineage.statements import is_query

_METASTORE = {"databricks", "hive", "spark"}

_WORD = re.compile(r"[\w$]+")
_DOTTED = re.compile(r"""[\w$]+(?:["`\]]?\.["`\[]?[\w$]+)*""")


class RunSql:
    def __init__(self, statements: Sequence[Statement]) -> None:
        self.text = "\n;\n".join(statement.sql.strip().rstrip(";") for statement in statements)
        self._dialect = next((statement.dialect for statement in statements if statement.dialect), None)
        self._names = [
            {tuple(_WORD.findall(name)) for name in _DOTTED.findall(part)}
            for part in self.text.lower().split(";")
        ]
        self._tails = [{name[-1] for name in names} for names in self._names]

    def mentions(self, *names: Name) -> bool:
        """Tell whether one statement names all of these."""
        return any(all(_tail(name) in tails for name in names) for tails in self._tails)

    def script(
        self,
        job: str,
        inputs: Sequence[Name],
        outputs: Mapping[Name, Name],
        aliases: Mapping[str, Iterable[str]],
        location: str | None,
    ) -> SqlFact | None:
        """`outputs` gives each its present name. Return None where the SQL can't be tied to them."""
        datasets = [*inputs, *outputs]
        bare = is_query(self.text)
        if bare and outputs and (len(outputs) > 1 or (inputs and not any(map(self.mentions, inputs)))):
            return None
        # In a copy from one server to another, a name in the SQL could be either table.
        tables = {name.key: (name.platform, name.relation) for name in datasets if name.relation}
        if len(set(tables.values())) < len(tables):
            return None
        stand_ins: dict[str, str] = {}
        for topic in (name for name in (inputs if bare else datasets) if name.kind == "topic"):
            tails = {each.lower().rpartition(".")[2] for each in (topic.shown, *aliases.get(topic.key, ()))}
            if not (
                called := [tail for tail in sorted(tails) if any((tail,) in each for each in self._names)]
            ):
                return None
            stand_ins |= dict.fromkeys(called, topic.key)
        platform = next((name.platform for name in datasets if name.platform), GENERIC)
        # A script's tables lie on its dialect's platform, and these share their tables.
        dialect = platform if {platform, self._dialect} <= _METASTORE else self._dialect or platform
        asset = next((name.key for name in outputs.values()), None) if bare else None
        text = self.text
        for old, new in outputs.items():
            if not bare and old != new and old.relation and new.relation:
                text += f"\n;\nalter table {_quoted(old, dialect)} rename to {_quoted(new, dialect)}"
        return SqlFact(
            key=f"{job}#{digest((text, asset, stand_ins)).hex()[:12]}",
            sql=text,
            dialect=dialect,
            asset=asset,
            namespace=self._namespace(inputs if bare else datasets),
            stand_ins=stand_ins,
            stored=asset is not None,
            evidence="observed",
            job=job,
            location=location,
            passing=bare and not outputs,
        )

    def _namespace(self, datasets: Sequence[Name]) -> TableName:
        """Return the qualifiers that the SQL leaves out, if they are the same for all its tables."""
        written = set().union(*self._names)
        for length in (1, 2):
            omitted = {
                name.relation[:-1]
                for name in datasets
                if len(name.relation) > length and tuple(map(str.lower, name.relation[-length:])) in written
            }
            if len(omitted) == 1 or (length == 2 and len({each[0] for each in omitted}) == 1):
                return min(omitted)
            if omitted:
                break
        return ()


def sources_by_sql(sql: RunSql, output: Name, inputs: Mapping[str, Name]) -> list[str]:
    """Of several outputs, each is fed by the inputs in its own statement. Binding finds the rest."""
    return [key for key, name in inputs.items() if sql.mentions(output, name) or not sql.mentions(name)]


def _quoted(name: Name, dialect: str) -> str:
    return ".".join(
        part if re.fullmatch(r"[a-z_][a-z0-9_]*", part) else quote(part, dialect) for part in name.relation
    )


def _tail(name: Name) -> str:
    words = _WORD.findall((name.relation[-1] if name.relation else name.shown).lower())
    return words[-1] if words else ""
