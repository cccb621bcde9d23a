from django.urls import path

from annotation.labels.views import document, editing, pages

app_name = "labels"
urlpatterns = [
    path("label/", pages.label, name="label"),
    path("label/next/", editing.next_cards, name="next"),
    path("label/unskip/", editing.unskip, name="unskip"),
    path("answers/", pages.answers, name="answers"),
    path("documents/<int:pk>/", document.document, name="document"),
    path("flags/<int:pk>/resolve/", document.resolve_flag, name="resolve_flag"),
    path("sentences/<int:pk>/", document.sentence, name="sentence"),
    path("sentences/<int:pk>/card/", editing.card, name="card"),
    path("sentences/<int:pk>/save/", editing.save, name="save"),
    path("sentences/<int:pk>/skip/", editing.skip, name="skip"),
    path("sentences/<int:pk>/flag/", editing.flag, name="flag"),
    path("sentences/<int:pk>/exclude/", editing.exclude, name="exclude"),
    path("sentences/<int:pk>/reshape/", editing.reshape, name="reshape"),
]
