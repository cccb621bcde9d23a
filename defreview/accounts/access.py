"""Who may open a project's views."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any, cast

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme

from defreview.accounts.models import Contributor, Project, Role, User
from defreview.accounts.selectors import project_and_roles, projects_of
from defreview.accounts.services import contributor_of, project_require_active
from defreview.errors import REFUSALS

View = Callable[..., HttpResponseBase]


@dataclass(frozen=True)
class Access:
    """A user's standing in one project."""

    project: Project
    user: User
    roles: frozenset[str]

    @cached_property
    def contributor(self) -> Contributor:
        return contributor_of(self.user)

    @property
    def is_annotator(self) -> bool:
        return Role.ANNOTATOR in self.roles

    @property
    def is_expert(self) -> bool:
        return Role.EXPERT in self.roles

    @property
    def is_lead(self) -> bool:
        return Role.LEAD in self.roles


def signed_in(request: HttpRequest) -> User:
    """The middleware lets no anonymous request through to a view that calls this."""
    return cast(User, request.user)


def project_view(*roles: Role, when_archived: bool = False) -> Callable[[View], View]:
    """Let in members with any of `roles` (every member, if none is given), and pass the view their Access.

    Outsiders get 404, other members 403. An archived project takes no writes unless `when_archived`.
    A Refusal that the view raises is shown to the user.
    """

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, slug: str, **arguments: Any) -> HttpResponseBase:
            user = signed_in(request)
            if not (standing := project_and_roles(user, slug)):
                raise Http404
            project, held = standing
            access = Access(project, user, held)
            if roles and access.roles.isdisjoint(roles):
                raise PermissionDenied(f"This needs the role {' or '.join(roles)} in “{project.name}”.")
            vars(request)["access"] = access
            try:
                if request.method not in ("GET", "HEAD") and not when_archived:
                    project_require_active(project)
                return view(request, access, **arguments)
            except REFUSALS as refusal:
                return refused(request, refusal, reverse("console:project", args=[slug]))

        vars(guarded)["roles"] = roles or tuple(Role)
        return guarded

    return decorate


def refused(request: HttpRequest, refusal: Exception, otherwise: str) -> HttpResponse:
    if request.headers.get("Accept") == "application/json":
        return JsonResponse({"error": str(refusal)}, status=400)
    if "HX-Request" in request.headers:
        return HttpResponse(str(refusal), status=400, content_type="text/plain; charset=utf-8")
    messages.error(request, str(refusal))
    return back(request, otherwise)


def back(request: HttpRequest, otherwise: str) -> HttpResponse:
    """Return to the page that a form was sent from."""
    page = request.headers.get("Referer", "")
    is_ours = url_has_allowed_host_and_scheme(page, {request.get_host()})
    return redirect(page if is_ours and request.method == "POST" else otherwise)


def access_context(request: HttpRequest) -> dict[str, Any]:
    access = getattr(request, "access", None)
    if access is None:
        return {}
    return {"access": access, "project": access.project, "my_projects": projects_of(access.user)}
