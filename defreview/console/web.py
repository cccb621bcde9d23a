"""The web server's process."""

import socket

import waitress
from django.core.wsgi import get_wsgi_application

from annotation.formats.reading import MAX_FILE_BYTES
from defreview.middleware import always_utf8

THREADS = 8
# Room for a form's other parts, so that a file just over its limit gets a message that names it.
MAX_REQUEST_BYTES = 2 * MAX_FILE_BYTES


def serve_web(listener: socket.socket) -> None:
    """The supervisor owns the socket, so requests wait rather than fail while this process restarts."""
    waitress.serve(
        always_utf8(get_wsgi_application()),
        sockets=[listener],
        threads=THREADS,
        max_request_body_size=MAX_REQUEST_BYTES,
        ident="DefReview",
    )
