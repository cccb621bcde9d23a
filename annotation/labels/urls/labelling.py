from django.urls import path

from annotation.labels.views import curate, editing, pages, review, work

urlpatterns = [
    path("label/", pages.label, name="label"),
    path("label/next/", editing.next_cards, name="next"),
    path("label/unskip/", editing.unskip, name="unskip"),
    path("label/cards/", review.cards, name="cards"),
    path("curate/", curate.curate, name="curate"),
    path("curate/<int:pk>/", curate.curate_sentence, name="curate_sentence"),
    path("work/", work.work, name="work"),
    path("work/assign/", work.assign, name="assign"),
    path("answers/", pages.answers, name="answers"),
    path("sentences/<int:pk>/card/", editing.card, name="card"),
    path("sentences/<int:pk>/save/", editing.save, name="save"),
    path("sentences/<int:pk>/skip/", editing.skip, name="skip"),
    path("sentences/<int:pk>/flag/", editing.flag, name="flag"),
    path("sentences/<int:pk>/exclude/", editing.exclude, name="exclude"),
    path("sentences/<int:pk>/reshape/", editing.reshape, name="reshape"),
]
