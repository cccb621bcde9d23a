import json
import uuid
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotation.exchange.services import file_read
from annotation.formats.jsonl import write_record
from defreview.accounts.models import Project, User
from defreview.jobs.kinds import JobKind
from defreview.jobs.models import Job
from defreview.jobs.progress import Progress
from defreview.jobs.services import job_enqueue
from extraction.learning.extracting import extractor_for
from extraction.learning.parsing import syntax_of
from extraction.ondemand.models import Extraction

EXTRACT = JobKind("extract", "Extract from a text", priority=5)
KEPT_FOR = timedelta(days=1)


def extractions_of(project: Project, user: User) -> QuerySet[Extraction]:
    rows = Extraction.objects.filter(
        job__project=project, user=user, created_at__gt=timezone.now() - KEPT_FOR
    )
    return rows.select_related("job").defer("text")


def extractions_forget_old() -> None:
    old = Extraction.objects.filter(created_at__lte=timezone.now() - KEPT_FOR)
    Job.objects.filter(pk__in=old.values("job")).delete()


@transaction.atomic
def extraction_enqueue(*, project: Project, user: User, text: str, format: str) -> Extraction:
    extractions_forget_old()
    pk = uuid.uuid4()
    job = job_enqueue(EXTRACT, project=project, arguments={"extraction": str(pk)}, started_by=user)
    return Extraction.objects.create(pk=pk, job=job, user=user, text=text, format=format)


def extraction_run(*, extraction: Extraction, progress: Progress) -> None:
    project = extraction.job.project
    reading = file_read(extraction.text.encode(), "The text", format=extraction.format, progress=progress)
    syntax = syntax_of(project, progress, pin=False)
    with extractor_for(project, [], syntax) as extractor:
        records = [extractor.extract(record.document, progress) for record in reading.records]
    result = {
        "term_model": extractor.labeller_title,
        "identifier_model": extractor.linker_title,
        "parser": syntax.key,
        "notes": [str(note) for note in reading.notes],
        "sentences": [json.loads(line) for record in records for line in write_record(record)],
    }
    with transaction.atomic():
        progress.confirm()
        Extraction.objects.filter(pk=extraction.pk).update(text="", result=result)
