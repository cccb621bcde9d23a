"""The editor's requests. All take and give JSON."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST, require_safe

from annotation.corpora.models import Sentence
from annotation.corpora.reshaping import successors_of
from annotation.corpora.selectors import VISIBLE
from annotation.labels import forms, services
from annotation.labels.cards import cards_around, cards_json, cards_of, editions_of
from annotation.labels.forms import cleaned, json_body
from annotation.labels.models import Annotation
from annotation.labels.offers import waiting_for
from annotation.labels.selectors import sentences_named, skips_of, suggester_of
from annotation.labels.services.reshaping import labels_for_successors
from annotation.labels.wire import from_wire, to_wire
from defreview.accounts.access import Access, project_view
from defreview.accounts.models import Role
from defreview.errors import Refusal
from defreview.prepared import prepared

Json = dict[str, Any]


@prepared
def _visible(project: int, sentence: int) -> QuerySet[Sentence]:
    rows = Sentence.objects.filter(project=project, pk=sentence, document__state__in=VISIBLE)
    return rows.select_related("document").defer("document__metadata")


def sentence_or_404(access: Access, pk: int) -> Sentence:
    if pk > forms.MAX_ID or not (found := _visible(access.project.pk, pk)):
        raise Http404
    found[0].project = access.project
    return found[0]


def sentence_write(write: Callable[[Access, Sentence, Json], Json]) -> Callable[..., HttpResponseBase]:
    """A request that may have waited in an outbox, perhaps until somebody else signed in."""
    allowed = project_view(Role.ANNOTATOR, Role.LEAD)

    @wraps(write)
    def view(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
        body = json_body(request)
        if body.get("user") != str(access.user.key):
            return JsonResponse({"error": "Somebody else is signed in now."}, status=401)
        return JsonResponse(write(access, sentence_or_404(access, pk), body))

    return require_POST(allowed(view))


def _successors_json(access: Access, successors: list[Sentence]) -> Json:
    ids = [successor.pk for successor in successors]
    return {"sentences": ids, "cards": cards_json(access, cards_around(access, ids))}


@require_POST
@project_view(Role.ANNOTATOR)
def next_cards(request: HttpRequest, access: Access) -> HttpResponse:
    """It leaves out the cards that the page has in their present edition."""
    project, contributor = access.project, access.contributor
    wanted = cleaned(forms.NextForm, json_body(request))
    known = dict(zip(wanted["held"], wanted.pop("editions"), strict=False))
    claimed = services.queue_claim(project=project, contributor=contributor, **wanted)
    # Read before the cards, so that no card is older than its edition says.
    editions = editions_of(access, claimed)
    cards = cards_around(access, [pk for pk in editions if editions[pk] != known.get(pk)])
    claimed = [pk for pk in claimed if pk in editions]
    reply: Json = {"sentences": claimed, "editions": editions, "cards": cards_json(access, cards)}
    if not claimed:
        reply |= {
            "skipped": skips_of(project, contributor).count(),
            "held": waiting_for(project, contributor),
        }
    return JsonResponse(reply)


@require_POST
@project_view(Role.ANNOTATOR)
def unskip(request: HttpRequest, access: Access) -> HttpResponse:
    services.skips_return(project=access.project, contributor=access.contributor)
    return redirect("labels:label", access.project.slug)


@require_safe
@project_view()
def card(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    """Today's cards for a sentence's text, each with its HTML for the Document screen."""
    ids = [successor.pk for successor in successors_of(sentence_or_404(access, pk))]
    cards = cards_of(access, ids)
    looks = [{"html": card.html, "state": card.state} for card in cards]
    data = [fields | look for fields, look in zip(cards_json(access, cards), looks, strict=True)]
    return JsonResponse({"sentences": ids, "cards": data})


@sentence_write
def save(access: Access, sentence: Sentence, body: Json) -> Json:
    fields = cleaned(forms.SaveForm, body)
    fields["decides"] &= access.is_lead
    if (shown := body.get("suggestion")) is not None:
        fields["suggestion"] = cleaned(forms.SuggestionForm, shown)
        fields["suggestion"]["labels"] = from_wire(shown.get("labels"), sentence).to_json()
    labels = from_wire(body.get("labels"), sentence)
    revision = services.answer_save(
        sentence=sentence, contributor=access.contributor, save=services.Save(labels, **fields)
    )
    if revision is None or revision.status in (Annotation.Status.CURRENT, Annotation.Status.DECISION):
        is_extra = bool(revision and revision.extra and not fields["decides"])
        # By the version the Label screen knows that the cards which it holds are out of date.
        return {"conflict": False, "extra": is_extra, "suggester": suggester_of(access.project).version}
    reply = _successors_json(access, successors_of(sentence_or_404(access, sentence.pk)))
    in_conflict = any(card["conflicts"] for card in reply["cards"] if card["id"] in reply["sentences"])
    return reply | {"conflict": in_conflict, "extra": False}


@sentence_write
def skip(access: Access, sentence: Sentence, body: Json) -> Json:
    services.sentence_skip(sentence=sentence, contributor=access.contributor)
    return {}


@sentence_write
def flag(access: Access, sentence: Sentence, body: Json) -> Json:
    fields = cleaned(forms.FlagForm, body)
    services.flag_add(
        sentence=sentence, author=access.contributor, note=fields["note"], client_id=fields["id"]
    )
    return {}


@sentence_write
def exclude(access: Access, sentence: Sentence, body: Json) -> Json:
    services.sentence_exclude(sentence=sentence, **cleaned(forms.ExcludeForm, body))
    return {}


@sentence_write
def reshape(access: Access, sentence: Sentence, body: Json) -> Json:
    """`draft`, the marks that are not saved yet, comes back fitted to the successors."""
    fields = cleaned(forms.ReshapeForm, body)
    draft = None if body.get("draft") is None else from_wire(body["draft"], sentence)
    token = fields["token"] or 0
    if fields["action"] == "split":
        successors = services.sentence_split(sentence=sentence, token=token)
    elif fields["action"] == "word":
        successors = [services.word_split(sentence=sentence, token=token, head=fields["head"])]
    else:
        if fields["other"] is None:
            raise Refusal("There is no sentence to join it with.")
        first, second = sorted(
            [sentence, sentence_or_404(access, fields["other"])], key=lambda row: row.start
        )
        successors = [services.sentences_join(first=first, second=second, contributor=access.contributor)]
    reply = _successors_json(access, successors)
    if draft is not None:
        drafts = labels_for_successors(sentence, draft, successors, access.contributor)
        named = sentences_named(access.project.pk, drafts)
        reply["drafts"] = [to_wire(*pair, named) for pair in zip(drafts, successors, strict=True)]
    return reply
