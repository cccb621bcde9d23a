"""Bringing the stored entries and pairs up to date. Only the rows that differ are written."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotation.corpora.reshaping import successors_of
from annotation.corpora.selectors import documents_in_use
from annotation.corpora.services import batches
from defreview.accounts.models import Project
from defreview.accounts.services import project_lock
from defreview.jobs.kinds import JobKind
from defreview.jobs.progress import Progress
from extraction.reports.glossary.arranging import entry_of, groups_of
from extraction.reports.glossary.finding import pairs_found
from extraction.reports.glossary.models import Build, Decision, Entry, Pair
from extraction.reports.glossary.staleness import basis_of

# It takes seconds, and somebody is looking at the page.
BUILD_GLOSSARY = JobKind("build-glossary", "Update the glossary", priority=8)
MOST_ROUNDS = 3
_ENTRY_FIELDS = ("name", "acronym", "folded", "wikidata", "is_hidden")
# The digest covers the words and where they start.
_PAIR_FIELDS = (
    *("term_end", "definition_end", "origin", "curation", "confidence", "spelling", "long_form", "acronym"),
    *("found_key", "doubt", "bare_from", "rank", "sense", "wording", "folded", "is_symbol"),
)


@dataclass
class _Changes:
    """Entries that are new or differ, pairs likewise, each with its entry, and the ids of pairs to go."""

    entries: list[Entry] = field(default_factory=list)
    pairs: list[tuple[Pair, Entry]] = field(default_factory=list)
    gone: list[int] = field(default_factory=list)


def _decisions(project: Project) -> QuerySet[Decision]:
    standing = Decision.objects.filter(project=project, undone_at=None)
    return standing.select_related("sentence__document").order_by("pk")


def _heirs(decisions: Iterable[Decision]) -> dict[int, set[int]]:
    sentences = {decision.sentence for decision in decisions if decision.sentence}
    return {old.pk: {old.pk, *(row.pk for row in successors_of(old))} for old in sentences}


def _changes(
    project: Project,
    pairs: Sequence[Pair],
    decisions: Sequence[Decision],
    moved: Mapping[str, str],
    stored: QuerySet[Pair],
) -> _Changes:
    old_pairs = {
        (sentence, digest): (pk, values)
        for pk, sentence, digest, *values in stored.values_list(
            "pk", "sentence", "digest", "entry__key", *_PAIR_FIELDS
        )
    }
    entries = Entry.objects.filter(pk__in=stored.values("entry"))
    old_entries = {key: values for key, *values in entries.values_list("key", *_ENTRY_FIELDS)}
    changes = _Changes()
    for group in groups_of(pairs, decisions, moved, _heirs(decisions)):
        entry = entry_of(group, project.pk)
        if old_entries.get(entry.key) != [getattr(entry, name) for name in _ENTRY_FIELDS]:
            changes.entries.append(entry)
        for pair in group.pairs:
            _, old = old_pairs.pop((pair.sentence_id, pair.digest), (None, None))
            if old != [entry.key, *(getattr(pair, name) for name in _PAIR_FIELDS)]:
                changes.pairs.append((pair, entry))
    changes.gone = [pk for pk, _ in old_pairs.values()]
    return changes


def _entries_store(entries: Iterable[Entry]) -> None:
    Entry.objects.bulk_create(
        entries, update_conflicts=True, unique_fields=["project", "key"], update_fields=_ENTRY_FIELDS
    )


def _pairs_store(project: Project, pairs: Sequence[tuple[Pair, Entry]]) -> None:
    """Under the project's lock, so that no document or entry is deleted between the check and the write."""
    documents = documents_in_use(project).filter(pk__in={pair.document_id for pair, _ in pairs})
    there = set(documents.values_list("pk", flat=True))
    entries = {entry.key: entry for _, entry in pairs}
    ids = Entry.objects.filter(project=project, key__in=entries).values_list("key", "pk")
    _entries_store([entries[key] for key in entries.keys() - dict(ids.all())])
    id_of = dict(ids.all())
    for pair, entry in pairs:
        pair.pk, pair.entry_id = None, id_of[entry.key]
    Pair.objects.bulk_create(
        [pair for pair, _ in pairs if pair.document_id in there],
        update_conflicts=True,
        unique_fields=["sentence", "digest"],
        update_fields=["entry", *_PAIR_FIELDS],
    )


