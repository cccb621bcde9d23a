from django.urls import path

from extraction.reports.glossary.views import editing, reading, shared

app_name = "glossary"
urlpatterns = [
    path("glossary/", reading.terms, name="terms"),
    path("glossary/<int:pk>/", reading.term, name="term"),
    path("glossary/<int:pk>/decide/", editing.decide, name="decide"),
    path("glossary/<int:pk>/others/", editing.others, name="others"),
    path("glossary/<int:pk>/items/", editing.items, name="items"),
    path("glossary/decisions/", reading.decisions, name="decisions"),
    path("glossary/decisions/<int:pk>/undo/", editing.undo, name="undo"),
    path("glossary/status/<int:pk>/", shared.status, name="status"),
    path("notation/", reading.notations, name="notations"),
    path("notation/<int:pk>/", reading.notation, name="notation"),
]
