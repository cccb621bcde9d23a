"""Time the Search page on a project of many copies of a labelled file.

    python benchmarks/search.py FILE FOLDER [--sentences 1000000]

FOLDER becomes a data folder, which a second run uses again. With DATABASE_URL, name an empty database.
Every sentence gets a suggestion, and a tenth of them curated labels.
"""

import argparse
import os
import time

import django

SEARCHES = (
    "q=the",
    "q=zyzzyva",
    "q=hidden+markov+model",
    "q=%22language+model%22",
    "q=%CE%BB",
    "q=model&within=term",
    "q=corpus&label=pair&max_confidence=0.6",
    "label=definition",
    "min_confidence=0.5",
    "min_confidence=0.9999",
    "state=open",
    "state=waiting",
    "state=curated&q=zyzzyva",
    "state=excluded",
    "flag=open",
    "person={person}",
    "document={document}&q=model",
)
REPEATS = 3


def copy_rows(model, where, **changed):
    """Within the database. `changed` holds SQL by column, or None to leave the column to the database."""
    from django.db import connection

    columns = {field.column: f'"{field.column}"' for field in model._meta.concrete_fields} | changed
    columns = {f'"{name}"': sql for name, sql in columns.items() if sql}
    table = model._meta.db_table
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {table} ({', '.join(columns)}) "
            f"SELECT {', '.join(columns.values())} FROM {table} WHERE {where}"
        )


def fill(wanted):
    from django.db import connection, transaction

    from annotation.corpora.models import Document, Sentence
    from annotation.labels.models import Annotation, Curation, QueueItem, Suggestion

    size, documents = Sentence.objects.latest("pk").pk, Document.objects.latest("pk").pk
    answers = Annotation.objects.latest("pk").pk
    Suggestion.objects.bulk_create(
        Suggestion(sentence_id=pk, labels=labels, confidence=pk * 0.618034 % 1, model="copy")
        for pk, labels in Annotation.objects.values_list("sentence", "labels")
    )
    new_id = "gen_random_uuid()" if connection.vendor == "postgresql" else "lower(hex(randomblob(16)))"
    if connection.vendor == "sqlite":
        connection.cursor().execute("PRAGMA synchronous=OFF")
    for copy in range(1, -(-wanted // size)):
        moved, original = {"sentence_id": f"sentence_id + {copy * size}"}, f"sentence_id <= {size}"
        home, is_curated = f"document_id + {copy * documents}", copy % 10 == 0
        with transaction.atomic():
            name = f"substr(content_hash, 9) || '{copy}'"
            copy_rows(Document, f"id <= {documents}", id=f"id + {copy * documents}", content_hash=name)
            ids = {"id": f"id + {copy * size}", "public_id": f"'{copy}-' || public_id"}
            copy_rows(Sentence, f"id <= {size}", document_id=home, **ids)
            copy_rows(QueueItem, original, document_id=home, is_open=str(not is_curated), **moved)
            copy_rows(Suggestion, original, **moved)
            if is_curated:
                shift = copy * answers
                copy_rows(Annotation, f"id <= {answers}", id=f"id + {shift}", client_id=new_id, **moved)
                copy_rows(Curation, original, id=None, annotation_id=f"annotation_id + {shift}", **moved)
    if connection.vendor == "postgresql":
        # As autovacuum would have by now.
        connection.cursor().execute("VACUUM ANALYZE")


def measure(project):
    from django.db import connection
    from django.test import Client

    from annotation.labels.models import Annotation
    from defreview.accounts.models import User

    client = Client(headers={"Host": "localhost"})
    client.force_login(User.objects.get_or_create(username="benchmark", is_superuser=True)[0])
    ids = {
        "person": Annotation.objects.earliest("pk").contributor_id,
        "document": project.documents.last().pk,
    }
    print(f"{project.sentences.count():,} sentences on {connection.vendor}; the best of {REPEATS} requests")
    print(f"{'search':<42}{'seconds':>9}{'own CPU':>9}")
    for search in SEARCHES:
        times = []
        for _ in range(REPEATS):
            wall, cpu = time.perf_counter(), time.process_time()
            response = client.get(f"/p/{project.slug}/search/?{search.format(**ids)}")
            times.append((time.perf_counter() - wall, time.process_time() - cpu))
            assert response.status_code == 200
        print(f"{search:<42}{min(times)[0]:>9.2f}{min(times)[1]:>9.2f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("folder")
    parser.add_argument("--sentences", type=int, default=1_000_000)
    options = parser.parse_args()
    os.environ.update(DEFREVIEW_HOME=options.folder, DJANGO_SETTINGS_MODULE="defreview.settings")
    django.setup()
    from django.core.management import call_command

    from defreview.accounts.models import Project
    from defreview.jobs.commands import migrate_as_needed

    migrate_as_needed()
    if not Project.objects.exists():
        call_command("import", "search-benchmark", options.file)
        fill(options.sentences)
    measure(Project.objects.get(slug="search-benchmark"))


if __name__ == "__main__":
    main()
