"""Inserting many rows. `bulk_create` spends most of its time compiling each value by itself."""

import json
from collections.abc import Sequence
from itertools import chain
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


def rows_insert(rows: Sequence[models.Model]) -> None:
    """Like `bulk_create`, for rows of one model whose foreign keys are set. They get their ids."""
    if not rows:
        return
    connection, meta = connections["default"], rows[0]._meta
    fields = [field for field in meta.concrete_fields if field is not meta.auto_field]
    quote = connection.ops.quote_name
    columns = ", ".join(quote(str(field.column)) for field in fields)
    slots = f"({', '.join(['%s'] * len(fields))})"
    size = VALUES_PER_QUERY // len(fields)
    with connection.cursor() as cursor:
        for start in range(0, len(rows), size):
            some = rows[start : start + size]
            values = zip(*(_values(field, some, connection) for field in fields), strict=True)
            cursor.execute(
                f"INSERT INTO {quote(meta.db_table)} ({columns}) VALUES {', '.join([slots] * len(some))} "
                f"RETURNING {quote(str(meta.pk.column))}",
                list(chain.from_iterable(values)),
            )
            for row, (pk,) in zip(some, cursor.fetchall(), strict=True):
                row.pk, row._state.adding, row._state.db = pk, False, connection.alias


def _values(
    field: "models.Field[Any, Any]", rows: Sequence[models.Model], connection: BaseDatabaseWrapper
) -> list[Any]:
    values = map(attrgetter(field.attname), rows)
    if type(field) in _AS_THEY_ARE:
        return list(values)
    if type(field) is models.JSONField:
        return [None if value is None else json.dumps(value) for value in values]
    return [field.get_db_prep_save(field.pre_save(row, True), connection) for row in rows]
