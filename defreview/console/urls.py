from django.urls import path

from defreview.console import views

app_name = "console"
urlpatterns = [
    path("", views.projects, name="projects"),
    path("p/<slug:slug>/", views.project, name="project"),
]
