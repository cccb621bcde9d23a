"""Who may call the API's operations: the same people as may open the pages."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Any, TypeVar

from django.http import HttpRequest, HttpResponseBase
from ninja import Router
from ninja.errors import HttpError
from ninja.security import HttpBearer
from pydantic import BaseModel

from defreview.accounts.access import Access
from defreview.accounts.models import Role, User
from defreview.accounts.selectors import projects_of, roles_of
from defreview.accounts.services import project_require_active
from defreview.accounts.tokens import token_use
from defreview.api_shapes import Error

View = TypeVar("View", bound=Callable[..., Any])
A_FILE = {"content": {"*/*": {"schema": {"format": "binary"}}}}


class Token(HttpBearer):
    """Gives the user or, with `roles`, their Access. It runs before the request's content is looked at."""

    def __init__(self, roles: tuple[Role, ...] = (), *, writes: bool = False) -> None:
        super().__init__()
        self.roles, self.writes = roles, writes

    def authenticate(self, request: HttpRequest, token: str) -> User | Access | None:
        user = token_use(token.strip())
        if user is None or not self.roles:
            return user
        slug = request.resolver_match.kwargs["project"] if request.resolver_match else ""
        project = projects_of(user).filter(slug=slug).first()
        if project is None:
            raise HttpError(404, "You are in no project with this slug.")
        access = Access(project, user, roles_of(user, project))
        if access.roles.isdisjoint(self.roles):
            raise HttpError(403, f"This needs the role {' or '.join(self.roles)} in “{project.name}”.")
        if self.writes:
            project_require_active(project)
        return access


def _refuse_unknown_parameters(request: HttpRequest, arguments: dict[str, Any]) -> None:
    """Passed over, a misspelt one would widen a search, or turn one person's answers into curated labels."""
    known = set(arguments)
    for group in (value for value in arguments.values() if isinstance(value, BaseModel)):
        known |= {field.alias or name for name, field in type(group).model_fields.items()}
    form = [*request.POST, *request.FILES] if request.content_type == "multipart/form-data" else []
    if unknown := sorted({*request.GET, *form} - known):
        raise HttpError(400, f"This operation has no parameter “{unknown[0][:100]}”.")


class Operations(Router):
    """A view's name is its operation's id, its docstring the summary and description, and its return type the
    answer. Its first argument is the user or, in a project, their Access."""

    def on_site(self, method: str, path: str, *, status: int = 200) -> Callable[[View], View]:
        return lambda view: self._add(view, method, path, Token(), status)

    def in_project(
        self, method: str, path: str, *roles: Role, status: int = 200, when_archived: bool = False
    ) -> Callable[[View], View]:
        """As `project_view`: for members with any of `roles`, or for every member if none is given."""
        token = Token(roles or tuple(Role), writes=method != "GET" and not when_archived)
        return lambda view: self._add(view, method, "/projects/{project}" + path, token, status)

    def _add(self, view: View, method: str, path: str, token: Token, status: int) -> View:
        @wraps(view)
        def run(request: HttpRequest, project: str = "", **arguments: Any) -> Any:
            _refuse_unknown_parameters(request, arguments)
            return view(vars(request)["auth"], **arguments)

        declared = signature(view)
        _, *own = declared.parameters.values()
        slug = [Parameter("project", Parameter.POSITIONAL_OR_KEYWORD, annotation=str)] if token.roles else []
        vars(run)["__signature__"] = Signature([*slug, *own])
        answer = declared.return_annotation
        is_file = isinstance(answer, type) and issubclass(answer, HttpResponseBase)
        error = {
            "content": {"application/json": {"schema": {"$ref": f"#/components/schemas/{Error.__name__}"}}}
        }
        responses = {"4XX": {"description": "Refused", **error}} | ({status: A_FILE} if is_file else {})
        summary, _, description = (view.__doc__ or "").partition("\n")
        self.add_api_operation(
            path,
            [method],
            run,
            auth=token,
            response={status: None if is_file else answer},
            operation_id=view.__name__,
            summary=summary.removesuffix("."),
            description=" ".join(description.split()) or summary,
            openapi_extra={"x-roles": [role.value for role in token.roles], "responses": responses},
        )
        return view
