"""Queries a DuckDB file, which it can neither write nor leave."""

import threading
from collections.abc import Generator
from datetime import UTC
from pathlib import Path

from headwater.model.errors import HeadwaterError
from headwater.model.names import quote
from headwater.warehouses.address import Address
from headwater.warehouses.connection import Row, fetched

OFFLINE: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}
"""Keeps a query from downloading an extension."""

_ZONED = "TIMESTAMP WITH TIME ZONE"


def is_database(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return file.read(12)[8:] == b"DUCK"
    except OSError:
        return False


class Driver:
    def __init__(self, address: Address) -> None:
        import duckdb

        path = Path(address.host)
        if not path.exists():
            raise HeadwaterError(f"{path}: no such file. Check the path.")
        if not is_database(path):
            raise HeadwaterError(f"{path}: not a DuckDB database that can be read. Check the path.")
        try:
            config = OFFLINE | {"enable_external_access": False}
            self._connection = duckdb.connect(str(path), read_only=True, config=config)
        except (duckdb.IOException, duckdb.ConnectionException) as error:
            if not any(words in str(error) for words in ("lock", "different configuration", "already open")):
                raise
            raise HeadwaterError(
                f"{path}: another program has it open, and DuckDB then allows no reader. "
                "Try again when that program is done."
            ) from None
        self._timeout = address.timeout

    def rows(self, sql: str) -> Generator[Row, None, None]:
        timer = threading.Timer(self._timeout, self._connection.interrupt)
        timer.daemon = True
        timer.start()
        try:
            result = self._connection.sql(sql)
            columns = list(zip(result.columns, map(str, result.types), strict=True))
            # DuckDB needs pytz to hand over a time with its zone.
            zoned = [name.lower() for name, type in columns if type == _ZONED]
            if zoned:
                names = [quote(name, "duckdb") for name in zoned]
                plain = ", ".join(f"make_timestamp(epoch_us({name})) as {name}" for name in names)
                sql = f"select * replace ({plain}) from ({sql}\n)"
            for row in fetched(self._connection.execute(sql)):
                yield row | {name: row[name].replace(tzinfo=UTC) for name in zoned if row[name]}
        finally:
            timer.cancel()

    def refuses(self, error: Exception) -> bool:
        return type(error).__name__ in ("CatalogException", "BinderException", "PermissionException")

    def close(self) -> None:
        self._connection.close()
