"""Inserting many rows. `bulk_create` spends most of its time making instances and compiling each value."""

import json
import secrets
from collections.abc import Iterator, Sequence
from itertools import chain, count
from operator import attrgetter
from typing import Any

from django.db import connections, models
from django.db.backends.base.base import BaseDatabaseWrapper

# SQLite takes 32,766.
VALUES_PER_QUERY = 30_000
_AS_THEY_ARE = {
    *(models.BooleanField, models.CharField, models.FloatField, models.ForeignKey, models.OneToOneField),
    *(models.PositiveIntegerField, models.PositiveSmallIntegerField, models.TextField),
}
# Spelt as Django spells it, since SQLite compares JSON as text.
_as_json = json.JSONEncoder(check_circular=False).encode


def neighbours(*, bits: int) -> Iterator[int]:
    """Ids that start at random and then count, so that a batch changes few pages of their index."""
    return (number % 2**bits for number in count(secrets.randbits(bits)))


def rows_insert(rows: Sequence[models.Model]) -> None:
    """Like `bulk_create`, for rows of one model whose foreign keys are set. They get their ids."""
    if not rows:
        return
    columns = {field.attname: _values(field, rows) for field in _fields(rows[0])}
    for row, pk in zip(rows, columns_insert(rows[0], **columns), strict=True):
        row.pk, row._state.adding, row._state.db = pk, False, "default"


def columns_insert(example: models.Model, /, **columns: Sequence[Any]) -> list[int]:
    """Insert rows that are like the example but for these columns, and return their ids.

    A default is made once, so name every column that must differ from row to row.
    """
    connection, meta, fields = connections["default"], example._meta, _fields(example)
    length = len(next(iter(columns.values())))
    prepared = [
        _prepared(field, columns[field.attname], connection)
        if field.attname in columns
        else _prepared(field, _values(field, [example]), connection) * length
        for field in fields
    ]
    rows = list(zip(*prepared, strict=True))
    quote = connection.ops.quote_name
    names = ", ".join(quote(str(field.column)) for field in fields)
    slots = f"({', '.join(['%s'] * len(fields))})"
    size = VALUES_PER_QUERY // len(fields)
    ids: list[int] = []
    with connection.cursor() as cursor:
        for start in range(0, length, size):
            some = rows[start : start + size]
            cursor.execute(
                f"INSERT INTO {quote(meta.db_table)} ({names}) VALUES {', '.join([slots] * len(some))} "
                f"RETURNING {quote(str(meta.pk.column))}",
                list(chain.from_iterable(some)),
            )
            ids += chain.from_iterable(cursor.fetchall())
    return ids


def _fields(row: models.Model) -> "list[models.Field[Any, Any]]":
    return [field for field in row._meta.concrete_fields if field is not row._meta.auto_field]


def _values(field: "models.Field[Any, Any]", rows: Sequence[models.Model]) -> list[Any]:
    if type(field).pre_save is models.Field.pre_save:
        return list(map(attrgetter(field.attname), rows))
    return [field.pre_save(row, True) for row in rows]


def _prepared(
    field: "models.Field[Any, Any]", values: Sequence[Any], connection: BaseDatabaseWrapper
) -> list[Any]:
    if type(field) in _AS_THEY_ARE:
        return list(values)
    if type(field) is models.JSONField:
        return [None if value is None else _as_json(value) for value in values]
    return [None if value is None else field.get_db_prep_save(value, connection) for value in values]
