"""Times labelling and the pages in a project of 1,000,000 sentences, against one of 10,000.

python benchmarks/scale.py W00_dataset.zip FOLDER

Both sites run at once, and are asked in turn. FOLDER keeps their data for the next run, and needs 3 GB.
"""

import argparse
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median

import httpx
from annotators import DefReviewAnnotator, browser_of
from team_site import SENTENCES, SLUG, team_site

SIZES = (10_000, 1_000_000)
STEPS = 100
# With the number of requests for each.
PAGES = {"": 30, "label/": 10, "curate/": 10, "documents/": 5, "work/": 5, "progress/": 1, "agreement/": 1}
SEARCHES = (
    "q=the",
    "q=zyzzyva",
    "q=hidden+markov+model",
    "q=%22language+model%22",
    "q=%CE%BB",
    "q=model&within=term",
    "q=corpus&label=pair&max_confidence=0.6",
    "label=definition",
    "min_confidence=0.5",
    "min_confidence=0.9999",
    "state=open",
    "state=waiting",
    "state=curated&q=zyzzyva",
    "state=excluded",
    "flag=open",
    "person={person}",
    "document={document}&q=model",
)
SEARCH_REPEATS = 3


def compare(title: str, actions: Sequence[Callable[[], object]], repeats: int) -> None:
    seconds: list[list[float]] = [[] for _ in actions]
    for _ in range(repeats):
        for action, times in zip(actions, seconds, strict=True):
            began = time.perf_counter()
            action()
            times.append(time.perf_counter() - began)
    small, large = map(median, seconds)
    print(f"{title:<50}{1000 * small:>12,.1f}{1000 * large:>12,.1f}{large / small:>8.2f}", flush=True)


def step(annotator: DefReviewAnnotator) -> None:
    annotator.save()
    annotator.fetch()


def visit(browser: httpx.Client, page: str) -> None:
    browser.get(f"/p/{SLUG}/{page}", follow_redirects=True).raise_for_status()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("w00", type=Path)
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    small, large = (team_site(options.w00, options.folder / str(n), times=n // SENTENCES) for n in SIZES)
    with small as first, large as second:
        sites = first, second
        annotators = [DefReviewAnnotator(site, site.members[1]) for site in sites]
        leads = [browser_of(site, site.members[0]) for site in sites]
        for annotator in annotators:
            annotator.fetch()
        print(f"{'median milliseconds':<50}{SIZES[0]:>12,}{SIZES[1]:>12,}{'ratio':>8}")
        compare("save and next", [partial(step, annotator) for annotator in annotators], STEPS)
        for page, repeats in PAGES.items():
            compare(f"/p/SLUG/{page}", [partial(visit, lead, page) for lead in leads], repeats)
        last = "SELECT MAX(contributor_id), (SELECT MAX(id) FROM corpora_document) FROM labels_annotation"
        ids = [dict(zip(("person", "document"), site.query(last)[0], strict=True)) for site in sites]
        for search in SEARCHES:
            pages = [f"search/?{search.format(**each)}" for each in ids]
            compare(search, list(map(partial, [visit] * len(sites), leads, pages)), SEARCH_REPEATS)


if __name__ == "__main__":
    main()
