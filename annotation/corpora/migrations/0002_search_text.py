from contextlib import suppress

from django.apps.registry import Apps
from django.db import DatabaseError, migrations, transaction
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

import annotation.corpora.models
from annotation.corpora.folding import fold

BATCH = 2000


def fold_sentences(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    sentences = apps.get_model("corpora", "Sentence").objects.order_by("pk")
    last = 0
    with schema_editor.connection.cursor() as cursor:
        while rows := list(sentences.filter(pk__gt=last).values_list("pk", "text")[:BATCH]):
            cursor.executemany(
                "UPDATE corpora_sentence SET search_text = %s WHERE id = %s",
                [(fold(text), pk) for pk, text in rows],
            )
            last = rows[-1][0]


def add_index(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    if schema_editor.connection.vendor == "sqlite":
        # A search reads this narrow copy from end to end, and never the rows with their tokens.
        schema_editor.execute(
            "CREATE INDEX sentence_search ON corpora_sentence"
            " (project_id, id, document_id, excluded, retired_at, search_text)"
        )
        return
    # Where the extension is missing or forbidden, a search finds the same by reading the table.
    with suppress(DatabaseError), transaction.atomic():
        schema_editor.execute("CREATE EXTENSION IF NOT EXISTS pg_trgm")
        schema_editor.execute(
            "CREATE INDEX sentence_search ON corpora_sentence USING gin (search_text gin_trgm_ops)"
        )


def drop_index(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    schema_editor.execute("DROP INDEX IF EXISTS sentence_search")


class Migration(migrations.Migration):
    dependencies = [("corpora", "0001_initial")]

    operations = [
        migrations.RemoveField(model_name="sentence", name="folded"),
        migrations.AddField(
            model_name="sentence",
            name="search_text",
            field=annotation.corpora.models.SearchTextField(default=""),
        ),
        migrations.RunPython(fold_sentences, migrations.RunPython.noop),
        migrations.RunPython(add_index, drop_index),
    ]
