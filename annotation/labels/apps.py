from typing import Any

from django.apps import AppConfig

from annotation.corpora.signals import document_changed


class LabelsConfig(AppConfig):
    name = "annotation.labels"

    def ready(self) -> None:
        from annotation.labels.services.states import document_refresh

        def follow_document(document: Any, **_: Any) -> None:
            document_refresh(document)

        document_changed.connect(follow_document, weak=False, dispatch_uid="labels.queue")
