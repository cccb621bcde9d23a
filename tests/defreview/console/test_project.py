from pathlib import Path

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from annotation.corpora.models import Sentence
from annotation.labels.models import Annotation
from defreview.accounts.models import Project
from defreview.console.services import demo_ensure
from defreview.jobs.models import Worker
from defreview.jobs.progress import Progress
from tests.support.documents import add_lines, add_text
from tests.support.jobs import run_queued_jobs

NO_WORKER = "No worker is running"


def test_an_upload_waits_for_a_worker_and_the_page_says_so(client, project, lead):
    """Case 20."""
    client.force_login(lead)
    page = client.post("/p/algebra/import/", {"text": "A ring is a set.\nA field is a ring."}, follow=True)
    assert NO_WORKER in page.text
    assert not Sentence.objects.exists()
    for lane in ("quick", "slow"):
        Worker.objects.create(name=lane, lane=lane, seen_at=timezone.now())
    run_queued_jobs()
    page = client.get("/p/algebra/", headers={"HX-Request": "true"})
    assert NO_WORKER not in page.text
    assert "Added 1 document, 2 sentences." in page.text
    assert "<html" not in page.text


def test_each_role_is_told_what_to_do_next(client, project, lead, annotator, expert):
    def actions(user):
        client.force_login(user)
        return [step.action for step in client.get("/p/algebra/").context["steps"]]

    assert (actions(lead), actions(annotator)) == (["Import or paste text"], [""])
    add_text(project, "The energy is $E = m c^2$.")
    assert (actions(annotator), actions(expert)) == (["Start labelling"], ["Review formulae"])


def test_pages_ask_the_same_number_of_queries_however_many_documents(client, project, lead):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            for address in ("/", "/p/algebra/", "/p/algebra/documents/", "/p/algebra/models/"):
                assert client.get(address).status_code == 200
        return len(captured)

    client.force_login(lead)
    add_text(project, "A ring is a set $R$.")
    few = queries()
    add_lines(project, *({"document": f"D{n}", "text": f"Let $x$ be {n}.", "spans": []} for n in range(12)))
    assert queries() == few


def test_only_leads_make_projects(client, lead, annotator):
    client.force_login(annotator)
    assert client.post("/", {"name": "Mine"}).status_code == 403
    assert client.post("/corpora/", {"corpus": "w00"}).status_code == 403
    client.force_login(lead)
    assert client.post("/", {"name": "Group theory"}).url == "/p/group-theory/import/"


def test_renaming_keeps_the_address(client, project, lead):
    client.force_login(lead)
    client.post("/p/algebra/settings/", {"name": "<script>Rings", "retrain_after": 5})
    assert "<h1>&lt;script&gt;Rings</h1>" in client.get("/p/algebra/").text


def test_an_archived_project_is_read_only_until_restored(client, project, lead):
    client.force_login(lead)
    client.post("/p/algebra/archive/")
    assert "is archived" in client.post("/p/algebra/import/", {"text": "A ring."}, follow=True).text
    assert not project.jobs.exists()
    client.post("/p/algebra/archive/", {"restore": ""})
    client.post("/p/algebra/import/", {"text": "A ring."})
    assert project.jobs.exists()


def test_deleting_a_project_needs_its_slug_and_leaves_nothing(client, project, lead, settings):
    client.force_login(lead)
    client.post("/p/algebra/import/", {"text": '{"text": "A ring is a set $R$.", "spans": []}'})
    run_queued_jobs()
    client.post("/p/algebra/delete/", {"slug": "wrong"})
    assert client.get("/p/algebra/").status_code == 200
    client.post("/p/algebra/delete/", {"slug": "algebra"})
    assert client.get("/p/algebra/").status_code == 404
    run_queued_jobs()
    assert not (Project.objects.exists() or Sentence.objects.exists() or Annotation.objects.exists())
    assert [path for path in Path(settings.MEDIA_ROOT).rglob("*") if path.is_file()] == []


def test_the_demo_is_made_once_and_called_model_labelled(db):
    assert demo_ensure(Progress()) == demo_ensure(Progress())
    assert set(Annotation.objects.values_list("contributor__name", flat=True)) == {"Demo (model-labelled)"}


def test_archiving_stops_a_waiting_import_but_not_a_deletion(client, project, lead):
    client.force_login(lead)
    document = add_text(project, "A field.")
    client.post(f"/p/algebra/documents/{document.pk}/settings/", {"action": "delete"})
    client.post("/p/algebra/import/", {"text": "A ring."})
    client.post("/p/algebra/archive/")
    run_queued_jobs()
    assert not Sentence.objects.exists()
