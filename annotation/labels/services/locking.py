from annotation.corpora.models import Sentence
from annotation.corpora.reshaping import document_require_in_use
from defreview.accounts.services import project_lock
from defreview.errors import Refusal


def sentence_locked(sentence: Sentence, *, when_archived: bool = False) -> Sentence:
    """Take the project's lock and read the sentence again, since it may have been retired meanwhile."""
    project_lock(sentence.project_id)
    fresh = Sentence.objects.select_related("document", "project", "queued").filter(pk=sentence.pk).first()
    if fresh is None:
        raise Refusal("This sentence's document has been deleted.")
    if not when_archived:
        document_require_in_use(fresh.document)
    return fresh
