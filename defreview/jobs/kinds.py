"""Kinds of job. An app declares them beside its services, and its tasks.py gives each a handler."""

from collections.abc import Callable
from dataclasses import dataclass

from defreview.jobs.models import Job, Lane
from defreview.jobs.progress import Progress


@dataclass(frozen=True)
class JobKind:
    """Higher priorities start first. A job can be run twice, so its handler must be repeatable."""

    name: str
    title: str
    lane: Lane = Lane.QUICK
    priority: int = 0


@dataclass(frozen=True)
class Done:
    message: str = ""
    url: str = ""


class Unfinished:
    """Returned by a long job that makes way for others; it is queued again."""


Handler = Callable[[Job, Progress], Done | Unfinished]
HANDLERS: dict[str, Handler] = {}


def handles(kind: JobKind) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        HANDLERS[kind.name] = handler
        return handler

    return register
