"""What runs of both tasks share."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db import IntegrityError, transaction

from annotation.corpora.models import Document
from annotation.corpora.services import batches
from defreview.errors import Refusal
from defreview.jobs.progress import Progress
from extraction.reports.models import IdentifierOutcome, Run, SentenceOutcome

SEED = 0


def corpus_of(documents: Iterable[Document]) -> str:
    names = {str(document.metadata.get("corpus", "")) for document in documents}
    return names.pop()[:40] if len(names) == 1 else ""


def run_store(
    run: Run,
    outcomes: Sequence[SentenceOutcome | IdentifierOutcome],
    scores: dict[str, Any],
    progress: Progress,
) -> Run:
    """Save the run that the outcomes name. It shows once its scores are there."""
    run.save()
    try:
        for batch in batches(outcomes):
            type(batch[0]).objects.bulk_create(batch)  # type: ignore[arg-type]
        with transaction.atomic():
            progress.confirm()
            run.scores = scores
            run.save(update_fields=["scores"])
    except BaseException as error:
        run.delete()
        if isinstance(error, IntegrityError):
            raise Refusal("A document was deleted during the evaluation. Run it again.") from error
        raise
    return run
