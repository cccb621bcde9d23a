"""Finding namespaces: tf·idf over identifiers and definientia, SVD, k-means, and a test of purity."""

import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from annotation.text.tex import identifier_key
from extraction.identifiers.articles import Progress, no_progress
from extraction.identifiers.namespace_names import Subject, Subjects
from extraction.identifiers.namespaces import Namespace, Notation, Usage, content_words, pooled

FEWEST_DOCUMENTS = 3
LEAST_PURITY = 0.8
# What stands in for purity where there are no categories.
FEWEST_SHARED_MEANINGS = 2
RANK = 100
# The work of k-means grows with documents times clusters.
MOST_CLUSTERS = 2000
STARTS, MOST_DOCUMENTS_RESTARTED = 10, 1000
NAMING_MEANINGS = 3

# Wikipedia's editors file articles under these, whatever their subject.
_HOUSEKEEPING = re.compile(
    r"(?i)^(?:(?:all |good |featured |wikipedia )*(?:articles|pages)(?: with| containing| needing| using|$)"
    r"|use \w+ (?:dates|english)|cs1 )"
)


@dataclass(frozen=True, slots=True)
class Discovery:
    """Each namespace with its documents, as indices of the notations given.

    `documents` counts those that could be compared with another, `categorised` those of them that have a
    category, and `large_clusters` the clusters with enough documents. `large_purity` is their mean purity,
    kept or not.
    """

    namespaces: tuple[tuple[Namespace, tuple[int, ...]], ...]
    documents: int
    categorised: int
    clusters: int
    large_clusters: int
    large_purity: float | None


def categories_in(metadata: Mapping[str, Any]) -> tuple[str, ...]:
    """A document's metadata may have any shape."""
    given = metadata.get("categories")
    names = (
        name.strip() for name in (given if isinstance(given, list) else [given]) if isinstance(name, str)
    )
    return tuple(name for name in names if name and not _HOUSEKEEPING.match(name))


def discover(
    notations: Sequence[Notation],
    *,
    subjects: Sequence[Subject] = (),
    ignore_categories: bool = False,
    seed: int = 0,
    progress: Progress = no_progress,
) -> Discovery:
    """Keep the clusters of three or more documents whose purity is at least 0.8, the largest first.

    A cluster with too few categories to tell is kept if its documents agree on two meanings.
    """
    clusters = _clusters(notations, seed)
    large = [cluster for cluster in clusters if len(cluster) >= FEWEST_DOCUMENTS]
    scheme = Subjects(subjects)
    taken: Counter[str] = Counter()
    namespaces, purities = [], []
    for done, cluster in enumerate(sorted(large, key=lambda cluster: (-len(cluster), cluster))):
        progress(done / len(large))
        members = [notations[index] for index in cluster]
        usages = pooled(members)
        shared = [usage for usage in usages if usage.documents > 1]
        category, purity = _purity(members)
        purities += [] if purity is None else [purity]
        is_pure = purity is not None and purity >= LEAST_PURITY
        agrees = len(shared) >= FEWEST_SHARED_MEANINGS and (ignore_categories or purity is None)
        if usages and (agrees or (is_pure and not ignore_categories)):
            topics = [name for member in members for name in member.categories]
            name = scheme.nearest(topics or [usage.definiens for usage in usages])
            name = name or (category if is_pure else _named_by(shared))
            taken[name] += 1
            name = name if taken[name] == 1 else f"{name} ({taken[name]})"
            namespaces.append((Namespace(name, usages, purity, category), cluster))
    compared = [notations[index] for cluster in clusters for index in cluster]
    categorised = sum(bool(notation.categories) for notation in compared)
    return Discovery(
        tuple(namespaces),
        len(compared),
        categorised,
        len(clusters),
        len(large),
        fmean(purities) if purities else None,
    )


def _purity(members: Sequence[Notation]) -> tuple[str, float | None]:
    """Among the documents that have categories, if there are enough of them."""
    filed = [{name.casefold(): name for name in each.categories} for each in members if each.categories]
    if len(filed) < FEWEST_DOCUMENTS:
        return "", None
    [(key, count)] = Counter(key for names in filed for key in names).most_common(1)
    return next(names[key] for names in filed if key in names), count / len(filed)


def _named_by(shared: Iterable[Usage]) -> str:
    return ", ".join(list(dict.fromkeys(usage.definiens for usage in shared))[:NAMING_MEANINGS])


def _features(notation: Notation) -> list[str]:
    named = [*notation.identifiers, *(answer.identifier for answer in notation.answers)]
    identifiers = sorted({f"${identifier_key(identifier)}" for identifier in named})
    words = [word for answer in notation.answers for word in content_words(answer.definiens)]
    return [*identifiers, *words]


def _clusters(notations: Sequence[Notation], seed: int) -> list[tuple[int, ...]]:
    """A cluster for every three documents. One that shares no feature with another is in none."""
    features = list(map(_features, notations))
    holders = Counter(feature for listed in features for feature in set(listed))
    shared = {index: [name for name in listed if holders[name] > 1] for index, listed in enumerate(features)}
    shared = {index: listed for index, listed in shared.items() if listed}
    count = min(len(shared) // FEWEST_DOCUMENTS, MOST_CLUSTERS)
    if count < 2:
        return [tuple(shared)] if shared else []
    clusters = defaultdict(list)
    for index, label in zip(shared, _labels(list(shared.values()), count, seed), strict=True):
        clusters[label].append(index)
    return list(map(tuple, clusters.values()))


def _labels(features: Sequence[Sequence[str]], count: int, seed: int) -> list[int]:
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    weights = TfidfVectorizer(analyzer=list, sublinear_tf=True).fit_transform(features)
    left, sizes, _ = randomized_svd(weights, min(RANK, *weights.shape), random_state=seed)
    starts = STARTS if len(features) <= MOST_DOCUMENTS_RESTARTED else 1
    # Documents that are alike in every feature leave fewer clusters than were asked for, which is right.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        labels = KMeans(count, n_init=starts, random_state=seed).fit_predict(normalize(left * sizes))
    return list(map(int, labels))
