from collections.abc import Collection
from datetime import datetime, timedelta

from django.db.models import Q
from django.db.models.functions import Length
from django.utils import timezone

from annotation.corpora.models import Sentence
from defreview.prepared import prepared
from tests.support.labelling import add_sentences

TEXTS = ("It is 100% so.", "It's %s here.", "Nothing at all.")


def sentences(ids: Collection[int], other: str, before: datetime, *, holding: str):
    rows = Sentence.objects.filter(Q(pk__in=ids) | Q(text=other), document__created_at__lt=before)
    return (
        rows.filter(text__contains=holding)
        .select_related("document", "suggestion")
        .annotate(size=Length("text"))
        .order_by("pk")
    )


def facts(rows):
    return [
        (row.pk, row.tokens, row.size, row.document.created_at, hasattr(row, "suggestion")) for row in rows
    ]


def test_it_gives_what_the_queryset_does_for_any_arguments(project, django_assert_num_queries):
    ids = [row.pk for row in add_sentences(project, *TEXTS)]
    run, now = prepared(sentences), timezone.now()
    for *values, holding, found in (
        (ids, "", now, "", 3),
        (ids, "", now - timedelta(hours=1), "", 0),
        ([], TEXTS[1], now, "", 1),
        (set(ids[1:]), "", now, "", 2),
        (ids, "", now, "%", 2),
        (ids, "", now, "'s %s", 1),
    ):
        with django_assert_num_queries(1):
            given = facts(run(*values, holding=holding))
        assert (given, len(given)) == (facts(sentences(*values, holding=holding)), found)


def test_it_builds_once_and_gives_lists_of_values(project):
    rows, built = add_sentences(project, *TEXTS), []

    @prepared
    def tokens(sentence: int, *, flat: bool):
        built.append(flat)
        return Sentence.objects.filter(pk=sentence).values_list("tokens", flat=flat)

    for row in rows:
        assert (tokens(row.pk, flat=True), tokens(row.pk, flat=False)) == ([row.tokens], [(row.tokens,)])
    assert built == [True, False]


def test_a_query_that_can_find_nothing_gives_nothing(project):
    @prepared
    def first(*, count: int):
        return Sentence.objects.all()[:count]

    add_sentences(project, *TEXTS)
    assert [len(first(count=count)) for count in (0, 2)] == [0, 2]
