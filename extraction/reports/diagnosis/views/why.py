from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from annotation.corpora.markup import label_highlights, sentence_html
from annotation.corpora.models import Sentence
from annotation.corpora.reshaping import successors_of
from annotation.labels.blindness import still_asked_among
from annotation.labels.models import Suggestion
from annotation.labels.sampling import is_bare
from annotation.labels.views.editing import sentence_or_404
from annotation.text.labels import Labels
from defreview.accounts.access import Access, project_view
from defreview.exhibits import Exhibit, report_response
from defreview.jobs.selectors import lanes_unserved
from extraction.learning.thresholds import threshold_of
from extraction.reports.diagnosis.explanations import explanation_enqueue, explanation_of, last_job_for
from extraction.reports.diagnosis.models import Explanation

TEMPLATE = "diagnosis/why.html"


def _is_kept_back(access: Access, sentence: Sentence) -> bool:
    """Whether this member may be asked for it without a suggestion."""
    return is_bare(access.project, sentence.text) and bool(still_asked_among(access, [sentence.pk]))


def _waiting(access: Access, sentence: Sentence) -> dict[str, Any]:
    job = last_job_for(access.project, sentence)
    return {"sentence": sentence, "job": job, "lanes_unserved": lanes_unserved()}


def _answer(access: Access, sentence: Sentence, explanation: Explanation) -> dict[str, Any]:
    labels = Labels.from_json(explanation.labels)
    stored = Suggestion.objects.filter(sentence=sentence).first()
    suggested = labels if explanation.is_suggested else Labels()
    return {
        "explanation": explanation,
        "html": sentence_html(sentence.pure(), label_highlights(labels, "suggested")),
        "threshold": threshold_of(access.project),
        "differing": stored if stored and Labels.from_json(stored.labels) != suggested else None,
    }


@require_safe
@project_view()
def why(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    sentence = sentence_or_404(access, pk)
    if sentence.retired_at:
        # Only today's sentences are in the queue, which says what is kept back.
        return redirect("diagnosis:why", access.project.slug, successors_of(sentence)[0].pk)
    is_kept_back = _is_kept_back(access, sentence)
    explanation = None if is_kept_back else explanation_of(access.project, sentence)
    if "HX-Request" in request.headers:
        if explanation or is_kept_back:
            return HttpResponse(headers={"HX-Refresh": "true"})
        return render(request, f"{TEMPLATE}#waiting", _waiting(access, sentence))
    context = {"sentence": sentence, "html": sentence_html(sentence.pure()), "is_kept_back": is_kept_back}
    context |= _answer(access, sentence, explanation) if explanation else _waiting(access, sentence)
    exhibits = [Exhibit(**reasons) for reasons in explanation.reasons] if explanation else []
    return report_response(request, TEMPLATE, context, title=f"Why: {sentence.text}", exhibits=exhibits)


@require_POST
@project_view()
def start(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    sentence = sentence_or_404(access, pk)
    if not explanation_of(access.project, sentence):
        explanation_enqueue(project=access.project, sentence=sentence)
    return redirect("diagnosis:why", access.project.slug, sentence.pk)
