import uuid

from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import Exists, Max, OuterRef, Q
from django.db.models.functions import Coalesce
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from annotation.corpora.models import Flag
from annotation.corpora.reshaping import successors_of
from annotation.labels.blindness import still_asked_among
from annotation.labels.cards import cards_of
from annotation.labels.forms import MAX_NOTE, FlagForm, cleaned
from annotation.labels.services import flag_add, flag_reply, flag_resolve
from annotation.labels.threads import may_resolve, threads_read, threads_visible
from annotation.labels.views.editing import sentence_or_404
from defreview.accounts.access import Access, back, project_view
from defreview.errors import Refusal

THREADS_PER_PAGE = 30
SHOWS = {"": "Open", "mine": "Mine", "resolved": "Resolved"}


def _address(access: Access, flag: Flag) -> str:
    return f"{reverse('labels:sentence_threads', args=[access.project.slug, flag.sentence_id])}#t{flag.pk}"


def _note(request: HttpRequest) -> tuple[str, uuid.UUID]:
    """A browser counts a line break as one character, and sends two."""
    sent = {"id": request.POST.get("id"), "note": request.POST.get("note", "").replace("\r\n", "\n")}
    fields = cleaned(FlagForm, sent)
    # The Back button brings back a form's id, and another note in that form is not a retry.
    return fields["note"], uuid.uuid5(fields["id"], f"{request.path} {fields['note']}")


@require_safe
@project_view()
def threads(request: HttpRequest, access: Access) -> HttpResponse:
    """The latest talk first."""
    me = access.contributor
    conditions = {
        "": Q(resolved_at=None),
        "mine": Q(author=me) | Exists(Flag.objects.filter(reply_to=OuterRef("pk"), author=me)),
        "resolved": Q(resolved_at__isnull=False),
    }
    show = request.GET.get("show", "") if request.GET.get("show") in SHOWS else ""
    found = threads_visible(access).filter(conditions[show])
    order = (
        found.annotate(latest=Coalesce(Max("replies"), "pk")).order_by("-latest").values_list("pk", flat=True)
    )
    page = Paginator(order, THREADS_PER_PAGE).get_page(request.GET.get("page"))
    flags = found.in_bulk(list(page))
    shown = threads_read(access, (flags[pk] for pk in page if pk in flags))
    html = {card.sentence.pk: card.html for card in cards_of(access, {t.flag.sentence_id for t in shown})}
    rows = [(thread, html.get(thread.flag.sentence_id)) for thread in shown]
    return render(request, "labels/threads.html", {"page": page, "rows": rows, "shows": SHOWS, "show": show})


@require_http_methods(["GET", "POST"])
@project_view()
def sentence_threads(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    """All that was said of a sentence and its formulae. A POST starts a thread."""
    sentence = successors_of(sentence_or_404(access, pk))[0]
    if request.method == "POST":
        note, client_id = _note(request)
        if not note:
            raise Refusal("Write what should be looked at.")
        flag = flag_add(sentence=sentence, author=access.contributor, note=note, client_id=client_id)
        return redirect(_address(access, flag))
    context = {
        "card": cards_of(access, [sentence.pk])[0],
        "threads": threads_read(access, threads_visible(access).filter(sentence=sentence).order_by("pk")),
        "is_asked": bool(still_asked_among(access, [sentence.pk])),
        "form_id": uuid.uuid4(),
        "max_note": MAX_NOTE,
    }
    return render(request, "labels/sentence_threads.html", context)


def _thread_to_resolve(access: Access, pk: int) -> Flag:
    flag = get_object_or_404(threads_visible(access), pk=pk)
    if not may_resolve(access, flag):
        raise PermissionDenied("A thread is resolved by its author, a lead or, on a formula, an expert.")
    return flag


@require_POST
@project_view()
def reply(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    """With `resolve`, the reply is the last word, and may be empty."""
    resolves = "resolve" in request.POST
    flag = _thread_to_resolve(access, pk) if resolves else get_object_or_404(threads_visible(access), pk=pk)
    note, client_id = _note(request)
    if note:
        flag_reply(flag=flag, author=access.contributor, note=note, client_id=client_id)
    elif not resolves:
        raise Refusal("Write a reply first.")
    if resolves:
        flag_resolve(flag=flag)
    return redirect(_address(access, flag))


@require_POST
@project_view()
def set_resolved(request: HttpRequest, access: Access, pk: int, resolved: bool) -> HttpResponse:
    flag = _thread_to_resolve(access, pk)
    flag_resolve(flag=flag, resolved=resolved)
    return back(request, _address(access, flag))
