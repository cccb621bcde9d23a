"""The Curate screen: one sentence's answers side by side, and a lead's word on them."""

import json
from dataclasses import dataclass
from typing import Any

from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from annotation.corpora.markup import sentence_html
from annotation.corpora.models import Document, Sentence
from annotation.corpora.reshaping import successors_of
from annotation.labels import alignment, services
from annotation.labels.cards import cards_around, cards_json
from annotation.labels.disputes import Dispute, dispute_of, last_ruled_on
from annotation.labels.forms import MAX_ANSWERS, RulingForm, cleaned, json_object
from annotation.labels.models import Annotation
from annotation.labels.selectors import (
    curation_waiting,
    curation_waiting_count,
    label_counts,
    sentences_named,
    visible_to,
)
from annotation.labels.views.editing import sentence_or_404
from annotation.labels.views.pages import editor_context
from annotation.labels.wire import from_wire, to_wire
from annotation.text.labels import Labels
from defreview.accounts.access import Access, project_view
from defreview.accounts.models import Role
from defreview.errors import Refusal


@dataclass(frozen=True)
class Row:
    """An answer, or the curated labels. `key` stands before its line of the text, and takes it."""

    key: str
    annotation: Annotation
    is_curated: bool
    is_later: bool
    pairs: list[alignment.Pair]
    wire: str


def _neighbour(access: Access, sentence: Sentence, *, backwards: bool = False) -> int | None:
    """The next waiting sentence in reading order, going round at the end."""
    others = curation_waiting(access.project).exclude(pk=sentence.pk).values_list("pk", flat=True)
    document = sentence.document_id
    later = Q(queued__document__gt=document) | Q(queued__document=document, queued__start__gt=sentence.start)
    if backwards:
        return others.exclude(later).last() or others.last()
    return others.filter(later).first() or others.first()


def _comparison(dispute: Dispute) -> dict[str, Any]:
    sentence, curation = dispute.sentence, dispute.curation
    shown = [*dispute.answers, *([curation.annotation] if curation else [])]
    labels = [Labels.from_json(row.labels) for row in shown]
    named = sentences_named(sentence.project_id, labels)
    rows = [
        Row(
            key="✓" if (is_curated := index == len(dispute.answers)) else str(index + 1),
            annotation=row,
            is_curated=is_curated,
            is_later=bool(
                curation and curation.contested and row.created_at > curation.annotation.created_at
            ),
            pairs=pairs,
            wire=json.dumps(to_wire(labels[index], sentence, named)),
        )
        for index, (row, pairs) in enumerate(
            zip(shown, alignment.pairs(sentence, labels, named), strict=True)
        )
    ]
    return {"rows": rows, "columns": alignment.columns(sentence, labels or [Labels()]), "digits": MAX_ANSWERS}


def _is_hidden(access: Access, dispute: Dispute) -> bool:
    """Whether it has answers that this lead, who may still be asked for one, must not see."""
    answers = Annotation.objects.filter(pk__in=[answer.pk for answer in dispute.answers])
    return answers.filter(visible_to(access)).count() < len(dispute.answers)


def _page(request: HttpRequest, access: Access, sentence: Sentence | None, problem: str = "") -> HttpResponse:
    project = access.project
    last = last_ruled_on(project, access.contributor)
    context: dict[str, Any] = {
        "waiting": curation_waiting_count(project),
        "last": last and dispute_of(last),
        "last_html": last and sentence_html(last.pure()),
        "problem": problem,
        "reason": request.POST.get("reason", ""),
        **editor_context(access),
    }
    if sentence is None:
        context["open"] = label_counts(project).open
    else:
        dispute = dispute_of(sentence)
        is_hidden = _is_hidden(access, dispute)
        is_active = sentence.document.state == Document.State.READY and not project.archived_at
        context |= {
            "sentence": sentence,
            "is_hidden": is_hidden,
            "flags": sentence.flags.filter(reply_to=None, resolved_at=None).count(),
            "can_rule": is_active and not is_hidden,
            "cards": json.dumps(cards_json(access, cards_around(access, [sentence.pk])), default=str),
            "previous": _neighbour(access, sentence, backwards=True),
            "next": _neighbour(access, sentence),
        }
        if not is_hidden:
            context |= {"dispute": dispute, **_comparison(dispute)}
    return render(request, "labels/curate.html", context, status=409 if problem else 200)


@require_safe
@project_view(Role.LEAD)
def curate(request: HttpRequest, access: Access) -> HttpResponse:
    if first := curation_waiting(access.project).first():
        return redirect("labels:curate_sentence", access.project.slug, first.pk)
    return _page(request, access, None)


def _labels_chosen(fields: dict[str, Any], dispute: Dispute) -> Labels:
    if fields["action"] == "none":
        return Labels()
    if fields["action"] == "edit":
        return from_wire(json_object(fields["labels"]), dispute.sentence)
    # Any revision will do here: one that is no longer on the screen fails the check of the version.
    taken = dispute.sentence.annotations.filter(pk=fields["take"] or 0).first()
    if taken is None:
        raise Refusal("Choose one of this sentence's answers.")
    return Labels.from_json(taken.labels)


def _rule(access: Access, sentence: Sentence, fields: dict[str, Any]) -> int | None:
    """Do what the lead asked, and return the sentence to show next."""
    dispute = dispute_of(sentence)
    if not sentence.retired_at and _is_hidden(access, dispute):
        raise Refusal("You may still be asked for this sentence. Answer it first.")
    if fields["action"] == "undo":
        services.ruling_undo(sentence=sentence, version=fields["version"])
        return sentence.pk
    ruling = {"lead": access.contributor, "reason": fields["reason"], "version": fields["version"]}
    if fields["action"] == "reject":
        services.answers_reject(sentence=sentence, **ruling)
    else:
        services.sentence_decide(sentence=sentence, labels=_labels_chosen(fields, dispute), **ruling)
    return _neighbour(access, sentence)


@require_http_methods(["GET", "HEAD", "POST"])
@project_view(Role.LEAD)
def curate_sentence(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    sentence, slug = sentence_or_404(access, pk), access.project.slug
    if request.method != "POST":
        if sentence.retired_at:
            return redirect("labels:curate_sentence", slug, successors_of(sentence)[0].pk)
        return _page(request, access, sentence)
    try:
        following = _rule(access, sentence, cleaned(RulingForm, request.POST))
    except services.StaleDecision as stale:
        today = successors_of(sentence_or_404(access, pk))[0]
        return _page(request, access, today, f"{stale} Nothing of yours was saved: look again.")
    return (
        redirect("labels:curate_sentence", slug, following) if following else redirect("labels:curate", slug)
    )
