from django.db.models import TextField
from django.db.models.functions import Cast

from annotation.corpora.inserting import columns_insert
from annotation.corpora.models import Document


def test_inserted_columns_are_stored_as_django_stores_them(project):
    metadata = {"title": "Größe", "years": [1, 2]}
    saved = Document.objects.create(project=project, title="Saved", metadata=metadata)
    ids = columns_insert(Document(project=project), title=["One", "Two"], metadata=[metadata, {}])
    rows = Document.objects.annotate(stored=Cast("metadata", TextField())).in_bulk()
    assert [rows[pk].title for pk in ids] == ["One", "Two"]
    assert rows[ids[0]].stored == rows[saved.pk].stored != rows[ids[1]].stored
    assert rows[ids[1]].state == saved.state and rows[ids[1]].created_at >= saved.created_at
