"""Respell statements that bear on lineage so that sqlglot parses them, and drop the others.

A repair takes a statement and returns those that stand for it: none, one or several.
"""

from collections.abc import Callable

from headwater.sql.script.context import Context
from headwater.sql.script.repairs import alter, changes, create, files, merge, output, pipelines
from headwater.sql.script.span import Span, word_set
from headwater.sql.script.words import CHANGES

Repair = Callable[[Span, Context], list[Span]]


def _with_ctes(span: Span, context: Context) -> list[Span]:
    verb = span.find(CHANGES | {"SELECT"}) if not CHANGES.isdisjoint(span.words) else len(span)
    if span.word(verb) not in CHANGES or span.word(verb + 1) == "(":
        return changes.query(span, context)
    ctes = span[:verb]
    return [
        change[:2] + ctes + change[2:] if change.word(0) == "COPY" else ctes + change
        for change in _REPAIRS[span.words[verb]](span[verb:], context)
    ]


_REPAIRS: dict[str, Repair] = {
    "(": changes.query,
    "ALTER": alter.alter,
    "APPLY": pipelines.apply_changes,
    "AUTO": pipelines.apply_changes,
    "BULK": files.bulk_insert,
    "CACHE": create.cache_table,
    "COPY": files.copy,
    "CREATE": create.create,
    "DELETE": changes.delete,
    "DROP": alter.drop,
    "EXCHANGE": alter.exchange,
    "EXEC": alter.sp_rename,
    "EXECUTE": alter.sp_rename,
    "EXPORT": files.export,
    "FROM": changes.query,
    "INSERT": changes.insert,
    "LOAD": files.load,
    "MERGE": merge.merge,
    "PIVOT": changes.query,
    "RENAME": alter.rename,
    "REPLACE": changes.replace,
    "SELECT": changes.query,
    "TABLE": changes.table,
    "TRUNCATE": alter.truncate,
    "UNDROP": alter.undrop,
    "UNLOAD": files.unload,
    "UNPIVOT": changes.query,
    "UPDATE": changes.update,
    "USING": changes.with_external_function,
    "VALUES": changes.query,
    "WITH": _with_ctes,
}

_WITHOUT_LINEAGE = word_set(
    "AWAIT GENERATE HELP "
    "ABORT ADD ADD+ARCHIVE ADD+ARCHIVES ADD+FILE ADD+FILES ADD+JAR ADD+JARS ANALYSE ANALYZE ASSERT ATTACH "
    "AUDIT BACKUP BEGIN BEGIN+TRANSACTION BREAK CANCEL CHECK CHECKPOINT CHECKSUM CLEAR CLOSE CLUSTER "
    "COMMENT COMMIT CONTINUE CONVERT DBCC DEALLOCATE DEALLOCATE+PREPARE DENY DESC DESCRIBE DESCRIBE+INPUT "
    "DESCRIBE+OUTPUT DETACH DISABLE DISCARD ENABLE EXIT EXPLAIN FLASHBACK FLUSH FORCE FSCK GOTO GRANT "
    "IMPORT INSTALL ITERATE KILL LEAVE LIST LISTEN LOCK LOCK+TABLES LS MOVE MSCK MSCK+REPAIR NOAUDIT NOTIFY "
    "NULL OPTIMIZE PERFORM PIPE PRAGMA PRINT PURGE PUT RAISE RAISERROR REASSIGN RECONFIGURE REFRESH REINDEX "
    "RELEASE REMOVE REORG REPAIR RESET+SESSION RESIGNAL RESTORE REVERT REVOKE RM ROLLBACK SAVE SAVEPOINT "
    "SECURITY SHOW SIGNAL START SUMMARIZE SYSTEM THROW UNCACHE UNLISTEN UNLOCK UNLOCK+TABLES "
    "UPDATE+STATISTICS VACUUM WAITFOR"
)
_OBJECTS_WITHOUT_LINEAGE = word_set(
    "INDEX CLUSTERED+INDEX NONCLUSTERED+INDEX SEQUENCE ROLE USER LOGIN STATISTICS WAREHOUSE EXTENSION SESSION"
)


def is_statement(span: Span) -> bool:
    """Tell whether the statement is of a kind that `repaired` takes."""
    word = span.word(0)
    if word in ("EXEC", "EXECUTE"):
        return span.word(span.name_end(1) - 1).upper() == "SP_RENAME"
    return word in _REPAIRS


def bears_on_lineage(span: Span) -> bool:
    """Tell whether a statement may matter, from its first words alone."""
    if span.word(0) in ("CREATE", "ALTER", "DROP"):
        return span.word(span.after(1, "OR REPLACE", "UNIQUE")) not in _OBJECTS_WITHOUT_LINEAGE
    return span.word(0) not in _WITHOUT_LINEAGE


def repaired(span: Span, context: Context) -> list[Span]:
    """Return the statements that the parser should get in place of this one."""
    if span.at(0, "CREATE FLOW"):
        span = span[span.find(("AS",)) + 1 :]
        span = span[:1] + span[2:] if span.word(1) == "ONCE" else span
    repair = _REPAIRS.get(span.word(0))
    statements = repair(span, context) if repair else []
    if context.flavour == "tsql" and "OUTPUT" in span.words:
        return [part for statement in statements for part in output.separated(statement, context)]
    return statements
