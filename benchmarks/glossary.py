"""Time the glossary of a project: a build from nothing, its pages and a decision. Then list its top terms.

    python benchmarks/glossary.py FOLDER PROJECT

FOLDER is a data folder on which no server is running. Whatever this writes to it is rolled back.
"""

import argparse
import os
import time

import django

REPEATS = 5
TOP = 50


def timed(name, work, repeats=REPEATS):
    times = []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), time.process_time()
        work()
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
    wall, cpu = sorted(times)[repeats // 2]
    print(f"{name:<44}{wall:>9.2f}{cpu:>9.2f}", flush=True)


def measure(project):
    from django.db import connection
    from django.db.models import Count
    from django.test import Client

    from defreview.accounts.models import User
    from defreview.accounts.services import contributor_of
    from defreview.jobs.progress import Progress
    from extraction.reports.glossary import services
    from extraction.reports.glossary.building import glossary_refresh
    from extraction.reports.glossary.models import Build, Entry, Pair
    from extraction.reports.glossary.selectors import Listing

    user = User.objects.get_or_create(username="benchmark", is_superuser=True)[0]
    client = Client(headers={"Host": "localhost"})
    client.force_login(user)

    def rebuild():
        Build.objects.filter(project=project).update(basis="")
        glossary_refresh(project=project, progress=Progress())

    def opening(address):
        def open_page():
            assert client.get(f"/p/{project.slug}/{address}").status_code == 200

        return open_page

    print(f"{project.sentences.count():,} sentences on {connection.vendor}; pages: the median of {REPEATS}")
    print(f"{'':<44}{'seconds':>9}{'own CPU':>9}")
    Entry.objects.filter(project=project).delete()
    timed("build from nothing", rebuild, 1)
    timed("rebuild", rebuild, 1)
    listing = Listing(project)
    ids = list(listing.entry_ids())
    top = list(listing.articles(ids[:TOP]))
    lists = ("", "?order=name&page=30", "?q=markov", "?q=e", "?show=differing", "?show=aside")
    pages = [f"glossary/{query}" for query in (*lists, f"{ids[0]}/", "?download=glossary")]
    for address in ("documents/", *pages, "notation/", f"notation/{top[0].pairs[0].document_id}/"):
        timed(address, opening(address))

    def merge_and_undo():
        author = contributor_of(user)
        merged = services.entries_merge(entry=top[1].entry, into=top[0].entry, author=author)
        services.decision_undo(decision=merged, author=author)

    timed("merge the top two, and undo it", merge_and_undo)
    doubts = Pair.objects.filter(project=project).values_list("doubt").annotate(Count("pk")).order_by("doubt")
    print("\nPairs:", ", ".join(f"{count:,} {doubt or 'listed'}" for doubt, count in doubts))
    differing = Listing(project, show="differing").entry_ids().count()
    print(
        f"{len(ids):,} terms, {differing:,} with definitions that differ. By the documents that define them:"
    )
    for article in top:
        print(f"{article.documents:>4} {article.entry}: {article.best.pair.text[:100]}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("project")
    options = parser.parse_args()
    os.environ.update(DEFREVIEW_HOME=options.folder, DJANGO_SETTINGS_MODULE="defreview.settings")
    django.setup()
    from django.db import transaction

    from defreview.accounts.selectors import project_named
    from defreview.jobs.commands import migrate_as_needed

    migrate_as_needed()
    with transaction.atomic():
        measure(project_named(options.project))
        transaction.set_rollback(True)


if __name__ == "__main__":
    main()
