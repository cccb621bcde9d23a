from django.urls import path

from extraction.learning.namespaces import views

app_name = "namespaces"
urlpatterns = [
    path("namespaces/", views.namespaces, name="namespaces"),
    path("namespaces/<int:pk>/", views.namespace, name="namespace"),
    path("namespaces/discover/", views.discover, name="discover"),
    path("namespaces/import/", views.import_published, name="import"),
    path("namespaces/remove/", views.remove, name="remove"),
]
