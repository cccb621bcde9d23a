from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest, JsonResponse
from django.utils.cache import patch_vary_headers
from django_htmx.http import HttpResponseClientRedirect

Handler = Callable[[HttpRequest], HttpResponse]

CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def protective_headers(respond: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = respond(request)
        response["Content-Security-Policy"] = CONTENT_SECURITY_POLICY
        response.setdefault("Cache-Control", "no-store")
        patch_vary_headers(response, ["HX-Request"])
        return response

    return middleware


def refuse_nul(respond: Handler) -> Handler:
    """PostgreSQL cannot look up text with a NUL in it. Forms check their own fields."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            return HttpResponseBadRequest("The address holds a NUL character.")
        return respond(request)

    return middleware


class SignInRequired(LoginRequiredMiddleware):
    """A script would follow the usual redirect and take the sign-in page for its answer."""

    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        if request.headers.get("Accept") == "application/json":
            return JsonResponse({"error": "You are signed out."}, status=401)
        if "HX-Request" in request.headers:
            page = urlsplit(request.headers.get("HX-Current-URL", "/"))._replace(scheme="", netloc="")
            return HttpResponseClientRedirect(redirect_to_login(page.geturl(), settings.LOGIN_URL).url)
        return super().handle_no_permission(request, view_func)
