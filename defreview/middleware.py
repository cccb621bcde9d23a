import sys
from collections.abc import Callable, Iterable
from typing import Any
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.core.signals import got_request_exception
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest, JsonResponse
from django.middleware.gzip import GZipMiddleware
from django.template.loader import render_to_string
from django.utils.cache import patch_vary_headers
from django_htmx.http import HttpResponseClientRedirect

from defreview.jobs.outages import is_outage

Handler = Callable[[HttpRequest], HttpResponse]

API = "/api/"
OUTAGE = "The database cannot be used at the moment, or the disk is full. Try again shortly."
CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def api_error(status: int, message: str) -> HttpResponse:
    return JsonResponse({"error": message}, status=status)


def _as_json(response: HttpResponse) -> HttpResponse:
    """Django answers some errors by itself, with a page."""
    if "json" not in response.get("Content-Type", ""):
        response.content = api_error(
            response.status_code, f"{response.reason_phrase}. See {API}v1/docs."
        ).content
        response["Content-Type"], response["Content-Length"] = "application/json", len(response.content)
    return response


@receiver(got_request_exception)
def note_outage(request: HttpRequest | None, **_: Any) -> None:
    """A middleware's `process_exception` would miss the session, which is read before any view runs."""
    if request and is_outage(sys.exception()):
        vars(request)["met_outage"] = True


def _unavailable(request: HttpRequest) -> HttpResponse:
    """An outbox waits out a 503, whereas it gives up on a save that keeps getting 500."""
    if request.path_info.startswith(API) or request.headers.get("Accept") == "application/json":
        response = api_error(503, OUTAGE)
    elif "HX-Request" in request.headers:
        response = HttpResponse(OUTAGE, status=503, content_type="text/plain; charset=utf-8")
    else:
        response = HttpResponse(render_to_string("503.html", {"cause": OUTAGE}), status=503)
    response["Retry-After"] = "5"
    return response


def protective_headers(respond: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = respond(request)
        if "met_outage" in vars(request):
            response = _unavailable(request)
        if response.status_code >= 400 and request.path_info.startswith(API):
            response = _as_json(response)
        response["Content-Security-Policy"] = CONTENT_SECURITY_POLICY
        response.setdefault("Cache-Control", "no-store")
        patch_vary_headers(response, ["HX-Request"])
        return response

    return middleware


def always_utf8(application: WSGIApplication) -> WSGIApplication:
    """Django decodes with any codec that Content-Type names, and may fail before a middleware runs."""

    def wrapped(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        media_type, *parameters = environ.get("CONTENT_TYPE", "").split(";")
        boundary = [each for each in parameters if each.strip().lower().startswith("boundary=")]
        return application(environ | {"CONTENT_TYPE": ";".join([media_type, *boundary])}, start_response)

    return wrapped


def refuse_nul(respond: Handler) -> Handler:
    """PostgreSQL cannot look up text with a NUL in it. Forms check their own fields."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            cause = "The address holds a NUL character."
            return (
                api_error(400, cause) if request.path_info.startswith(API) else HttpResponseBadRequest(cause)
            )
        return respond(request)

    return middleware


class CompressScripts(GZipMiddleware):
    """Scripts and styles only: the size of a compressed page can give its secrets away."""

    def __call__(self, request: HttpRequest) -> Any:
        path = request.path_info
        if not (
            request.method == "GET"
            and path.startswith(settings.STATIC_URL)
            and path.endswith((".js", ".css"))
        ):
            return self.get_response(request)
        # Compressing makes a file's tag a weak one, which WhiteNoise would not know again.
        if tag := request.META.get("HTTP_IF_NONE_MATCH"):
            request.META["HTTP_IF_NONE_MATCH"] = tag.removeprefix("W/")
        response: Any = self.get_response(request)
        return self.process_response(request, response) if response.status_code == 200 else response


class SignInRequired(LoginRequiredMiddleware):
    """A script would follow the usual redirect and take the sign-in page for its answer."""

    def process_view(self, request: HttpRequest, *view: Any, **options: Any) -> Any:
        # The API asks for a token instead, and its reference is open to all.
        return None if request.path_info.startswith(API) else super().process_view(request, *view, **options)

    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        if request.headers.get("Accept") == "application/json":
            return JsonResponse({"error": "You are signed out."}, status=401)
        if "HX-Request" in request.headers:
            page = urlsplit(request.headers.get("HX-Current-URL", "/"))._replace(scheme="", netloc="")
            return HttpResponseClientRedirect(redirect_to_login(page.geturl(), settings.LOGIN_URL).url)
        return super().handle_no_permission(request, view_func)
