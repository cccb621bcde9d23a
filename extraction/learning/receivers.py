from typing import Any

from django.db.models.signals import post_save
from django.dispatch import receiver

from annotation.corpora.models import Document
from annotation.corpora.signals import document_changed
from annotation.gold.signals import gold_changed
from annotation.labels.models import Annotation
from annotation.labels.signals import curation_changed
from defreview.accounts.models import Project
from defreview.jobs.services import job_enqueue
from extraction.learning.kinds import PRELABEL
from extraction.learning.models import Task
from extraction.learning.ranking import ranking_enqueue_if_low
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


@receiver(post_save, sender=Annotation)
def refill_queue(instance: Annotation, **_: Any) -> None:
    # The first of two answers curates nothing, so `curation_changed` would miss whoever works ahead.
    if instance.queue_reason:
        ranking_enqueue_if_low(answer=instance)


@receiver(gold_changed)
def retrain_identifiers(project: Project, **_: Any) -> None:
    training_enqueue_if_due(project=project, task=Task.IDENTIFIERS)
