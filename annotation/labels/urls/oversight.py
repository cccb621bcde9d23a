from django.urls import path

from annotation.labels.views import agreement, progress

urlpatterns = [
    path("agreement/", agreement.agreement, name="agreement"),
    path("agreement/disagreements/", agreement.disagreements, name="disagreements"),
    path("agreement/agreement.csv", agreement.table, name="agreement_csv"),
    path("progress/", progress.progress, name="progress"),
    path("progress/<slug:name>.csv", progress.table, name="progress_csv"),
]
