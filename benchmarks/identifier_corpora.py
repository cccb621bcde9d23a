"""The identifier gold and Symlink of the site in DEFREVIEW_HOME, parsed, for benchmarks."""

import os
import sys
from collections import defaultdict
from dataclasses import replace

import django

from annotation.text import Definiens, Document, GoldFormula, Meaning, Sentence, find_identifiers, tokenise
from annotation.text.documents import is_formula
from extraction.identifiers import Article
from extraction.syntax import load_parser


def articles_in(slug: str) -> list[Article]:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "defreview.settings")
    django.setup()
    from annotation.gold.selectors import documents_with_gold, gold_sequence
    from defreview.accounts.selectors import projects_existing
    from defreview.jobs.commands import TerminalProgress, migrate_as_needed
    from extraction.learning.examples import articles_of
    from extraction.learning.parsing import syntax_obtain

    migrate_as_needed()
    project = projects_existing().filter(slug=slug).first()
    if project is None:
        sys.exit(f"This site has no {slug}. Run `defreview corpora add {slug}` first.")
    progress = TerminalProgress()
    documents = list(documents_with_gold(project))
    articles = articles_of(documents, syntax_obtain("spacy", progress), gold_sequence(project), progress)
    progress.clear()
    return articles


def symlink_parts() -> tuple[list[Article], list[Article]]:
    """The papers for development, and the sealed fifth, which a hash of the arXiv id picks."""
    articles = [by_paragraph(article) for article in articles_in("symlink")]
    from extraction.learning.selection import is_set_aside

    sealed = [is_set_aside(article.document.metadata["arxiv"]) for article in articles]
    development = [article for article, is_sealed in zip(articles, sealed, strict=True) if not is_sealed]
    return development, [article for article, is_sealed in zip(articles, sealed, strict=True) if is_sealed]


def by_paragraph(article: Article) -> Article:
    """Asks about each described identifier at its first formula in the paragraph, and about no other.

    The import puts the gold at the very formula that is described, and splits a word in which a description
    ends. Both would tell a model where to look.
    """
    document, parses = _retokenised(article.document), list(article.parses)
    for index, (old, new) in enumerate(zip(article.document.sentences, document.sentences, strict=True)):
        if old != new:
            [parses[index]] = load_parser("spacy").parse([new])
    paragraphs = {each.fid: document.sentences[each.sentence].paragraph for each in document.formulae}
    firsts: dict[tuple[int, str], int] = {}
    for formula in document.formulae:
        for name in find_identifiers(formula.tex):
            firsts.setdefault((paragraphs[formula.fid], name), formula.fid)
    units: dict[int, dict[str, list[Definiens]]] = defaultdict(lambda: defaultdict(list))
    for gold in article.gold:
        for meaning in gold.meanings:
            fid = firsts.get((paragraphs[gold.fid], meaning.identifier), gold.fid)
            units[fid][meaning.identifier] += meaning.definientia
    asked = (
        GoldFormula(
            f"{document.metadata['arxiv']}-{fid}",
            document.title,
            fid,
            ", ".join(meanings),
            tuple(Meaning(name, "defined", tuple(definientia)) for name, definientia in meanings.items()),
        )
        for fid, meanings in sorted(units.items())
    )
    return Article(document, tuple(parses), tuple(asked))


def _retokenised(document: Document) -> Document:
    def afresh(sentence: Sentence) -> Sentence:
        formulae = [span for span in sentence.tokens if is_formula(sentence.text[slice(*span)])]
        return replace(sentence, tokens=tuple(tokenise(sentence.text, formulae=formulae)))

    sentences = tuple(map(afresh, document.sentences))
    formulae = (
        each
        if each.token is None
        else replace(
            each,
            token=sentences[each.sentence].tokens.index(document.sentences[each.sentence].tokens[each.token]),
        )
        for each in document.formulae
    )
    return replace(document, sentences=sentences, formulae=tuple(formulae))
