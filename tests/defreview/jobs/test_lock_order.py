"""Archiving locks a project and then its jobs. A job that locked them the other way round would deadlock."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.exchange import services
from defreview.jobs.kinds import JobKind
from defreview.jobs.progress import JobProgress
from defreview.jobs.services import job_claim, job_enqueue
from extraction.learning.namespaces.models import Origin, Survey
from extraction.learning.namespaces.services import survey_store
from extraction.reports.insights.services import insights_count


def store_a_long_document(project, progress):
    reading = services.file_read(b"A ring is a set.", "a.txt", progress=progress)
    services.reading_store(project=project, reading=reading, source=None, progress=progress)


def store_namespaces(project, progress):
    survey = Survey(project=project, origin=Origin.DISCOVERED, counts={})
    survey_store(survey=survey, found=[], progress=progress)


def count_insights(project, progress):
    insights_count(project=project, progress=progress)


@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite has one lock for everything")
@pytest.mark.parametrize("work", [store_a_long_document, store_namespaces, count_insights])
def test_a_job_locks_its_project_before_itself(transactional_db, project, settings, monkeypatch, work):
    settings.PARSER = "none"
    monkeypatch.setattr(services, "ROWS_PER_TRANSACTION", 0)
    job = job_claim(job_enqueue(JobKind("trial", "A trial"), project=project).pk)
    with CaptureQueriesContext(connection) as captured:
        work(project, JobProgress(job))
    transactions = "\n".join(query["sql"] for query in captured).split("BEGIN")
    places = [(sql.find("FROM accounts_project"), sql.find('SET "attempt"')) for sql in transactions]
    assert {first < second for first, second in places if min(first, second) >= 0} == {True}
