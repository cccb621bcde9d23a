from pathlib import Path

import pytest

from annotation.corpora.models import Document, Sentence
from annotation.labels.selectors import label_counts
from tests.support.documents import add_lines, add_text
from tests.support.jobs import run_queued_jobs


@pytest.fixture
def change(client, lead):
    client.force_login(lead)
    return lambda document, **form: client.post(
        f"/p/algebra/documents/{document.pk}/settings/", form, follow=True
    )


def test_a_renamed_document_is_found_in_any_letter_case(client, project, change):
    document = add_text(project, "A ring is a set.")
    add_text(project, "A field is a ring.", "Fields")
    assert "1 to 500 characters" in change(document, title="  ").text
    change(document, title="Évariste's <rings>")
    page = client.get("/p/algebra/documents/?q=évar")
    assert [row[0] for row in page.context["rows"]] == [document]
    assert "&lt;rings&gt;" in page.text


def test_an_archived_document_leaves_the_queue_and_training_until_restored(project, change):
    [document] = add_lines(project, {"text": "We thank the referees.", "spans": []}, {"text": "A ring."})
    change(document, action="archive")
    assert (label_counts(project).open, label_counts(project).curated) == (0, 0)
    change(document, action="restore")
    assert (label_counts(project).open, label_counts(project).curated) == (1, 1)


def test_deleting_removes_the_rows_and_the_source_file(client, project, change, settings):
    client.post("/p/algebra/import/", {"text": "A ring is a set $R$."})
    run_queued_jobs()
    document = Document.objects.get()
    assert client.get(f"/p/algebra/documents/{document.pk}/source/").getvalue() == b"A ring is a set $R$."
    assert change(document, action="delete").context["rows"] == []
    run_queued_jobs()
    assert not Sentence.objects.exists()
    assert [path for path in Path(settings.MEDIA_ROOT).rglob("*") if path.is_file()] == []


def test_a_deleted_text_can_be_imported_again_at_once(client, project, change):
    client.post("/p/algebra/import/", {"text": "A ring is a set."})
    run_queued_jobs()
    change(Document.objects.get(), action="delete")
    client.post("/p/algebra/import/", {"text": "A ring is a set."})
    run_queued_jobs()
    assert Document.objects.get().source.file.read() == b"A ring is a set."


def test_another_projects_document_is_out_of_reach(client, project, outsider):
    document = add_text(project, "A ring is a set.")
    client.force_login(outsider)
    assert (
        client.post(f"/p/elsewhere/documents/{document.pk}/settings/", {"action": "delete"}).status_code
        == 404
    )
