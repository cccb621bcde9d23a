from django.urls import path

from extraction.reports import second_look, views

app_name = "reports"
urlpatterns = [
    path("evaluation/", views.evaluation, name="evaluation"),
    path("evaluation/start/", views.start, name="start"),
    path("evaluation/upload/", views.upload, name="upload"),
    path("evaluation/<int:pk>/", views.run, name="run"),
    path("evaluation/<int:pk>/rescore/", views.rescore, name="rescore"),
    path("evaluation/synonym/<int:pk>/", views.synonym, name="synonym"),
    path("second-look/", second_look.second_look, name="second_look"),
    path("second-look/start/", second_look.start, name="second_look_start"),
    path("second-look/review/", second_look.review, name="second_look_review"),
]
