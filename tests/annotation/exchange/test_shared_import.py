import errno
import io
import threading
from datetime import timedelta

import pytest
from django.db import OperationalError, connection

from annotation.exchange import batches
from annotation.exchange import sharing as shared_import
from annotation.exchange.batches import Given, batch_start, batch_upload, uploads_sweep
from annotation.exchange.sharing import batch_import
from annotation.formats.archives import Unpacker
from defreview.accounts.services import project_create
from defreview.errors import Refusal
from defreview.jobs import files
from defreview.jobs.models import Chunk
from defreview.jobs.progress import JobProgress
from defreview.jobs.services import job_claim
from defreview.jobs.sharing import Share
from tests.support.jobs import helper_of, let_leases_run_out, run_queued_jobs
from tests.support.packing import paper, zip_of
from tests.support.storages import use_remote_storage

FILES = {
    "main.tex": paper("A ring is a set. \\input{part.txt}").encode(),
    "part.txt": b"A field is a ring.",
    "a.txt": b"Told twice.",
    "many.zip": zip_of(
        {f"{n}.txt": f"Text {n}." for n in range(6)} | {"figure.png": "", "b.txt": "Told twice."}
    ),
    "broken.jsonl": b"{",
    "z.txt": b"The end.",
}


@pytest.fixture(autouse=True)
def storage(settings):
    return use_remote_storage(settings)


def started(project):
    given = [Given(name, io.BytesIO(data), len(data)) for name, data in FILES.items()]
    batch = batch_upload(project=project, files=given, user=None)
    batch_start(batch=batch, user=None)
    return batch


def outcome(batch):
    batch.refresh_from_db()
    return (
        list(batch.project.documents.order_by("pk").values_list("title", "content_hash", "source__name")),
        list(batch.reports.order_by("pk").values_list("name", "error", "documents", "duplicates", "notes")),
        batch.notes,
    )


@pytest.fixture
def by_one_worker(db):
    batch = started(project_create(name="Alone"))
    run_queued_jobs(only="import")
    documents, reports, notes = outcome(batch)
    assert (len(documents), len(reports), len(notes)) == (9, 11, 1)
    return documents, reports, notes


def test_three_workers_store_what_one_does_in_the_same_order(
    transactional_db, project, by_one_worker, monkeypatch
):
    batch, readers, all_read = started(project), set(), threading.Barrier(3, timeout=60)
    job, read = job_claim(batch.job_id), shared_import.reading_of

    def read_side_by_side(*arguments):
        if threading.get_ident() not in readers:
            readers.add(threading.get_ident())
            all_read.wait()
        return read(*arguments)

    def help_out():
        batch_import(batch=batch, share=helper_of(job))
        connection.close()

    monkeypatch.setattr(shared_import, "reading_of", read_side_by_side)
    helpers = [threading.Thread(target=help_out) for _ in range(2)]
    for helper in helpers:
        helper.start()
    assert batch_import(batch=batch, share=Share(job, JobProgress(job)))
    for helper in helpers:
        helper.join()
    assert outcome(batch) == by_one_worker


def test_nothing_is_stored_before_a_dead_workers_files(project, by_one_worker, monkeypatch):
    batch, read = started(project), shared_import.reading_of
    next(helper_of(batch.job).chunks(lambda *_: {"first": 0, "end": 3}))

    def read_while_it_dies(*arguments):
        monkeypatch.setattr(shared_import, "reading_of", read)
        let_leases_run_out(Chunk.objects.filter(work__first=0))
        return read(*arguments)

    monkeypatch.setattr(shared_import, "reading_of", read_while_it_dies)
    run_queued_jobs(only="import")
    assert outcome(batch) == by_one_worker


def test_a_full_disk_is_not_taken_for_a_damaged_archive(project, by_one_worker, monkeypatch):
    def spool(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    batch = started(project)
    with monkeypatch.context() as patch:
        patch.setattr(Unpacker, "_spool", spool)
        run_queued_jobs(only="import", may_fail=True)
    let_leases_run_out(project.jobs.filter(status="running"))
    run_queued_jobs(only="import")
    assert outcome(batch) == by_one_worker


def test_files_that_another_worker_did_not_see_are_not_lost_in_silence(project):
    batch = started(project)
    blind = helper_of(batch.job)
    next(blind.chunks(lambda *_: {"first": 0, "end": 1}))
    blind.finish()
    run_queued_jobs(only="import", may_fail=True)
    assert (
        project.jobs.get(status="failed").message
        == "The workers did not all find main.tex. Retry the import."
    )


def test_a_worker_that_dies_while_it_deletes_the_uploads_has_finished(project, by_one_worker, monkeypatch):
    def delete_and_die(uploads, delete=batches._files_delete):
        delete(uploads)
        raise OperationalError

    batch = started(project)
    monkeypatch.setattr(batches, "_files_delete", delete_and_die)
    run_queued_jobs(only="import", may_fail=True)
    let_leases_run_out(project.jobs.filter(status="running"))
    run_queued_jobs(only="import")
    assert outcome(batch) == by_one_worker


def test_a_worker_without_the_uploads_refuses_no_file(project, storage):
    batch = started(project)
    storage.delete(batch.uploads.earliest("pk").file.name)
    with pytest.raises(Refusal, match="not in this worker's storage"):
        batch_import(batch=batch, share=helper_of(batch.job))
    assert not batch.reports.exists()


def test_housekeeping_deletes_old_files_that_no_row_names(project, storage, monkeypatch):
    batch = started(project)
    stray = storage.save(f"{project.folder}/uploads/half", io.BytesIO(b"A ri"))
    uploads_sweep()
    assert storage.exists(stray)
    monkeypatch.setattr(files, "STRAYS_KEPT_FOR", -timedelta(minutes=1))
    uploads_sweep()
    assert not storage.exists(stray)
    assert all(storage.exists(upload.file.name) for upload in batch.uploads.all())
