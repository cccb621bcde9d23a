"""Growing a project by copying its rows within the database, far faster than an import would."""

from django.apps import apps
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.models import Max


def project_multiply(times: int) -> None:
    """Make the site's one project that many times as large: text, suggestions, answers and curation."""
    documents, sentences = (apps.get_model("corpora", name) for name in ("Document", "Sentence"))
    items, tallies, suggestions, answers, curations = (
        apps.get_model("labels", name)
        for name in ("QueueItem", "Tally", "Suggestion", "Annotation", "Curation")
    )

    def shifted(column: str, model: type) -> dict[str, str]:
        return {column: f"{column} + copy * {model.objects.aggregate(last=Max('pk', default=0))['last']}"}

    document, sentence = shifted("document_id", documents), shifted("sentence_id", sentences)
    new_id = "gen_random_uuid()" if connection.vendor == "postgresql" else "lower(hex(randomblob(16)))"
    changes = {
        documents: shifted("id", documents) | {"content_hash": "substr(content_hash, 9) || copy"},
        sentences: shifted("id", sentences) | document | {"public_id": "copy || '-' || public_id"},
        items: sentence | document | {"priority": "0"},
        tallies: document,
        suggestions: sentence,
        answers: shifted("id", answers) | sentence | {"client_id": new_id},
        curations: shifted("id", curations) | sentence | shifted("annotation_id", answers),
    }
    with transaction.atomic(), connection.cursor() as cursor:
        for model, changed in changes.items():
            columns = {field.column: f'"{field.column}"' for field in model._meta.concrete_fields}
            cursor.execute(
                "WITH RECURSIVE copies (copy) AS "
                f"(SELECT 1 UNION ALL SELECT copy + 1 FROM copies WHERE copy + 1 < {times}) "
                f"INSERT INTO {model._meta.db_table} ({', '.join(columns.values())}) "
                f"SELECT {', '.join((columns | changed).values())} "
                f"FROM copies CROSS JOIN {model._meta.db_table}"
            )
        for statement in connection.ops.sequence_reset_sql(no_style(), list(changes)):
            cursor.execute(statement)
