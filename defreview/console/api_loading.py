"""The API is loaded at its first request. Its schemas would be a third of the web process's start."""

from django.http import HttpRequest, HttpResponse
from django.utils.module_loading import import_string

from defreview.middleware import API, Handler


def api_routes(respond: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path_info.startswith(API):
            request.urlconf = "defreview.console.api_urls"
        return respond(request)

    return middleware


def reference(request: HttpRequest) -> HttpResponse:
    view: Handler = import_string("defreview.console.api_docs.docs")
    return view(request)
