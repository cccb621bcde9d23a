from importlib import import_module

from django.apps import AppConfig


class LearningConfig(AppConfig):
    name = "extraction.learning"

    def ready(self) -> None:
        import_module("extraction.learning.receivers")
