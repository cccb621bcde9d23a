from django.urls import path

from extraction.reports.diagnosis.views import errors, spot_checks, threshold, why

app_name = "diagnosis"
urlpatterns = [
    path("threshold/", threshold.threshold, name="threshold"),
    path("threshold/start/", threshold.start, name="threshold_start"),
    path("threshold/set/", threshold.choose, name="threshold_set"),
    path("evaluation/<int:pk>/errors/", errors.errors, name="errors"),
    path("evaluation/<int:pk>/errors/review/", errors.review, name="errors_review"),
    # The editor finds it by adding "why/" to a sentence's address.
    path("sentences/<int:pk>/why/", why.why, name="why"),
    path("sentences/<int:pk>/why/start/", why.start, name="why_start"),
    path("spot-checks/", spot_checks.spot_checks, name="spot_checks"),
    path("spot-checks/start/", spot_checks.start, name="spot_check_start"),
    path("spot-checks/<int:pk>/", spot_checks.spot_check, name="spot_check"),
    path("spot-checks/<int:pk>/judge/", spot_checks.judge, name="spot_check_judge"),
]
