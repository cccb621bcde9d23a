from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from extraction.terms.ordering import Ordering, Waiting, chance_of_definition

ORDERS = ["document", "likely", "uncertain"]


def queue_of(chances):
    return [Waiting(number, number // 7, number % 7, chance) for number, chance in enumerate(chances)]


def unlike(waiting):
    return {each.id: "x" * (each.id + 1) for each in waiting}


def ids(places):
    return [place.id for place in places]


@pytest.mark.parametrize(
    ("order", "expected"),
    [("document", [0, 1, 2, 3]), ("likely", [2, 3, 1, 0]), ("uncertain", [1, 3, 2, 0])],
)
def test_each_order_reads_a_confidence_as_that_of_the_answer_given(order, expected):
    answers = [(False, 0.99), (False, 0.55), (True, 0.9), (True, 0.7)]
    waiting = queue_of(chance_of_definition(*answer) for answer in answers)
    places = Ordering(order, 0, 10).places(waiting[::-1], unlike(waiting))
    assert [(place.id, place.reason) for place in places] == [(id_, order) for id_ in expected]


@pytest.mark.parametrize("order", ["likely", "uncertain"])
def test_with_no_confidence_the_finds_come_first_in_document_order(order):
    waiting = queue_of(chance_of_definition(is_marked, None) for is_marked in (False, True, False, True))
    assert ids(Ordering(order, 0, 10).places(waiting, unlike(waiting))) == [1, 3, 0, 2]


def test_near_duplicates_of_the_head_and_of_what_was_just_served_wait():
    texts = [
        "Table 1 shows the mean error of the first model.",
        "Table 22 shows the mean error of the second model.",
        "A ring is a set.",
        "WE THANK the referees!",
        "Fields are rings.",
    ]
    waiting = queue_of([0.5, 0.51, 0.52, 0.53, 0.9])
    places = Ordering("uncertain", 0, 5).places(
        waiting, dict(enumerate(texts)), recent=["We thank the referees."]
    )
    assert ids(places) == [0, 2, 4, 1, 3]


@pytest.mark.parametrize("share", [3, 10, 35, 100])
def test_the_share_holds_however_often_the_queue_is_ordered_again(share):
    waiting, served = queue_of([0.1] * 300), []
    while len(served) < 100:
        served += Ordering("document", share, 20).places(waiting, {}, served=len(served))[:4]
        waiting = [each for each in waiting if each.id not in ids(served)]
    assert [place.reason for place in served].count("random") == share
    read = [place.id for place in served if place.reason == "document"]
    assert read == sorted(read)


def test_the_draw_favours_no_sentence_whatever_its_rank():
    waiting = queue_of(number / 20 for number in range(20))
    drawn = Counter(
        place.id
        for seed in range(1000)
        for place in Ordering("likely", 20, 10, seed).places(waiting, {})
        if place.reason == "random"
    )
    assert all(65 < drawn[each.id] < 135 for each in waiting)


@given(
    st.lists(st.floats(0, 1), max_size=60), st.sampled_from(ORDERS), st.integers(0, 100), st.integers(0, 9)
)
def test_sifting_in_parts_changes_nothing_and_every_place_is_filled_once(chances, order, share, served):
    waiting, ordering, kept = queue_of(chances), Ordering(order, share, 4), []
    for start in range(0, len(waiting), 9):
        kept = ordering.contenders(kept + waiting[start : start + 9])
    places = ordering.places(waiting, unlike(waiting), served=served)
    assert ordering.places(kept, unlike(kept), served=served) == places
    assert len(set(ids(places))) == min(4, len(waiting))
