from django.urls import path

from annotation.labels.views import document

urlpatterns = [
    path("documents/<int:pk>/", document.document, name="document"),
    path("flags/<int:pk>/resolve/", document.resolve_flag, name="resolve_flag"),
    path("sentences/<int:pk>/", document.sentence, name="sentence"),
]
