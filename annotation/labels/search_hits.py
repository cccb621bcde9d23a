"""Found sentences as the list shows them."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.utils.safestring import SafeString

from annotation.corpora.folding import places_of
from annotation.corpora.markup import label_highlights, sentence_html
from annotation.corpora.models import Sentence
from annotation.labels.models import Annotation, Suggestion
from annotation.labels.sampling import is_bare
from annotation.labels.search import Search, answers_shown
from annotation.labels.selectors import curations_current
from annotation.labels.threads import threads_visible
from annotation.text.labels import Labels
from defreview.accounts.access import Access


@dataclass(frozen=True)
class Hit:
    """It shows `answer` if there is one, and else `suggestion`."""

    sentence: Sentence
    html: SafeString
    answer: Annotation | None
    suggestion: Suggestion | None
    is_empty: bool
    is_curated: bool
    is_flagged: bool


def hits_of(access: Access, search: Search, sentences: Sequence[int]) -> list[Hit]:
    """In four queries."""
    rows = Sentence.objects.filter(pk__in=sentences).select_related("document", "suggestion")
    answers: dict[int, Annotation] = {}
    for row in answers_shown(access, search).filter(sentence__in=sentences).select_related("contributor"):
        answers.setdefault(row.sentence_id, row)
    curations = curations_current().filter(sentence__in=sentences)
    curated = dict(curations.values_list("sentence", "annotation__labels"))
    threads = threads_visible(access).filter(sentence__in=sentences, resolved_at=None)
    flagged = set(threads.values_list("sentence", flat=True))

    def hit(sentence: Sentence) -> Hit:
        answer = answers.get(sentence.pk)
        is_withheld = not answer and is_bare(access.project, sentence.text)
        suggestion = None if is_withheld else getattr(sentence, "suggestion", None)
        shown = answer or suggestion
        labels = Labels.from_json(shown.labels) if shown else Labels()
        places = places_of((phrase.pattern for phrase in search.phrases), sentence.text)
        highlights = label_highlights(labels, "" if answer else "suggested")
        return Hit(
            sentence,
            sentence_html(sentence.pure(), [*highlights, *((*place, "found") for place in places)]),
            answer,
            suggestion,
            is_empty=shown is not None and not labels.spans,
            is_curated=answer is not None and curated.get(sentence.pk) == answer.labels,
            is_flagged=sentence.pk in flagged,
        )

    return [hit(row) for row in rows.defer("document__metadata", "document__sections").order_by("pk")]
