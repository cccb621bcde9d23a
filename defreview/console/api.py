"""The root of the API. What it offers must keep working in every later release."""

from typing import Any

from ninja import NinjaAPI
from ninja.openapi.schema import OpenAPISchema

from defreview.api_shapes import Error
from defreview.console.api_errors import StorableParser, errors_handle

ROUTERS = (
    "defreview.console.api_projects",
    "annotation.exchange.api",
    "annotation.corpora.api",
    "annotation.labels.api_sentences",
    "annotation.labels.api",
    "annotation.gold.api",
    "extraction.learning.api",
    "extraction.ondemand.api",
    "extraction.reports.api",
    "extraction.reports.glossary.api",
    "defreview.jobs.api",
)


class Api(NinjaAPI):
    def get_openapi_schema(self, **options: Any) -> OpenAPISchema:
        schema = super().get_openapi_schema(**options)
        schema["components"]["schemas"][Error.__name__] = Error.model_json_schema()
        return schema


api = Api(title="DefReview API", version="1", urls_namespace="api", docs_url=None, parser=StorableParser())
errors_handle(api)
for module in ROUTERS:
    api.add_router("", f"{module}.router")
