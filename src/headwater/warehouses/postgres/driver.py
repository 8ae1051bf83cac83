"""Queries PostgreSQL through psycopg, each query in a read-only transaction of its own."""

from collections.abc import Generator

from headwater.model.extras import import_extra
from headwater.model.logs import OWN_MARK, OWN_TOOL
from headwater.model.names import quote
from headwater.warehouses.address import CONNECT_TIMEOUT, Address
from headwater.warehouses.connection import BATCH, Row

REFUSALS = ("42501", "42P01", "42703", "42883", "3F000", "55000")
"""The SQLSTATEs of a missing grant, table, column, function or schema, and of a library not loaded."""


class Driver:
    def __init__(self, address: Address) -> None:
        psycopg = import_extra("psycopg", "postgres")
        given = {
            "host": address.host or None,
            "port": address.port,
            "dbname": address.database,
            "user": address.user,
            "password": address.password,
        }
        patience = {"connect_timeout": CONNECT_TIMEOUT, "keepalives_idle": 30, "tcp_user_timeout": 60_000}
        keywords = patience | address.options | {key: value for key, value in given.items() if value}
        keywords |= {"application_name": OWN_TOOL, "client_encoding": "utf8"}
        self._connection = psycopg.connect(**keywords, prepare_threshold=None)
        self._connection.read_only = True
        self._batch = BATCH if psycopg.capabilities.has_stream_chunked() else 1
        # Set for each transaction, since a pooler keeps no session's settings. With no schema on the path,
        # the server writes every name of a view's definition in full.
        path = quote(address.schema, "postgres") if address.schema else "pg_catalog"
        settings = (f"statement_timeout = {address.timeout * 1000}", f"search_path = {path}")
        self._prelude = "; ".join(f"set {OWN_MARK} local {setting}" for setting in settings)

    def rows(self, sql: str) -> Generator[Row, None, None]:
        try:
            with self._connection.cursor() as cursor:
                cursor.execute(self._prelude)
                names: list[str] = []
                stream = cursor.stream(sql, size=self._batch)
                try:
                    for row in stream:
                        names = names or [column.name.lower() for column in cursor.description]
                        yield dict(zip(names, row, strict=True))
                finally:
                    stream.close()
        finally:
            if not self._connection.closed:
                self._connection.rollback()

    def refuses(self, error: Exception) -> bool:
        return getattr(error, "sqlstate", None) in REFUSALS

    def close(self) -> None:
        self._connection.close()
