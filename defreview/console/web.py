"""The web server's process."""

import ctypes
import gc
import platform
import socket
from typing import Any

import waitress
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import reverse

from annotation.formats.reading import MAX_FILE_BYTES
from defreview.middleware import always_utf8

THREADS = 8
# Room for a form's other parts, so that a file just over its limit gets a message that names it.
MAX_REQUEST_BYTES = 2 * MAX_FILE_BYTES
# Options of glibc's mallopt.
M_MMAP_THRESHOLD, M_ARENA_MAX = -3, -8


def _keep_memory_low() -> None:
    """What one large page needed would otherwise stay with the process, once for each thread."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(M_ARENA_MAX, 1)
        libc.mallopt(M_MMAP_THRESHOLD, 2**18)
    # With the loaded code set aside, a full collection is quick enough to be made often.
    gc.freeze()
    gc.set_threshold(gc.get_threshold()[0], 1, 1)


def proxy_options() -> dict[str, Any]:
    """Waitress drops the forwarding headers of everyone but the trusted proxy."""
    # A proxy that does not name the scheme would otherwise send browsers round in redirects.
    options: dict[str, Any] = {"url_scheme": "https" if settings.BEHIND_HTTPS else "http"}
    if settings.TRUSTED_PROXY:
        options["trusted_proxy"] = settings.TRUSTED_PROXY
        options["trusted_proxy_headers"] = {"x-forwarded-for", "x-forwarded-proto"}
    return options


def serve_web(listener: socket.socket) -> None:
    """The supervisor owns the socket, so requests wait rather than fail while this process restarts."""
    application = always_utf8(get_wsgi_application())
    # Loads the views.
    reverse("console:projects")
    _keep_memory_low()
    waitress.serve(
        application,
        sockets=[listener],
        threads=THREADS,
        max_request_body_size=MAX_REQUEST_BYTES,
        ident="DefReview",
        **proxy_options(),
    )
