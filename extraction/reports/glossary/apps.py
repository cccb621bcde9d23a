from django.apps import AppConfig


class GlossaryConfig(AppConfig):
    name = "extraction.reports.glossary"

    def ready(self) -> None:
        from extraction.reports.glossary.exporting import formats_register

        formats_register()
