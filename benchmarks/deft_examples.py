"""The DEFT corpus of the site in DEFREVIEW_HOME, parsed, for the benchmarks that need it."""

import os
import random
import sys
from collections import defaultdict

import django

from extraction.terms import Example


def deft_documents() -> list[list[Example]]:
    """Each document's sentences in reading order. The documents are shuffled, always in the same way."""
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "defreview.settings")
    django.setup()
    from defreview.accounts.selectors import projects_existing
    from defreview.jobs.commands import TerminalProgress, migrate_as_needed
    from extraction.learning.examples import curations_of, examples_of
    from extraction.learning.parsing import syntax_obtain

    migrate_as_needed()
    project = projects_existing().filter(slug="deft").first()
    if project is None:
        sys.exit("This site has no DEFT. Run `defreview corpora add deft` first.")
    progress = TerminalProgress()
    documents = defaultdict(list)
    for example in examples_of(
        curations_of(project), syntax_obtain("spacy", progress), progress, min_documents=0
    ):
        documents[example.document].append(example)
    progress.clear()
    return random.Random(0).sample([documents[name] for name in sorted(documents)], len(documents))
