from django.urls import path

from defreview.jobs import views

app_name = "jobs"
urlpatterns = [
    path("p/<slug:slug>/jobs/", views.jobs, name="jobs"),
    path("p/<slug:slug>/jobs/<int:pk>/cancel/", views.cancel, name="cancel"),
    path("p/<slug:slug>/jobs/<int:pk>/retry/", views.retry, name="retry"),
]
