"""A table as lines of JSON, one array a row, in a form that both databases take back.

The values are the database's own, so no field's code runs, and JSON stays text on the way.
"""

import base64
import json
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain
from typing import Any
from uuid import UUID

from django.db import connection

from defreview.backups.schema import Table

ROWS_PER_BATCH = 200
BYTES_PER_BATCH = 2**20


def _portable(value: object) -> str:
    match value:
        case datetime():
            # Both connections are in UTC.
            return str(value.replace(tzinfo=None))
        case UUID():
            return value.hex
        case bytes() | memoryview():
            return base64.b64encode(value).decode()
    return str(value)


def _quoted(columns: Iterable[str]) -> str:
    return ", ".join(map(connection.ops.quote_name, columns))


def lines_read(table: Table) -> Iterator[bytes]:
    encode = json.JSONEncoder(default=_portable, ensure_ascii=False, separators=(",", ":")).encode
    order = _quoted(str(field.column) for field in table.model._meta.pk_fields)
    with connection.chunked_cursor() as cursor:
        cursor.execute(f"SELECT {_quoted(table.fields)} FROM {table.quoted} ORDER BY {order}")
        while rows := cursor.fetchmany(ROWS_PER_BATCH):
            for row in rows:
                yield f"{encode(row)}\n".encode()


def _batches(lines: Iterable[bytes]) -> Iterator[list[list[Any]]]:
    batch, size = [], 0
    for line in lines:
        batch.append(json.loads(line))
        size += len(line)
        if len(batch) == ROWS_PER_BATCH or size > BYTES_PER_BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def lines_insert(table: Table, columns: Sequence[str], lines: Iterable[bytes]) -> Iterator[int]:
    """Yields the size of each batch that is stored."""
    kinds = [table.fields[column].get_internal_type() for column in columns]
    binary = [index for index, kind in enumerate(kinds) if kind == "BinaryField"]
    slots = f"({', '.join(['%s'] * len(columns))})"
    with connection.cursor() as cursor:
        for batch in _batches(lines):
            for index in binary:
                for row in batch:
                    row[index] = None if row[index] is None else base64.b64decode(row[index])
            cursor.execute(
                f"INSERT INTO {table.quoted} ({_quoted(columns)}) VALUES {', '.join([slots] * len(batch))}",
                list(chain.from_iterable(batch)),
            )
            yield len(batch)


def last_id(table: Table) -> int:
    """The last that was handed out, though its row may be gone: logs are read from a position on."""
    if not table.counted_column:
        return 0
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            sequence = "pg_get_serial_sequence(%s, %s)"
            cursor.execute(f"SELECT pg_sequence_last_value({sequence})", [table.quoted, table.counted_column])
        else:
            cursor.execute("SELECT MAX(seq) FROM sqlite_sequence WHERE name = %s", [table.name])
        handed_out = cursor.fetchone()[0]
        cursor.execute(f"SELECT MAX({_quoted([table.counted_column])}) FROM {table.quoted}")
        return max(handed_out or 0, cursor.fetchone()[0] or 0)


def last_id_raise(table: Table, number: int) -> None:
    if not table.counted_column or not (number := max(number, last_id(table))):
        return
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            sequence = "pg_get_serial_sequence(%s, %s)"
            cursor.execute(f"SELECT setval({sequence}, %s)", [table.quoted, table.counted_column, number])
        else:
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table.name])
            cursor.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [table.name, number])
