from typing import Any

from django.apps import AppConfig

from annotation.corpora.signals import document_changed


class LabelsConfig(AppConfig):
    name = "annotation.labels"

    def ready(self) -> None:
        from annotation.labels.models import QueueItem
        from annotation.labels.services.queue import queue_refresh

        def follow_document(document: Any, **_: Any) -> None:
            queue_refresh(QueueItem.objects.filter(document=document))

        document_changed.connect(follow_document, weak=False, dispatch_uid="labels.queue")
