from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.safestring import SafeString
from django.views.decorators.http import require_safe

from annotation.corpora.markup import label_highlights, sentence_html
from annotation.labels.forms import MAX_NOTE
from annotation.labels.guidelines import guidelines_of
from annotation.labels.models import Annotation
from annotation.labels.selectors import answers_of, curations_current, waiting_for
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


def _html(answer: Annotation) -> SafeString:
    return sentence_html(answer.sentence.pure(), label_highlights(Labels.from_json(answer.labels)))


@require_safe
@project_view(Role.ANNOTATOR, Role.LEAD)
def answers(request: HttpRequest, access: Access) -> HttpResponse:
    project, contributor = access.project, access.contributor
    current = answers_of(project, contributor, Annotation.Status.CURRENT)
    page = Paginator(current, ANSWERS_PER_PAGE).get_page(request.GET.get("page"))
    curations = curations_current().filter(sentence__in=[answer.sentence_id for answer in page])
    curated = dict(curations.values_list("sentence", "annotation__labels"))
    conflicts = list(answers_of(project, contributor, Annotation.Status.CONFLICT)[:ANSWERS_PER_PAGE])
    rivals = {row.sentence_id: row for row in current.filter(sentence__in=[c.sentence_id for c in conflicts])}
    context = {
        "page": page,
        "rows": [(answer, _html(answer), curated.get(answer.sentence_id)) for answer in page],
        "conflicts": [
            (conflict, _html(conflict), _html(rival) if (rival := rivals.get(conflict.sentence_id)) else "")
            for conflict in conflicts
        ],
    }
    return render(request, "labels/answers.html", context)
