from django.urls import path

from annotation.corpora import views

app_name = "corpora"
urlpatterns = [
    path("documents/", views.documents, name="documents"),
    path("documents/<int:pk>/settings/", views.document_settings, name="document_settings"),
    path("documents/<int:pk>/source/", views.document_source, name="document_source"),
]
