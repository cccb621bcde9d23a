from django.urls import path

from annotation.gold.views import formulae, health, lookups, screen, versions

app_name = "gold"
urlpatterns = [
    path("gold/", formulae.formulae, name="formulae"),
    path("gold/formulae/<int:pk>/", screen.formula, name="formula"),
    path("gold/formulae/<int:pk>/sheet/", screen.sheet, name="sheet"),
    path("gold/formulae/<int:pk>/edit/", screen.edit, name="edit"),
    path("gold/items/", lookups.items, name="items"),
    path("gold/links/", lookups.links, name="links"),
    path("gold/notation/<int:pk>/", lookups.notation, name="notation"),
    path("gold/history/", formulae.history, name="history"),
    path("gold/history/revert/", formulae.revert, name="revert"),
    path("gold/versions/", versions.versions, name="versions"),
    path("gold/versions/new/", versions.name_version, name="name_version"),
    path("gold/versions/compare/", versions.compare, name="compare"),
    path("gold/export.<slug:suffix>", versions.export, name="export"),
    path("gold/health/", health.health, name="health"),
    path("gold/health/settle/", health.settle, name="settle"),
    path("gold/health/refresh/", health.refresh, name="refresh"),
    path("gold/health/refreshed/", health.refreshed, name="refreshed"),
]
