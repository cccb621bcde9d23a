from django.urls import path

from defreview.console import health, views

app_name = "console"
urlpatterns = [
    path("", views.projects, name="projects"),
    path("health/", health.health, name="health"),
    path("p/<slug:slug>/", views.project, name="project"),
    path("p/<slug:slug>/settings/", views.project_settings, name="settings"),
    path("p/<slug:slug>/archive/", views.archive, name="archive"),
    path("p/<slug:slug>/delete/", views.delete, name="delete"),
]