def build_locked(project: Project) -> Build:
    project_lock(project.pk)
    return Build.objects.get_or_create(project=project)[0]


def _rebuild(project: Project, basis: str, progress: Progress) -> bool:
    """False if somebody else wrote meanwhile, which may have left a mixture."""
    with transaction.atomic():
        edition = build_locked(project).edition
    pairs, moved = pairs_found(project, progress.part(0, 0.6))
    progress.update(0.6, "Ranking the definitions")
    changes = _changes(project, pairs, list(_decisions(project)), moved, Pair.objects.filter(project=project))
    steps = [
        *(_Changes(pairs=list(some)) for some in batches(changes.pairs)),
        *(_Changes(entries=list(some)) for some in batches(changes.entries)),
        *(_Changes(gone=list(some)) for some in batches(changes.gone)),
    ]
    for number, step in enumerate(steps):
        progress.update(0.7 + 0.3 * number / len(steps), "Storing the entries")
        with transaction.atomic():
            build = build_locked(project)
            _store(project, step)
            build.basis, build.edition = "", build.edition + 1
            build.save()
    unused = Entry.objects.filter(~Exists(Pair.objects.filter(entry=OuterRef("pk"))), project=project)
    for some in batches(list(unused.values_list("pk", flat=True))):
        with transaction.atomic():
            project_lock(project.pk)
            unused.filter(pk__in=some).delete()
    with transaction.atomic():
        build = build_locked(project)
        is_alone = build.edition == edition + len(steps)
        if is_alone:
            build.basis = basis
        build.moved, build.built_at = moved, timezone.now()
        build.save()
    return is_alone


def _store(project: Project, changes: _Changes) -> None:
    for entries in batches(changes.entries):
        for entry in entries:
            entry.pk = None
        _entries_store(entries)
    for pairs in batches(changes.pairs):
        _pairs_store(project, pairs)
    for gone in batches(changes.gone):
        Pair.objects.filter(pk__in=gone).delete()


def glossary_refresh(*, project: Project, progress: Progress) -> None:
    """Rebuild it if it is stale. Several jobs and commands may do so at once."""
    for _ in range(MOST_ROUNDS):
        # Read first, so that what changes during the rebuild makes it stale again.
        basis = basis_of(project)
        if Build.objects.filter(project=project, basis=basis).exists() or _rebuild(project, basis, progress):
            return


def keys_moved(project: Project) -> dict[str, str]:
    return Build.objects.filter(project=project).values_list("moved", flat=True).first() or {}


def keys_connected(
    decisions: Iterable[Decision], keys: Collection[str], moved: Mapping[str, str]
) -> set[str]:
    """These keys, and all that merges, splits and acronyms lead to from them, in either direction."""
    neighbours: dict[str, set[str]] = {}
    for one, other in (*moved.items(), *((each.key, each.target) for each in decisions if each.target)):
        neighbours.setdefault(one, set()).add(other)
        neighbours.setdefault(other, set()).add(one)
    found, waiting = set(), list(keys)
    while waiting:
        found.add(key := waiting.pop())
        waiting += neighbours.pop(key, ())
    return found - {""}


def entries_rearrange(*, build: Build, decision: Decision) -> None:
    """Show a decision, or its undoing, at once. Call it under `build_locked`."""
    project = build.project
    decisions = list(_decisions(project))
    keys = keys_connected(decisions, (decision.key, decision.target), build.moved)
    stored = Pair.objects.filter(project=project).filter(
        Q(found_key__in=keys) | Q(entry__in=Entry.objects.filter(project=project, key__in=keys))
    )
    pairs = list(stored.exclude(origin=Pair.Origin.KEPT))
    relevant = [each for each in decisions if each.key in keys]
    _store(project, _changes(project, pairs, relevant, build.moved, stored))
    build.edition += 1
    build.save()
