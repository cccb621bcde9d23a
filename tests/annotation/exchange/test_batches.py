"""The import page: upload, preview, choices and report."""

import io
import json
from datetime import timedelta
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from annotation.corpora.models import Document, Sentence
from annotation.exchange import batches, previews
from annotation.exchange.batches import Given, batch_start, batch_upload
from annotation.exchange.forms import NO_COLUMN
from annotation.exchange.models import Batch
from annotation.exchange.selectors import totals_of
from annotation.exchange.sharing import batch_import
from annotation.labels.models import Annotation
from defreview.jobs.kinds import CHORES
from defreview.jobs.progress import Progress, Stopped
from defreview.jobs.services import jobs_cancel
from defreview.jobs.sharing import sharing
from tests.support.documents import add_text
from tests.support.jobs import run_queued_jobs
from tests.support.packing import zip_of

BRAT = {
    "a.txt": "A ring is a set.",
    "a.ann": "T1\tConcept 2 6\tring\nT2\tNoise 10 11\ta\nT3\tNOISE 12 15\tset\n",
}


def as_uploads(files):
    return [
        SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)
        for name, content in files.items()
    ]


def work():
    run_queued_jobs(only="import-preview")
    run_queued_jobs(only="import", may_fail=True)


@pytest.fixture
def upload(client, lead):
    client.force_login(lead)
    return lambda files, **more: client.post("/p/algebra/import/", {"files": as_uploads(files), **more}).url


@pytest.fixture
def choose(client):
    """Send the preview's form with some changes, let the worker work, and return the page that follows."""

    def send(page, action, **changes):
        shown = client.get(page).context
        values = {field.name: field.value() for field in shown["form"] if field.value()}
        values |= {name.replace("_", "-").replace("-of", "_of"): value for name, value in changes.items()}
        answer = client.post(page, values | {"action": action, "revision": shown["batch"].revision})
        work()
        return client.get(page) if answer.status_code == 302 else answer

    return send


@pytest.fixture
def stored_files(settings):
    return lambda: sorted(path.parent.name for path in Path(settings.MEDIA_ROOT).rglob("*") if path.is_file())


def test_two_uploaded_lines_wait_for_a_worker_and_the_page_says_so(client, upload):
    """Case 20."""
    page = upload({"two.txt": "A ring is a set.\nA field is a ring."})
    assert "No worker is running" in client.get(page).text
    assert "No worker is running" in client.post(page, {"action": "import"}, follow=True).text
    assert "No worker is running" in client.get(page, headers={"HX-Request": "true"}).text
    assert not Sentence.objects.exists()
    work()
    assert client.get(page, headers={"HX-Request": "true"})["HX-Refresh"] == "true"
    assert "Added 1 document, 2 sentences." in client.get(page).text


def test_one_report_names_each_file_and_line_and_bad_files_store_nothing(client, upload, stored_files):
    """Cases 3 and 22."""
    outside = {"text": "Short.", "spans": [{"start": 2, "end": 60, "label": "term"}]}
    files = {
        "windows.txt": "A Gödel number is a code.\r\n\r\nIt has\0 digits.".encode("cp1252"),
        "all.zip": zip_of({"bad.jsonl": f'{{"text": "Fine."}}\n{json.dumps(outside)}', "x.png": ""}),
    }
    page = upload(files, too_large="huge.pdf", text="'''Rings''' are [[set]]s.", title="Ch. 1")
    client.post(page, {"action": "import"})
    work()
    for report in (client.get(page).text, client.get(f"{page}report.txt").getvalue().decode()):
        assert "windows.txt, line 3: removed a NUL" in report
        assert "all.zip/bad.jsonl, line 2: in spans[0], the offsets 2–60 do not fit" in report
        assert "huge.pdf: the file is larger than the limit" in report
        assert "no documents: x.png" in report
    assert list(Sentence.objects.order_by("pk").values_list("document__title", "text")) == [
        ("windows", "A Gödel number is a code."),
        ("windows", "It has digits."),
        ("Ch. 1", "Rings are sets."),
    ]
    assert stored_files() == ["sources", "sources"]
    assert "2 of 4 files could not be read" in client.get("/p/algebra/import/").text


def test_foreign_labels_must_be_mapped_and_may_be_somebodys_answers(client, upload, choose):
    page = upload(BRAT)
    work()
    assert Batch.objects.get().preview["labels"] == [["Noise", 2], ["Concept", 1]]
    assert "or ignore them: Noise." in choose(page, "import", label_1="term").text
    assert '<mark class="term">ring</mark>' in choose(page, "preview", label_1="term").text
    assert not Document.objects.exists()
    choose(page, "import", others="ignore", answers_of="Second reader")
    answer = Annotation.objects.get()
    assert (answer.contributor.name, answer.curations.count()) == ("Second reader", 0)
    assert answer.labels["spans"] == [{"start": 2, "end": 6, "label": "term"}]


def test_format_encoding_and_columns_are_changed_by_file(client, upload, choose):
    russian = "Кольцо есть множество с двумя операциями, сложением и умножением."
    table = "text;other\nThe first is found.;The second is chosen.\n"
    page = upload(
        {"a.txt": russian.encode("cp1251"), "b.csv": table, "c.txt": "A [[ring]]."}
        | {"d.ann": BRAT["a.ann"], "d.txt": BRAT["a.txt"]}
    )
    work()
    brat, text, csv, wiki = Batch.objects.get().preview["files"]
    assert (text["encoding"], csv["chosen_columns"]) == ("Windows-1252", [["text", "text"]])
    assert "cp1251" in text["encodings"]
    assert (brat["format"], wiki["format"], wiki["encodings"]) == ("brat", "wikitext", [])
    choose(page, "import", keep_0="", encoding_1="cp1251", column_2_text="other", format_3="text")
    assert [s.text for s in Sentence.objects.order_by("pk")] == [
        russian,
        "The second is chosen.",
        "A [[ring]].",
    ]
    assert "d.ann: left out" in client.get(page).text


