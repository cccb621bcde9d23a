"""The page on which a lead chooses the queue's order."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from annotation.labels.cards import Card, cards_of
from annotation.labels.selectors import queue_open, suggester_of
from defreview.accounts.access import Access, project_view
from defreview.accounts.models import Project, Role
from defreview.jobs.pages import render_live
from defreview.jobs.selectors import jobs_context
from extraction.learning.kinds import PRELABEL
from extraction.learning.ranking import RANK, queue_order_set
from extraction.terms.ordering import chance_of_definition

SENTENCES_SHOWN = 20


class OrderForm(forms.Form):
    order = forms.ChoiceField(choices=Project.Order.choices)
    random_share = forms.IntegerField(min_value=0, max_value=100)


def _chance(card: Card) -> float | None:
    found = card.suggestion
    if found is None or found.confidence is None:
        return None
    return chance_of_definition(bool(found.labels["spans"]), found.confidence)


@require_http_methods(["GET", "HEAD", "POST"])
@project_view(Role.LEAD)
def queue(request: HttpRequest, access: Access) -> HttpResponse:
    project = access.project
    stored = {"order": project.queue_order, "random_share": project.random_share}
    form = OrderForm(request.POST if request.method == "POST" else None, initial=stored)
    if form.is_valid():
        queue_order_set(project=project, **form.cleaned_data)
        messages.success(
            request, "Saved. People finish the few sentences that they hold, then follow the new order."
        )
        return redirect("learning:queue", project.slug)
    first = list(queue_open(project).values_list("pk", flat=True)[:SENTENCES_SHOWN])
    cards = sorted(cards_of(access, first), key=lambda card: first.index(card.sentence.pk))
    context = {
        "form": form,
        "head": [(card, _chance(card)) for card in cards],
        "suggester": suggester_of(project),
    }
    return render_live(
        request, "learning/queue.html", context | jobs_context(project, kinds=(RANK, PRELABEL))
    )
