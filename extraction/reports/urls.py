from django.urls import path

from extraction.reports import compare_views, curve_views, paper_views, second_look, views

app_name = "reports"
urlpatterns = [
    path("evaluation/", views.evaluation, name="evaluation"),
    path("evaluation/start/", views.start, name="start"),
    path("evaluation/upload/", views.upload, name="upload"),
    path("evaluation/papers/", paper_views.papers, name="papers"),
    path("evaluation/papers/start/", paper_views.start, name="papers_start"),
    path("evaluation/curves/", curve_views.curves, name="curves"),
    path("evaluation/curves/start/", curve_views.start, name="curves_start"),
    path("evaluation/compare/", compare_views.compare, name="compare"),
    path("evaluation/<int:pk>/", views.run, name="run"),
    path("evaluation/<int:pk>/rescore/", views.rescore, name="rescore"),
    path("evaluation/synonym/<int:pk>/", views.synonym, name="synonym"),
    path("second-look/", second_look.second_look, name="second_look"),
    path("second-look/start/", second_look.start, name="second_look_start"),
    path("second-look/review/", second_look.review, name="second_look_review"),
]
