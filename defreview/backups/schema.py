"""The tables as they are after some set of migrations, which need not be this release's last."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from typing import Any

from django.conf import settings
from django.db import connection, models
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from defreview.errors import Refusal

Migration = tuple[str, str]
SCHEMA_LOCK = "migrate"


@dataclass(frozen=True)
class Table:
    model: type[models.Model]

    @property
    def name(self) -> str:
        return self.model._meta.db_table

    @property
    def quoted(self) -> str:
        return connection.ops.quote_name(self.name)

    @property
    def fields(self) -> "dict[str, models.Field[Any, Any]]":
        """By column, without those that the database computes."""
        fields = self.model._meta.local_concrete_fields
        return {str(field.column): field for field in fields if not field.generated}

    @property
    def counted_column(self) -> str | None:
        """The one that the database numbers by itself."""
        field = self.model._meta.auto_field
        return field.column if field else None


def migrations_known() -> set[Migration]:
    return set(MigrationLoader(None).graph.nodes)


def migrations_applied() -> set[Migration]:
    """Those of the database. Refuses one that this release would misread."""
    applied = set(MigrationRecorder(connection).applied_migrations())
    if unknown := applied - migrations_known():
        raise Refusal(
            f"The database belongs to a newer release of DefReview (it has {migration_named(unknown)}). "
            "Install that release. To go back instead, restore a backup from before the upgrade, such as "
            f"one in {settings.HOME / 'backups'}, into an empty database or data folder."
        )
    return applied


def migration_named(migrations: Collection[Migration]) -> str:
    return f"the migration {'.'.join(min(migrations))}"


def tables_after(migrations: Collection[Migration]) -> list[Table]:
    return list(_tables_after(frozenset(migrations))) if migrations else []


@cache
def _tables_after(migrations: frozenset[Migration]) -> list[Table]:
    apps = MigrationLoader(None).project_state(sorted(migrations)).apps
    stored = [model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]
    return sorted((Table(model) for model in stored if model._meta.managed), key=lambda table: table.name)


def holds_data(tables: Collection[Table]) -> bool:
    """All that people make belongs to a user or a project."""
    roots = [table for table in tables if table.name in ("accounts_user", "accounts_project")]
    return any(table.model._base_manager.exists() for table in roots)


def files_named(tables: Collection[Table]) -> set[str]:
    return {
        name
        for table in tables
        for field in table.fields.values()
        if isinstance(field, models.FileField)
        for name in table.model._base_manager.values_list(field.name, flat=True)
        if name
    }
