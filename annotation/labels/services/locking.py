import threading
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from django.db import connection, transaction
from django.db.models import QuerySet

from annotation.corpora.models import Sentence
from annotation.corpora.reshaping import document_require_in_use
from defreview.accounts.services import project_lock
from defreview.errors import Refusal
from defreview.prepared import prepared

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# After this a thread asks the database itself, so that one long wait does not add to the next.
LONGEST_WAIT_SECONDS = 5
_turn = threading.Lock()


def in_turn(write: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Make it a transaction, for which a process's threads stand in line.

    Left to SQLite, a writer that finds the database busy sleeps, ever longer, and may be overtaken each time.
    """
    whole = transaction.atomic(write)

    @wraps(write)
    def wait_and_write(*arguments: Arguments.args, **named: Arguments.kwargs) -> Result:
        # Inside a transaction this thread has the database already, and those in line wait for it.
        must_wait = connection.vendor == "sqlite" and not connection.in_atomic_block
        has_turn = must_wait and _turn.acquire(timeout=LONGEST_WAIT_SECONDS)
        try:
            return whole(*arguments, **named)
        finally:
            if has_turn:
                _turn.release()

    return wait_and_write


@prepared
def _read(sentence: int) -> QuerySet[Sentence]:
    rows = Sentence.objects.filter(pk=sentence).select_related("document", "project", "queued")
    return rows.defer("document__metadata", "document__sections")


def sentence_locked(sentence: Sentence, *, when_archived: bool = False) -> Sentence:
    """Take the project's lock and read the sentence again, since it may have been retired meanwhile."""
    project_lock(sentence.project_id)
    fresh = next(iter(_read(sentence.pk)), None)
    if fresh is None:
        raise Refusal("This sentence's document has been deleted.")
    if not when_archived:
        document_require_in_use(fresh.document)
    return fresh