def test_short_labels_need_no_choice_and_a_column_can_be_left_out(upload, choose):
    page = upload({"a.conll": "A O\nring B-T\n", "b.csv": "text,term\nA field is a ring.,field\n"})
    work()
    choose(page, "import", column_1_term=NO_COLUMN)
    assert Sentence.objects.count() == 2
    assert Annotation.objects.get().sentence.text == "A ring"


def test_files_come_in_several_requests_with_their_folders(client, upload):
    page = upload({"file": BRAT["a.ann"]}, paths="corpus/a.ann", more="")
    files = [SimpleUploadedFile("file", text.encode()) for text in (BRAT["a.txt"], "One.", "Two.")]
    more = {"files": files, "paths": ["corpus/a.txt", "b.txt", "b.txt"]}
    assert client.post(page, more, headers={"Accept": "application/json"}).json() == {"page": page}
    work()
    shown = [(file["name"], file["error"]) for file in Batch.objects.get().preview["files"]]
    assert shown == [("corpus/a.ann", ""), ("b.txt", ""), ("b (2).txt", "")]


def test_a_preview_is_bounded_and_keeps_text_as_text(client, upload, monkeypatch):
    monkeypatch.setattr(previews, "FILES_SHOWN", 1)
    rows = "".join(f'{{"document": "<i>{n}", "text": "<script>{n}</script>"}}\n' for n in range(20))
    page = upload({"a.jsonl": rows, "b.jsonl": '{"text": "A ring.", "label": [[2, 6, "<b>"]]}'})
    work()
    shown = client.get(page).text
    assert shown.count("&lt;script&gt;") == previews.SENTENCES_SHOWN
    assert "&lt;b&gt;" in shown
    assert not any(markup in shown for markup in ("<i>0", "<b>", "b.jsonl"))


def test_malformed_stale_and_repeated_requests_change_nothing(client, upload, choose, stored_files):
    assert "Choose a file" in client.post("/p/algebra/import/", {"text": "  "}).text
    upload({"file": "A."}, paths="../up.txt")
    assert (Batch.objects.count(), stored_files()) == (0, [])
    page = upload({"a.txt": "A ring."})
    work()
    assert "valid choice" in choose(page, "import", encoding_0="rot13").text
    assert "on another page" in client.post(page, {"action": "import", "revision": "x"}, follow=True).text
    assert "Choose a file" in client.post(page, follow=True).text
    client.post(page, {"action": "import"})
    for action in ("import", "preview", "discard"):
        assert "already" in client.post(page, {"action": action}, follow=True).text
    work()
    assert Document.objects.count() == 1


def test_another_projects_import_is_out_of_reach(client, upload, outsider):
    page = upload({"a.txt": "A ring."}).replace("algebra", "elsewhere")
    client.force_login(outsider)
    answers = [
        client.get(page),
        client.post(page),
        client.get(f"{page}report.txt"),
        client.post(f"{page}undo/"),
    ]
    assert {answer.status_code for answer in answers} == {404}


def test_discarded_failed_and_abandoned_uploads_are_removed(client, project, upload, stored_files):
    client.post(upload({"discarded.txt": "A."}), {"action": "discard"})
    client.post(upload({"failed.jsonl": "{"}), {"action": "import"})
    work()
    assert "failed.jsonl, line 1" in project.jobs.get(status="failed").message
    assert stored_files() == []
    upload({"abandoned.txt": "B."})
    client.post(upload({"cancelled.txt": "C."}), {"action": "import"})
    jobs_cancel(project.jobs.all())
    client.post(upload({"queued.txt": "D."}), {"action": "import"})
    Batch.objects.update(changed_at=timezone.now() - batches.UPLOADS_KEPT_FOR - timedelta(minutes=1))
    upload({"new.txt": "E."})
    for tidy in CHORES:
        tidy()
    assert sorted(Batch.objects.exclude(uploads=None).values_list("name", flat=True)) == [
        "new.txt",
        "queued.txt",
    ]
    assert stored_files() == ["uploads", "uploads"]


def test_an_interrupted_import_takes_up_where_it_stopped(project):
    class StopsLate(Progress):
        def confirm(self):
            if Document.objects.count() > 25:
                raise Stopped

    rows = "".join(f'{{"document": "{n}", "text": "Line {n}.", "spans": []}}\n' for n in range(30)).encode()
    files = [Given(name, io.BytesIO(data), len(data)) for name, data in (("a.txt", b"A."), ("b.jsonl", rows))]
    batch = batch_upload(project=project, files=files, user=None)
    job = batch_start(batch=batch, user=None)
    with pytest.raises(Stopped), sharing(job, StopsLate()) as share:
        batch_import(batch=batch, share=share)
    assert Document.objects.count() == totals_of([batch])[batch.pk].documents == 21
    work()
    assert str(totals_of([batch])[batch.pk]) == "Added 31 documents, 31 sentences, 30 labelled sentences."


def test_the_pages_take_the_same_queries_however_much_they_list(client, project, upload):
    def queries(files):
        page = upload({f"{files}-{n}.txt": f"Text {n} of {files}." for n in range(files)})
        client.post(page, {"action": "import"})
        work()
        add_text(project, f"More than {files}.")
        with CaptureQueriesContext(connection) as captured:
            assert (client.get("/p/algebra/import/").status_code, client.get(page).status_code) == (200, 200)
        return len(captured)

    assert queries(1) == queries(4)
