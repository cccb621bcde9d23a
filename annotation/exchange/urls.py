from django.urls import path

from annotation.exchange import views

app_name = "exchange"
urlpatterns = [
    path("corpora/", views.public_corpora, name="corpora"),
    path("p/<slug:slug>/import/", views.import_text, name="import"),
    path("p/<slug:slug>/import/<int:pk>/", views.report, name="report"),
    path("p/<slug:slug>/export/<slug:format>/", views.export, name="export"),
]
