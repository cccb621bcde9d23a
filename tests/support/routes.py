"""Every route of the site, with who may open it. The API has a table of its own."""

import re

from django.urls import URLResolver, get_resolver

from defreview.accounts.models import Role
from tests.support.areas import AREAS

A, E, L = Role.values
IN_PROJECT = "p/<slug:slug>/"
PUBLIC = {"sign-in/", "join/<str:token>/", "reset/<str:token>/", "api/v1/docs", "health/"}
# By the roles that let a user in, whichever project they hold them in.
SITE = {"": {A, E, L}, "password/": {A, E, L}, "sign-out/": {A, E, L}, "corpora/": {L}}
SITE |= {"tokens/": {A, E, L}, "tokens/<int:pk>/revoke/": {A, E, L}}
_BY_ROLES = {
    (A, E, L): """
        . documents/ documents/N/ sentences/N/ sentences/N/card/ gold/notation/N/ search/
        threads/ sentences/N/threads/ flags/N/reply/ flags/N/resolve/ flags/N/reopen/
        guidelines/ guidelines/history/ guidelines/N/""",
    (A,): "label/ label/next/ label/unskip/",
    (A, L): """
        answers/ label/cards/ search/review/
        sentences/N/save/ sentences/N/skip/ sentences/N/flag/ sentences/N/exclude/ sentences/N/reshape/""",
    (E,): """
        gold/formulae/N/edit/ gold/items/ gold/links/ gold/history/revert/ gold/health/settle/
        evaluation/synonym/N/""",
    (E, L): """
        gold/ gold/formulae/N/ gold/formulae/N/sheet/ gold/history/ gold/export.WORD
        gold/versions/ gold/versions/new/ gold/versions/compare/
        gold/health/ gold/health/refresh/ gold/health/refreshed/
        evaluation/ evaluation/start/ evaluation/upload/ evaluation/N/ evaluation/N/rescore/
        second-look/ second-look/start/""",
    (L,): """
        settings/ archive/ delete/ people/ people/N/ people/N/reset/ people/invitations/N/withdraw/
        jobs/ jobs/N/cancel/ jobs/N/retry/
        import/ import/N/ import/N/report.txt import/N/undo/ export/ export/WORD/
        documents/N/settings/ documents/N/source/
        curate/ curate/N/ work/ work/assign/ queue/ second-look/review/
        guidelines/edit/ guidelines/N/edit/ progress/ progress/WORD.csv
        agreement/ agreement/disagreements/ agreement/agreement.csv
        models/ models/start/ models/parser/ models/WORD/train/ models/WORD/N/activate/""",
}
PROJECT = {
    route.strip("."): set(roles)
    for table in (_BY_ROLES, *(area.ROUTES for area in AREAS))
    for roles, routes in table.items()
    for route in routes.split()
}


def routes_served(patterns=None, prefix=""):
    """As the tables write them: those of a project apart, with N for a number and WORD for a name."""
    for pattern in patterns or get_resolver().url_patterns:
        route = prefix + str(pattern.pattern)
        if isinstance(pattern, URLResolver):
            if pattern.namespace != "api":
                yield from routes_served(pattern.url_patterns, route)
        elif route.startswith(IN_PROJECT):
            short = re.sub(r"<int:\w+>", "N", route.removeprefix(IN_PROJECT))
            yield True, re.sub(r"<\w+:\w+>", "WORD", short)
        else:
            yield False, route


def address(project, route, number=1):
    return f"/p/{project.slug}/" + route.replace("WORD", "terms").replace("N", str(number))
