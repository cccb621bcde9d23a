from django.urls import path

from annotation.exchange import export_views

urlpatterns = [
    path("p/<slug:slug>/export/", export_views.formats, name="exports"),
    path("p/<slug:slug>/export/<slug:format>/", export_views.export, name="export"),
]
