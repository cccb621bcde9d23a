from django.urls import include, path

from defreview.console.api_loading import reference

IN_PROJECT = "p/<slug:slug>/"

urlpatterns = [
    path("api/v1/docs", reference, name="api_docs"),
    path("", include("defreview.console.urls")),
    path("", include("defreview.accounts.urls")),
    path("", include("defreview.jobs.urls")),
    path("", include("annotation.exchange.urls")),
    path(IN_PROJECT, include("annotation.corpora.urls")),
    path(IN_PROJECT, include("annotation.labels.urls")),
    path(IN_PROJECT, include("annotation.gold.urls")),
    path(IN_PROJECT, include("extraction.learning.urls")),
    path(IN_PROJECT, include("extraction.learning.namespaces.urls")),
    path(IN_PROJECT, include("extraction.reports.urls")),
    path(IN_PROJECT, include("extraction.reports.diagnosis.urls")),
    path(IN_PROJECT, include("extraction.reports.glossary.urls")),
    path(IN_PROJECT, include("extraction.reports.insights.urls")),
]
