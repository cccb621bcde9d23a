"""The tabs of a project's pages. A tab shows only to those whom its view lets in."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from django.http import HttpRequest
from django.urls import resolve, reverse

from defreview.accounts.access import Access

# Section, then page, then routes: the page's own, and the beginnings of those that belong to it.
SECTIONS: Mapping[str, Mapping[str, tuple[str, ...]]] = {
    "Project": {"Project": ("console:project", "console:", "jobs:")},
    "Label": {"Label": ("labels:label",)},
    "My answers": {"My answers": ("labels:answers",)},
    "Curate": {"Waiting": ("labels:curate",), "Second look": ("reports:second_look",)},
    "Gold": {"Gold": ("gold:formulae", "gold:")},
    "Documents": {
        "Documents": ("corpora:documents", "corpora:", "labels:document", "exchange:"),
        "Search": ("labels:search",),
    },
    "Glossary": {
        "Terms": ("glossary:terms", "glossary:term", "glossary:decisions"),
        "Notation": ("glossary:notations", "glossary:notation"),
        "Insights": ("insights:insights", "insights:"),
        "Namespaces": ("namespaces:namespaces", "namespaces:"),
    },
    "Team": {
        "Progress": ("labels:progress",),
        "Agreement": ("labels:agreement", "labels:disagreements"),
        "Threads": ("labels:threads", "labels:sentence_threads"),
        "Guidelines": ("labels:guidelines",),
        "Work": ("labels:work",),
        "Queue": ("learning:queue",),
        "People": ("accounts:people", "accounts:"),
    },
    "Models": {"Models": ("learning:models",)},
    "Evaluation": {
        "Runs": ("reports:evaluation", "reports:run", "diagnosis:errors"),
        "Papers": ("reports:papers",),
        "Compare": ("reports:compare",),
        "Learning curves": ("reports:curves",),
        "Threshold": ("diagnosis:threshold",),
        "Spot checks": ("diagnosis:spot_checks", "diagnosis:spot_check"),
    },
}


@dataclass(frozen=True)
class Tab:
    name: str
    address: str
    is_current: bool


@cache
def _roles_of(route: str) -> frozenset[str]:
    return frozenset(vars(resolve(reverse(route, args=["any"])).func)["roles"])


def _pages(access: Access, section: str, here: str) -> list[Tab]:
    return [
        Tab(name, reverse(routes[0], args=[access.project.slug]), here.startswith(routes))
        for name, routes in SECTIONS[section].items()
        if access.roles & _roles_of(routes[0])
    ]


def _tabs(access: Access, here: str) -> dict[str, list[Tab]]:
    found: dict[str, list[Tab]] = {"sections": [], "pages": []}
    for section in SECTIONS:
        if pages := _pages(access, section, here):
            is_current = any(page.is_current for page in pages)
            found["sections"].append(
                Tab(section if pages[1:] else pages[0].name, pages[0].address, is_current)
            )
            if is_current and len(pages) > 1:
                found["pages"] = pages
    return found


def navigation_context(request: HttpRequest) -> dict[str, Any]:
    access = getattr(request, "access", None)
    if access is None or request.resolver_match is None:
        return {}
    return {"tabs": _tabs(access, request.resolver_match.view_name)}
