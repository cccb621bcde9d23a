from django.urls import path

from extraction.reports.insights import views

app_name = "insights"
urlpatterns = [
    path("insights/", views.insights, name="insights"),
    path("insights/count/", views.count, name="count"),
]
