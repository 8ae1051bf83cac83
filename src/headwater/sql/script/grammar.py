"""What differs between the dialects' script languages."""

from typing import Literal, NamedTuple

from headwater.model.names import GENERIC
from headwater.sql.script.span import word_set


class Grammar(NamedTuple):
    needs_semicolons: bool = True
    declare_section: Literal["never", "in_bodies", "always"] = "never"
    """Where one DECLARE covers all the declarations up to BEGIN."""
    quoted_bodies: bool = False
    """A routine's body may be a string."""
    expression_bodies: bool = False
    """A function's body may be a bare expression."""
    into_variables: Literal["never", "in_blocks", "always"] = "in_blocks"
    """Where `SELECT ... INTO x` fills a variable and not a table."""
    set_assigns: bool = False
    """`SET x = ...` is a variable even if nothing declared it, and not an option."""
    use_names: Literal["database", "schema"] = "schema"
    """What a bare `USE x` selects."""
    default_schema: str | None = None
    """The schema that selecting a database also selects."""
    create_selects: bool = False
    """Creating a database or a schema also selects it."""
    concatenation: str = "||"
    batch_end: str = ""
    """A word that ends a batch when it stands alone on a line."""
    chain: str = ";"
    """Joins statements, each of which can read the result of the one before it."""
    name_functions: tuple[str, ...] = ()
    """Functions that turn a string into a name."""
    idle_qualifiers: tuple[str, ...] = ()
    """Words before a table's name that are no schema."""
    positional_merges: tuple[str, ...] = ()
    """Actions of MERGE that take the columns in order here, and by name elsewhere."""
    trigger_tables: tuple[str, ...] = ()
    """Names under which a trigger reads the changed rows of its table."""


_POSTGRES = Grammar(declare_section="in_bodies", quoted_bodies=True)
_SPARK = Grammar(name_functions=("IDENTIFIER",), idle_qualifiers=("LIVE",))

GRAMMARS: dict[str, Grammar] = {
    GENERIC: Grammar(declare_section="in_bodies", quoted_bodies=True, batch_end="GO"),
    "athena": Grammar(),
    "bigquery": Grammar(expression_bodies=True, set_assigns=True),
    "clickhouse": Grammar(expression_bodies=True),
    "databricks": _SPARK,
    "duckdb": Grammar(
        expression_bodies=True,
        name_functions=("QUERY_TABLE",),
        positional_merges=("INSERT *", "UPDATE SET *"),
    ),
    "hive": Grammar(),
    "mysql": Grammar(into_variables="always"),
    "oracle": Grammar(declare_section="always", into_variables="always", batch_end="/"),
    "postgres": _POSTGRES,
    "redshift": _POSTGRES,
    "snowflake": Grammar(
        declare_section="always",
        quoted_bodies=True,
        expression_bodies=True,
        into_variables="always",
        set_assigns=True,
        use_names="database",
        default_schema="public",
        create_selects=True,
        chain="->>",
        name_functions=("IDENTIFIER", "TABLE"),
    ),
    "spark": _SPARK,
    "sqlite": Grammar(),
    "trino": Grammar(),
    "tsql": Grammar(
        needs_semicolons=False,
        into_variables="never",
        use_names="database",
        concatenation="+",
        batch_end="GO",
        trigger_tables=("INSERTED", "DELETED"),
    ),
}

DATA_VERBS = word_set("SELECT WITH INSERT UPDATE DELETE MERGE REPLACE TRUNCATE CREATE ALTER DROP COPY")
STARTERS = DATA_VERBS | word_set(
    "BEGIN DECLARE SET IF CASE WHILE LOOP REPEAT RETURN CALL EXEC EXECUTE SIGNAL RESIGNAL GET LEAVE "
    "ROLLBACK COMMIT CLOSE GRANT USE"
)
"""Words that show where a statement starts, after a header whose end has no mark."""
