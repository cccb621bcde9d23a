from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from annotation.labels.models import Annotation
from annotation.labels.progress import TeamProgress
from annotation.labels.services import labels_import, sentence_split
from annotation.labels.sway import sway_of
from annotation.labels.worklog import Verdict
from annotation.text.labels import Labels
from tests.support.labelling import FIELD, RING, THANKS, add_sentences, marked, save, suggest
from tests.support.oversight import queries_of, rows_of, team, visit

NOON = datetime(2026, 3, 10, 12, tzinfo=UTC)


def shown(sentence, term=None, definition=None, version=1):
    labels = marked(sentence, term, definition).to_json()
    return {"labels": labels, "model": "crf", "version": version, "confidence": 0.9}


def verdicts(version, was_shown, agreeing, count):
    outcomes = ["accepted"] * agreeing + ["edited"] * (count - agreeing)
    return [Verdict(("crf", version), outcome, was_shown) for outcome in outcomes]


def test_pace_by_day_and_person_and_what_is_left(client, project, lead, monkeypatch):
    monkeypatch.setattr(timezone, "now", lambda: NOON)
    ann, bob = team(project, "ann", "=bob")
    rows = add_sentences(project, *(f"A ring is set {number}." for number in range(7)))
    first = save(rows[0], ann, "ring", seconds=4)
    Annotation.objects.update(created_at=NOON - timedelta(days=3))
    save(rows[0], ann, "set", base=first, seconds=2)
    save(rows[1], ann, seconds=10)
    save(rows[2], ann, seconds=0)
    save(rows[0], bob, seconds=9000)
    save(rows[0], lead, "ring", decides=True, seconds=50)
    labels_import(project=project, contributor=bob.contributor, labelled=[(rows[6], Labels())], curated=True)

    def table(name, *columns):
        return [
            [row[column] for column in columns]
            for row in rows_of(visit(client, lead, "progress_csv", project, name))
        ]

    assert table("days", "day", "sentences", "median_seconds") == [
        ["2026-03-07", "1", "6.0"],
        ["2026-03-10", "3", "155.0"],
    ]
    assert table("people", "person", "sentences", "median_seconds") == [
        ["ann", "3", "8.0"],
        ["'=bob", "1", "300"],
    ]
    left = TeamProgress(project).left
    assert (left.sentences, left.answers, left.a_day, left.days) == (5, 8, 1, 8)
    assert left.hours == pytest.approx(8 * (6 + 10 + 300) / 3 / 3600)
    page = visit(client, lead, "progress", project).text
    assert "<title>10 Mar, sentences: 3</title>" in page and "8 days at 1 a day" in page
    sentence_split(sentence=rows[1], token=2)
    assert TeamProgress(project).whole.sentences == 4


def test_what_became_of_each_versions_suggestions(client, project, lead):
    rows = iter(add_sentences(project, *(f"A ring is a set of {number}." for number in range(7))))
    for answer in (("ring", "a set"), ("ring", "set"), ("set", "ring"), ()):
        save(row := next(rows), lead, *answer, suggestion=shown(row, "ring", "a set"))
    hasty = save(row := next(rows), lead, "ring", suggestion=shown(row, "ring", version=2))
    save(row, lead, base=hasty)
    for answer in ((), ("ring",)):
        save(row := next(rows), lead, *answer, suggestion=shown(row, version=2))
    table = rows_of(visit(client, lead, "progress_csv", project, "suggestions"))
    assert list(table[0]) == ["model", "version", "accepted", "edited", "rejected", "confirmed", "missed"]
    assert [" ".join(row.values()) for row in table] == ["crf 2 0 0 1 1 1", "crf 1 1 1 2 0 0"]
    assert visit(client, lead, "progress", project).text.count(">25%<") == 2


@pytest.mark.parametrize(
    ("counts", "interval"),
    [
        ((56, 70, 48, 80), (0.0524, 0.3339)),
        ((9, 10, 3, 10), (0.1705, 0.8090)),
        ((10, 10, 0, 10), (0.6075, 1)),
    ],
)
def test_the_interval_is_newcombes(counts, interval):
    from scipy.stats import binomtest

    sway = sway_of(verdicts(1, True, *counts[:2]) + verdicts(1, False, *counts[2:]))
    (low, high), (bare_low, bare_high) = (
        binomtest(*arm).proportion_ci(method="wilson") for arm in (counts[:2], counts[2:])
    )
    below = abs(complex(sway.agreed_shown - low, bare_high - sway.agreed_withheld))
    above = abs(complex(high - sway.agreed_shown, sway.agreed_withheld - bare_low))
    assert (sway.low, sway.high) == pytest.approx((sway.difference - below, sway.difference + above))
    assert (sway.low, sway.high) == pytest.approx(interval, abs=1e-4)


def test_a_better_model_is_not_taken_for_sway():
    weak, strong = (
        verdicts(1, True, 2, 10) + verdicts(1, False, 20, 100),
        verdicts(2, True, 90, 100) + verdicts(2, False, 9, 10),
    )
    sway = sway_of(weak + strong + verdicts(3, True, 50, 50))
    assert (sway.difference, sway.shown, sway.withheld) == (pytest.approx(0), 110, 110)
    assert sway.low < 0 < sway.high
    assert sway_of(verdicts(1, True, 1, 2) + verdicts(2, False, 1, 2)) is None


def test_sway_compares_shown_and_withheld_suggestions(client, project, lead):
    ring, field, thanks = add_sentences(project, RING, FIELD, THANKS)
    save(ring, lead, "ring", suggestion=shown(ring, "ring"))
    assert "To measure this" in visit(client, lead, "progress", project).text
    project.blind_share = 100
    project.save()
    suggest(field, "ring", version=1)
    suggest(thanks, version=1)
    save(field, lead, "field")
    save(thanks, lead)
    table = rows_of(visit(client, lead, "progress_csv", project, "sway"))
    assert [(row["suggested"], row["withheld"], row["difference"]) for row in table] == [
        ("All suggestions", "2", "0.5"),
        ("A term or definition", "1", "1.0"),
    ]
    assert float(table[0]["low"]) < 0
    assert "Could be chance" in visit(client, lead, "progress", project).text
    assert TeamProgress(project).whole.reception.counts == {"accepted": 1}


def test_progress_is_for_leads_and_takes_a_fixed_number_of_queries(
    client, project, lead, annotator, outsider
):
    assert "Nobody has answered a sentence" in visit(client, lead, "progress", project).text
    assert visit(client, lead, "progress_csv", project, "other").status_code == 404
    for route, *arguments in (["progress"], ["progress_csv", "people"]):
        statuses = [
            visit(client, user, route, project, *arguments).status_code for user in (annotator, outsider)
        ]
        assert statuses == [403, 404]
    counts = []
    for version, (row, user) in enumerate(
        zip(add_sentences(project, RING, FIELD), (lead, annotator), strict=True)
    ):
        save(row, user, suggestion=shown(row, version=version))
        counts.append(queries_of(client, lead, "progress", project))
    assert counts[0] == counts[1]
