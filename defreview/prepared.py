"""Queries that are compiled once, for the few requests that come with every key press.

Building a queryset and its SQL takes Django ten to fifty times as long as the database takes to answer.
"""

import inspect
import json
from collections.abc import Callable, Collection, Iterator, Sequence, Sized
from datetime import datetime
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar, cast
from uuid import UUID

from django.core.exceptions import EmptyResultSet
from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models.query import (
    FlatValuesListIterable,
    ModelIterable,
    get_related_populators,
)

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")

SHAPES_KEPT = 64
_FIELDS: dict[Any, "type[models.Field[Any, Any]]"] = {
    int: models.BigIntegerField,
    str: models.TextField,
    datetime: models.DateTimeField,
    UUID: models.UUIDField,
    UUID | None: models.UUIDField,
}


class _Slot(models.Expression):
    """Stands for an argument, in the queryset and then among the parameters of its SQL."""

    def __init__(self, place: int, kind: Any) -> None:
        super().__init__(_FIELDS[kind]())
        self.place = place

    def as_sql(self, compiler: Any, connection: BaseDatabaseWrapper) -> tuple[str, tuple[Any, ...]]:
        return "%s", (self,)

    def filled(self, values: Sequence[Any], connection: BaseDatabaseWrapper) -> Any:
        return self.output_field.get_db_prep_value(values[self.place], connection)


class _IdsSlot(_Slot):
    """However many they are, they make one parameter."""

    def as_sql(self, compiler: Any, connection: BaseDatabaseWrapper) -> tuple[str, tuple[Any, ...]]:
        rows = "value FROM json_each(%s)" if connection.vendor == "sqlite" else "unnest(%s::bigint[])"
        return f"(SELECT {rows})", (self,)

    def filled(self, values: Sequence[Any], connection: BaseDatabaseWrapper) -> Any:
        ids = list(values[self.place])
        return json.dumps(ids) if connection.vendor == "sqlite" else ids


class _Statement:
    """Makes of each row what the queryset would have, with the inner parts of Django 5.2 that do so."""

    def __init__(self, queryset: Any) -> None:
        self.compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        self.sql, parameters = self.compiler.as_sql()
        self.slots = [each for each in parameters if isinstance(each, _Slot)]
        # Written out, or SQLite would plan the query anew for each run, to see if a partial index fits them.
        quote = self.compiler.connection.schema_editor().quote_value
        self.sql = self.sql.replace("%%", "%%%%") % tuple(
            "%s" if isinstance(each, _Slot) else quote(each).replace("%", "%%") for each in parameters
        )
        columns = [column for column, _, _ in self.compiler.select]
        self.converters = self.compiler.get_converters(columns)
        self.kind, self.model = queryset._iterable_class, queryset.model
        if self.kind is ModelIterable:
            places = self.compiler.klass_info["select_fields"]
            self.own = slice(places[0], places[-1] + 1)
            self.names = [column.target.attname for column in columns[self.own]]
            self.related = get_related_populators(  # type: ignore[call-arg]
                self.compiler.klass_info, self.compiler.select, DEFAULT_DB_ALIAS
            )

    def run(self, values: Sequence[Any]) -> list[Any]:
        connection = connections[DEFAULT_DB_ALIAS]
        with connection.cursor() as cursor:
            cursor.execute(self.sql, [slot.filled(values, connection) for slot in self.slots])
            rows = self.compiler.apply_converters(cursor.fetchall(), self.converters)
        if self.kind is ModelIterable:
            return list(self._instances(rows))
        return [row[0] for row in rows] if self.kind is FlatValuesListIterable else list(map(tuple, rows))

    def _instances(self, rows: Iterator[list[Any]]) -> Iterator[models.Model]:
        for row in rows:
            instance = self.model.from_db(DEFAULT_DB_ALIAS, self.names, row[self.own])
            for relation in self.related:
                relation.populate(row, instance)
            for name, place in self.compiler.annotation_col_map.items():
                setattr(instance, name, row[place])
            yield instance


def prepared(build: Callable[Arguments, models.QuerySet[Any, Row]]) -> Callable[Arguments, list[Row]]:
    """Turn a function that builds a queryset, of instances or of `values_list`, into one that runs it.

    `build` runs once, on stand-ins for its positional arguments, so it may only hand those to the queryset,
    and must take the time as one. Keyword arguments reach it as they are: each value is compiled apart.
    """
    kinds = [
        parameter.annotation
        for parameter in inspect.signature(build).parameters.values()
        if parameter.kind != parameter.KEYWORD_ONLY
    ]
    slots = [
        _IdsSlot(place, int) if kind == Collection[int] else _Slot(place, kind)
        for place, kind in enumerate(kinds)
    ]

    @lru_cache(SHAPES_KEPT)
    def statement(**shape: Any) -> Callable[[Sequence[Any]], list[Row]]:
        try:
            return _Statement(build(*slots, **shape)).run  # type: ignore[arg-type]
        except EmptyResultSet:
            return lambda _: []

    @wraps(build)
    def run(*values: Arguments.args, **shape: Arguments.kwargs) -> list[Row]:
        return statement(**cast(dict[str, Any], shape))(values)

    return run


def placeholders(values: Sized) -> str:
    return ", ".join(["%s"] * len(values))


def execute(sql: str, parameters: Sequence[Any]) -> None:
    """For a write, in SQL that both databases take."""
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(sql, parameters)
