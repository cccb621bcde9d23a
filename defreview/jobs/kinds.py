"""Kinds of job. An app declares them beside its services, and its tasks.py gives each a handler."""

from collections.abc import Callable
from dataclasses import dataclass

from defreview.jobs.models import Job, Lane
from defreview.jobs.progress import Progress


@dataclass(frozen=True)
class JobKind:
    """Higher priorities start first. A job can be run twice, so its handler must be repeatable.

    A job that `keeps_thread` runs long without making way, so a worker takes only a few such at once.
    """

    name: str
    title: str
    lane: Lane = Lane.QUICK
    priority: int = 0
    keeps_thread: bool = False


@dataclass(frozen=True)
class Done:
    message: str = ""
    url: str = ""


class Unfinished:
    """Returned by a long job that makes way for others; it is queued again."""


Handler = Callable[[Job, Progress], Done | Unfinished]
HANDLERS: dict[str, Handler] = {}
HELPERS: dict[str, Handler] = {}
THREAD_KEEPERS: set[str] = set()
CHORES: list[Callable[[], None]] = []


def handles(kind: JobKind) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        HANDLERS[kind.name] = handler
        if kind.keeps_thread:
            THREAD_KEEPERS.add(kind.name)
        return handler

    return register


def helps(kind: JobKind) -> Callable[[Handler], Handler]:
    """What other processes do while the handler runs; see sharing.py. Done says that they can do no more."""

    def register(helper: Handler) -> Handler:
        HELPERS[kind.name] = helper
        return helper

    return register


def chore(tidy: Callable[[], None]) -> Callable[[], None]:
    """Every worker of the quick lane does it when it starts, and then hourly, so it must be repeatable."""
    CHORES.append(tidy)
    return tidy
