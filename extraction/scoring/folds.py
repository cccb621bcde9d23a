"""Folds for cross-validation that keep a document, and a repeated sentence, on one side of every split."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence


def text_key(text: str) -> str:
    """Sentences with the same key count as repeats: letter case and spacing do not matter."""
    return "".join(text.casefold().split())


def assign_folds(
    groups: Sequence[str], texts: Sequence[str] | None = None, *, folds: int, seed: int
) -> list[int]:
    """Each item's fold, from 0. An item whose group is empty stands alone.

    A group is never split, so fewer groups than `folds` give fewer folds. Groups that share a text share a
    fold, unless that would overfill it: then the text is boilerplate, and the caller should leave it out of
    training wherever it is tested.
    """
    if folds < 2:
        raise ValueError(f"Cross-validation needs at least 2 folds, not {folds}.")
    firsts: dict[str, int] = {}
    units = [firsts.setdefault(group, index) if group else index for index, group in enumerate(groups)]
    clusters = _Clusters(units)
    if texts is not None:
        _join_repeats(clusters, units, [text_key(text) for text in texts], len(units) / folds)
    roots = sorted({clusters.root(unit) for unit in units})
    random.Random(seed).shuffle(roots)
    loads = [0] * min(folds, len(roots))
    places = {}
    for root in sorted(roots, key=lambda root: -clusters.sizes[root]):
        places[root] = loads.index(min(loads))
        loads[places[root]] += clusters.sizes[root]
    return [places[clusters.root(unit)] for unit in units]


class _Clusters:
    def __init__(self, units: Sequence[int]) -> None:
        self.sizes = Counter(units)
        self._parents = {unit: unit for unit in units}

    def root(self, unit: int) -> int:
        while self._parents[unit] != unit:
            unit = self._parents[unit]
        return unit

    def join(self, units: Iterable[int], limit: float = float("inf")) -> None:
        roots = sorted({self.root(unit) for unit in units}, key=lambda root: (-self.sizes[root], root))
        size = sum(self.sizes[root] for root in roots)
        if size <= limit:
            self._parents.update(dict.fromkeys(roots, roots[0]))
            self.sizes[roots[0]] = size


def _join_repeats(clusters: _Clusters, units: Sequence[int], keys: Sequence[str], fair_share: float) -> None:
    sizes = Counter(units)
    holders: dict[str, set[int]] = defaultdict(set)
    for unit, key in zip(units, keys, strict=True):
        holders[key].add(unit)
    largest = {key: max(held, key=lambda unit: (sizes[unit], -unit)) for key, held in holders.items()}
    # A group that is mostly a copy of another goes with it, whatever their size.
    for (unit, original), shared in Counter(zip(units, map(largest.__getitem__, keys), strict=True)).items():
        if 2 * shared > sizes[unit]:
            clusters.join((unit, original))
    for held in sorted((held for held in holders.values() if len(held) > 1), key=len):
        clusters.join(held, fair_share)
