from typing import Any

from django.dispatch import receiver

from annotation.corpora.models import Document
from annotation.corpora.signals import document_changed
from annotation.gold.signals import gold_changed
from annotation.labels.signals import curation_changed
from defreview.accounts.models import Project
from defreview.jobs.services import job_enqueue
from extraction.learning.kinds import PRELABEL
from extraction.learning.models import Task
from extraction.learning.services import training_enqueue_if_due


@receiver(document_changed)
def learn_from_document(document: Document, **_: Any) -> None:
    if document.state == Document.State.READY:
        job_enqueue(PRELABEL, project=document.project)
        # It may have come with labels.
        for task in Task:
            training_enqueue_if_due(project=document.project, task=task)


@receiver(curation_changed)
def retrain_terms(project: Project, **_: Any) -> None:
    training_enqueue_if_due(project=project, task=Task.TERMS)


@receiver(gold_changed)
def retrain_identifiers(project: Project, **_: Any) -> None:
    training_enqueue_if_due(project=project, task=Task.IDENTIFIERS)
