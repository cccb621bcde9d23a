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
FEWEST_SHARED_MEANINGS, SHARE_AGREEING = 2, 1 / 3
RANK = 100
STARTS = 30
# The work of k-means is documents times clusters times starts.
MOST_CLUSTERS, MOST_WORK = 2000, 20_000_000
NAMING_MEANINGS = 3

Cluster = tuple[int, ...]

# Wikipedia's editors file articles under these, whatever their subject.
_HOUSEKEEPING = re.compile(
    r"(?i)^(?:(?:all |good |featured |wikipedia )*(?:articles|pages)(?: with| containing| needing| using|$)"
    r"|use \w+ (?:dates|english)|cs1 )"
)


@dataclass(frozen=True, slots=True)
class Discovery:
    """Each namespace with its documents, as indices of the notations given.

    `documents` counts those that could be compared with another, `categorised` those of them that have a
    category. The clusters are those of the tightest start: the large ones have enough documents, and
    `large_purity` is their mean purity, kept or not.
    """

    namespaces: tuple[tuple[Namespace, Cluster], ...]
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

    k-means starts many times, and a pure cluster of any start counts unless it overlaps a larger one.
    Where categories cannot tell, a cluster of the tightest start is kept if it agrees on two meanings.
    """
    clusterings = _clusterings(notations, seed, progress)
    tightest = clusterings[0]
    purities = {
        cluster: _purity([notations[index] for index in cluster])
        for clusters in (clusterings[:1] if ignore_categories else clusterings)
        for cluster in clusters
        if len(cluster) >= FEWEST_DOCUMENTS
    }
    pure = {c for c, (_, purity) in purities.items() if (purity or 0) >= LEAST_PURITY}
    large = [cluster for cluster in tightest if cluster in purities]
    untested = {cluster for cluster in large if ignore_categories or purities[cluster][1] is None}
    scheme = Subjects(subjects)
    housed: set[int] = set()
    names: Counter[str] = Counter()
    namespaces = []
    for cluster in sorted(pure | untested, key=lambda cluster: (cluster not in pure, -len(cluster), cluster)):
        members = [notations[index] for index in cluster]
        usages = pooled(members) if housed.isdisjoint(cluster) else ()
        shared = _agreed(usages, len(cluster))
        if usages and (cluster in pure or len(shared) >= FEWEST_SHARED_MEANINGS):
            housed.update(cluster)
            category, purity = purities[cluster]
            if cluster in pure:
                name = scheme.nearest((member.categories for member in members), category) or category
            else:
                meanings = ([answer.definiens for answer in member.answers] for member in members)
                name = scheme.nearest(meanings) or ", ".join(shared[:NAMING_MEANINGS])
            names[name] += 1
            name = name if names[name] == 1 else f"{name}, no. {names[name]}"
            namespaces.append((Namespace(name, usages, purity, category), cluster))
    compared = [notations[index] for cluster in tightest for index in cluster]
    measured = [purity for cluster in large if (purity := purities[cluster][1]) is not None]
    return Discovery(
        tuple(namespaces),
        documents=len(compared),
        categorised=sum(bool(notation.categories) for notation in compared),
        clusters=len(tightest),
        large_clusters=len(large),
        large_purity=fmean(measured) if measured else None,
    )


def _purity(members: Sequence[Notation]) -> tuple[str, float | None]:
    """Among the documents that have categories, if there are enough of them."""
    filed = [{name.casefold(): name for name in each.categories} for each in members if each.categories]
    if len(filed) < FEWEST_DOCUMENTS:
        return "", None
    [(key, count)] = Counter(key for names in filed for key in names).most_common(1)
    return next(names[key] for names in filed if key in names), count / len(filed)


def _agreed(usages: Iterable[Usage], size: int) -> list[str]:
    """The distinct definientia that enough of `size` documents give to one identifier."""
    enough = max(2, size * SHARE_AGREEING)
    return list(dict.fromkeys(usage.definiens for usage in usages if usage.documents >= enough))


def _features(notation: Notation) -> list[str]:
    named = [*notation.identifiers, *(answer.identifier for answer in notation.answers)]
    identifiers = sorted({f"${identifier_key(identifier)}" for identifier in named})
    words = [word for answer in notation.answers for word in content_words(answer.definiens)]
    return [*identifiers, *words]


def _clusterings(notations: Sequence[Notation], seed: int, progress: Progress) -> list[list[Cluster]]:
    """The tightest first. A document that shares no feature with another is in no cluster."""
    features = list(map(_features, notations))
    holders = Counter(feature for listed in features for feature in set(listed))
    compared = [index for index, listed in enumerate(features) if any(holders[name] > 1 for name in listed)]
    count = min(len(compared) // FEWEST_DOCUMENTS, MOST_CLUSTERS)
    if count < 2:
        return [[tuple(compared)] if compared else []]
    clusterings = []
    for labels in _labellings([features[index] for index in compared], count, seed, progress):
        clusters = defaultdict(list)
        for index, label in zip(compared, labels, strict=True):
            clusters[label].append(index)
        clusterings.append(list(map(tuple, clusters.values())))
    return clusterings


def _labellings(
    features: Sequence[Sequence[str]], count: int, seed: int, progress: Progress
) -> list[list[int]]:
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    weights = TfidfVectorizer(analyzer=list, sublinear_tf=True).fit_transform(features)
    left, sizes, _ = randomized_svd(weights, min(RANK, *weights.shape), random_state=seed)
    points = normalize(left * sizes)
    starts = max(1, min(STARTS, MOST_WORK // (len(features) * count)))
    runs = []
    for start in range(starts):
        progress(start / starts)
        # Documents that are alike in every feature leave fewer clusters than were asked for, which is right.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            runs.append(KMeans(count, n_init=1, random_state=seed * STARTS + start).fit(points))
    return [run.labels_.tolist() for run in sorted(runs, key=lambda run: run.inertia_)]
