from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.safestring import SafeString
from django.views.decorators.http import require_safe

from annotation.corpora.markup import label_highlights, sentence_html
from annotation.corpora.models import Sentence
from annotation.labels.forms import MAX_NOTE
from annotation.labels.guidelines import guidelines_of
from annotation.labels.models import Annotation, Curation, Rejection
from annotation.labels.offers import waiting_for
from annotation.labels.selectors import answers_of, curations_current, overruled
from annotation.text.labels import Labels
from defreview.accounts.access import Access, project_view
from defreview.accounts.models import Role

ANSWERS_PER_PAGE = 50


def editor_context(access: Access) -> dict[str, Any]:
    """What labels/editor.html needs."""
    return {"guidelines": guidelines_of(access.project), "max_note": MAX_NOTE}


@require_safe
@project_view(Role.ANNOTATOR)
def label(request: HttpRequest, access: Access) -> HttpResponse:
    project, contributor = access.project, access.contributor
    done = answers_of(project, contributor, Annotation.Status.CURRENT).count()
    context = {
        "done": done,
        "total": done + waiting_for(project, contributor),
        "conflicts": answers_of(project, contributor, Annotation.Status.CONFLICT).count(),
    }
    return render(request, "labels/label.html", context | editor_context(access))


def _html(sentence: Sentence, labels: dict[str, Any]) -> SafeString:
    return sentence_html(sentence.pure(), label_highlights(Labels.from_json(labels)))


@dataclass(frozen=True)
class AnswerRow:
    """`ruling` is what became of the answer: its rejection, or the sentence's curation."""

    answer: Annotation
    ruling: Curation | Rejection | None

    @property
    def html(self) -> SafeString:
        return _html(self.answer.sentence, self.answer.labels)

    @property
    def instead(self) -> SafeString | None:
        """The curated labels, where they are not the answer's."""
        if isinstance(self.ruling, Curation) and self.ruling.annotation.labels != self.answer.labels:
            return _html(self.answer.sentence, self.ruling.annotation.labels)
        return None


def _rows(answers: Sequence[Annotation]) -> list[AnswerRow]:
    curations = curations_current().filter(sentence__in=[answer.sentence_id for answer in answers])
    curated = {row.sentence_id: row for row in curations.select_related("annotation", "decided_by")}
    rejected = Rejection.answers.through.objects.filter(annotation__in=answers, rejection__undone_at=None)
    rejections = {
        row.annotation_id: row.rejection for row in rejected.select_related("rejection__decided_by")
    }
    return [AnswerRow(row, rejections.get(row.pk) or curated.get(row.sentence_id)) for row in answers]


@require_safe
@project_view(Role.ANNOTATOR, Role.LEAD)
def answers(request: HttpRequest, access: Access) -> HttpResponse:
    project, contributor = access.project, access.contributor
    sent = answers_of(project, contributor, Annotation.Status.CURRENT, Annotation.Status.REJECTED)
    only_overruled = request.GET.get("show") == "overruled"
    shown = sent.filter(overruled()) if only_overruled else sent
    page = Paginator(shown, ANSWERS_PER_PAGE).get_page(request.GET.get("page"))
    conflicts = list(answers_of(project, contributor, Annotation.Status.CONFLICT)[:ANSWERS_PER_PAGE])
    current = sent.filter(status=Annotation.Status.CURRENT, sentence__in=[c.sentence_id for c in conflicts])
    rivals = {row.sentence_id: _html(row.sentence, row.labels) for row in current}
    context = {
        "page": page,
        "rows": _rows(list(page)),
        "only_overruled": only_overruled,
        "overruled": sent.filter(overruled()).count(),
        "conflicts": [
            (row, _html(row.sentence, row.labels), rivals.get(row.sentence_id)) for row in conflicts
        ],
    }
    return render(request, "labels/answers.html", context)
