"""What people decide about entries. Each decision is logged, shown at once, and can be undone."""

from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from annotation.corpora.folding import fold
from annotation.gold.wikimedia.items import qid_in
from defreview.accounts.models import Contributor, Project
from defreview.errors import Refusal
from defreview.jobs.models import Job
from defreview.jobs.services import ACTIVE, job_enqueue
from extraction.reports.glossary.arranging import COPIED
from extraction.reports.glossary.building import BUILD_GLOSSARY, build_locked, entries_rearrange, keys_moved
from extraction.reports.glossary.models import Decision, Entry, Pair
from extraction.reports.glossary.spellings import digest_of, key_of
from extraction.reports.glossary.staleness import glossary_is_stale

Action = Decision.Action
MAX_NAME = 200
MAX_WORDING = 2000


def glossary_request(*, project: Project) -> Job | None:
    """Queue a rebuild if it is stale. Returns the job that will bring it up to date, if it needs one."""
    active = project.jobs.filter(kind=BUILD_GLOSSARY.name, status__in=ACTIVE).order_by("status").first()
    if active and active.status == Job.Status.QUEUED:
        return active
    return job_enqueue(BUILD_GLOSSARY, project=project) if glossary_is_stale(project) else None


def _checked(text: str, what: str, longest: int) -> str:
    text = " ".join(text.split())
    if not 0 < len(text) <= longest or "\0" in text:
        raise Refusal(f"{what} takes 1 to {longest:,} characters.")
    return text


@transaction.atomic
def _decide(entry: Entry, author: Contributor, action: Decision.Action, **details: Any) -> Decision:
    build = build_locked(entry.project)
    if not entry.pairs.exists():
        raise Refusal(f"“{entry.name}” has been merged or removed meanwhile.")
    decision = Decision(
        project=entry.project, action=action, key=entry.key, name=entry.name, author=author, **details
    )
    # A form that is sent twice would otherwise take two undos.
    last = Decision.objects.filter(project=entry.project, undone_at=None).order_by("pk").last()
    fields = ("action", "key", "value", "sentence_id", "pair")
    if last and all(getattr(last, name) == getattr(decision, name) for name in fields) and not last.target:
        return last
    decision.save()
    entries_rearrange(build=build, decision=decision)
    return decision


def entries_merge(*, entry: Entry, into: Entry, author: Contributor) -> Decision:
    if entry == into:
        raise Refusal("Choose another entry to merge it into.")
    return _decide(entry, author, Action.MERGE, target=into.key, value=into.name)


def _split(entry: Entry, name: str, author: Contributor, known_as: Q, **part: Any) -> Decision:
    """To the entry that is known so, or else to a new one of that name."""
    key = key_of(name)
    others = Entry.objects.filter(Exists(Pair.objects.filter(entry=OuterRef("pk"))), project=entry.project)
    others = others.exclude(pk=entry.pk).order_by("pk")
    would_follow = "sentence_id" in part and key in keys_moved(entry.project)
    if key == entry.key or (would_follow and not others.filter(key=key).exists()):
        # "GATE" is to stand apart from "gate", and a second sense of "SVM" from its long form.
        key = f"{key[:60]}-{digest_of(key, name)[:8]}"
    if there := others.filter(key=key).first() or others.filter(known_as).first():
        key, name = there.key, there.name
    return _decide(entry, author, Action.SPLIT, target=key, value=name, **part)


def spelling_split(*, entry: Entry, spelling: str, author: Contributor) -> Decision:
    spellings = set(entry.pairs.values_list("spelling", flat=True))
    if spelling not in spellings:
        raise Refusal(f"“{entry.name}” has no such spelling.")
    if len(spellings) == 1:
        raise Refusal("This is its only spelling. You can rename the entry, or move single definitions.")
    return _split(entry, spelling, author, Q(name=spelling), spelling=spelling)


def definition_move(*, pair: Pair, name: str, author: Contributor) -> Decision:
    """Whatever else its sentence says of the term goes with it."""
    name = _checked(name, "A name", MAX_NAME)
    if name == pair.entry.name:
        raise Refusal(
            f"It stands under “{name}” already. Give another name, such as “{name} (second sense)”."
        )
    known_as = Q(folded__startswith=f"{fold(name)}\n") | Q(acronym=name)
    return _split(pair.entry, name, author, known_as, sentence_id=pair.sentence_id)


def entry_rename(*, entry: Entry, name: str, author: Contributor) -> Decision:
    return _decide(entry, author, Action.NAME, value=_checked(name, "A name", MAX_NAME))


def definition_prefer(*, pair: Pair, wording: str | None = None, author: Contributor) -> Decision:
    """Make it the entry's definition, in its own words or in better ones. That confirms it."""
    return _decide(
        pair.entry,
        author,
        Action.PREFER,
        value=pair.text if wording is None else _checked(wording, "A definition", MAX_WORDING),
        sentence_id=pair.sentence_id,
        pair={name: getattr(pair, name) for name in COPIED},
    )


def entry_link(*, entry: Entry, item: str, author: Contributor) -> Decision:
    """`item` is a QID or its address; an empty one takes the link away."""
    qid = qid_in(item)
    if item and not qid:
        raise Refusal("That is no Wikidata item. Give its id, such as Q11423, or its address.")
    return _decide(entry, author, Action.LINK, value=qid)


def entry_hide(*, entry: Entry, author: Contributor) -> Decision:
    return _decide(entry, author, Action.HIDE)


@transaction.atomic
def decision_undo(*, decision: Decision, author: Contributor) -> None:
    """The entries become what the other decisions alone make of them."""
    build = build_locked(decision.project)
    standing = Decision.objects.filter(pk=decision.pk, undone_at=None)
    if not standing.update(undone_at=timezone.now(), undone_by=author):
        raise Refusal("This decision has been undone already.")
    entries_rearrange(build=build, decision=decision)
