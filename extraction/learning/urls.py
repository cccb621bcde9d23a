from django.urls import path

from extraction.learning import ranking_views, views

app_name = "learning"
urlpatterns = [
    path("models/", views.models, name="models"),
    path("models/start/", views.start_warm, name="start_warm"),
    path("models/parser/", views.parser, name="parser"),
    path("models/<slug:task>/train/", views.train, name="train"),
    path("models/<slug:task>/<int:number>/activate/", views.activate, name="activate"),
    path("queue/", ranking_views.queue, name="queue"),
]
