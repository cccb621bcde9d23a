from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from extraction.scoring.folds import assign_folds


@given(st.lists(st.tuples(st.sampled_from("abcdefgh"), st.sampled_from("uvwxyz"))), st.integers(2, 5))
def test_a_group_is_never_split_and_no_fold_is_empty(items, folds):
    groups = [group for group, _ in items]
    places = assign_folds(groups, [text for _, text in items], folds=folds, seed=0)
    assert len(set(zip(groups, places, strict=True))) == len(set(groups))
    assert set(places) == set(range(len(set(places)))) <= set(range(folds))


def test_folds_are_balanced_and_follow_the_seed():
    groups = [str(group) for group in range(40) for _ in range(1 + group % 4)]
    places = assign_folds(groups, folds=5, seed=1)
    assert set(Counter(places).values()) == {20}
    assert places == assign_folds(groups, folds=5, seed=1) != assign_folds(groups, folds=5, seed=2)


def test_fewer_groups_give_fewer_folds():
    assert set(assign_folds(["a", "b", "a", "c"], folds=10, seed=0)) == {0, 1, 2}


@pytest.mark.parametrize("seed", range(5))
def test_repeats_share_a_fold_whatever_their_case_and_spacing(seed):
    texts = ["A ring.", "a  ring .", "A RING.", *map(str, range(9))]
    places = assign_folds([""] * 12, texts, folds=10, seed=seed)
    assert len(set(places[:3])) == 1
    assert len(set(places)) == 10


@pytest.mark.parametrize("seed", range(5))
def test_boilerplate_does_not_chain_documents_but_a_quotation_joins_two(seed):
    documents = {str(n): ["All rights reserved.", f"One {n}", f"Two {n}", f"Three {n}"] for n in range(20)}
    documents["7"][1] = documents["3"][1]
    groups = [name for name, texts in documents.items() for _ in texts]
    texts = [text for texts in documents.values() for text in texts]
    places = dict(zip(groups, assign_folds(groups, texts, folds=5, seed=seed), strict=True))
    assert places["3"] == places["7"]
    assert set(Counter(places.values()).values()) == {4}


def test_a_copy_stays_with_its_original_even_where_that_overfills_the_fold():
    places = assign_folds(list("aaabbbc"), list("xyzxywv"), folds=10, seed=0)
    assert places[0] == places[3] != places[6]


def test_one_fold_is_refused():
    with pytest.raises(ValueError, match="at least 2 folds"):
        assign_folds(["a", "b"], folds=1, seed=0)
