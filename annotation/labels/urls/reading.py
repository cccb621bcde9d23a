from django.urls import path

from annotation.labels.views import document, guidelines, search, threads

urlpatterns = [
    path("documents/<int:pk>/", document.document, name="document"),
    path("sentences/<int:pk>/", document.sentence, name="sentence"),
    path("search/", search.search, name="search"),
    path("search/review/", search.review, name="search_review"),
    path("threads/", threads.threads, name="threads"),
    path("sentences/<int:pk>/threads/", threads.sentence_threads, name="sentence_threads"),
    path("flags/<int:pk>/reply/", threads.reply, name="reply"),
    path("flags/<int:pk>/resolve/", threads.set_resolved, {"resolved": True}, name="resolve_flag"),
    path("flags/<int:pk>/reopen/", threads.set_resolved, {"resolved": False}, name="reopen_flag"),
    path("guidelines/", guidelines.guidelines, name="guidelines"),
    path("guidelines/edit/", guidelines.edit, name="guidelines_edit"),
    path("guidelines/history/", guidelines.history, name="guidelines_history"),
    path("guidelines/<int:number>/", guidelines.version, name="guidelines_version"),
    path("guidelines/<int:number>/edit/", guidelines.edit, name="guidelines_edit"),
]
