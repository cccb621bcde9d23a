from django.urls import path

from annotation.exchange import export_urls, views

app_name = "exchange"
urlpatterns = [
    path("corpora/", views.public_corpora, name="corpora"),
    path("p/<slug:slug>/import/", views.import_text, name="import"),
    path("p/<slug:slug>/import/<int:pk>/", views.batch_page, name="batch"),
    path("p/<slug:slug>/import/<int:pk>/report.txt", views.report_text, name="report_text"),
    path("p/<slug:slug>/import/<int:pk>/undo/", views.undo, name="undo"),
    *export_urls.urlpatterns,
]
