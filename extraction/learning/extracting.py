"""Running models over files, storing nothing."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import Any

from annotation.corpora.services import batches
from annotation.formats.records import Labelling, Record
from annotation.text.documents import Document
from annotation.text.meanings import Candidate
from annotation.text.tex import find_identifiers
from defreview.accounts.models import Project
from defreview.errors import Refusal
from defreview.jobs.progress import Progress
from extraction.identifiers import Article, Linker
from extraction.identifiers.articles import CandidateLists
from extraction.learning.methods import IDENTIFIERS, TERMS, Method, method_of
from extraction.learning.parsing import SENTENCES_PER_BATCH, Syntax
from extraction.learning.selectors import live_version, opened, usable_archive, versions_of
from extraction.learning.thresholds import threshold_of
from extraction.syntax import Parse
from extraction.terms import Example, Labeller, contexts_in


@dataclass(frozen=True)
class Extractor:
    syntax: Syntax
    labeller: Labeller
    labeller_title: str
    linker: Linker
    linker_title: str
    # The project's threshold for a trained term model, in per cent.
    threshold: int | None = None

    def extract(self, document: Document, progress: Progress) -> Record:
        parses: list[Parse | None] = []
        for batch in batches(document.sentences, SENTENCES_PER_BATCH):
            progress.update(len(parses) / len(document.sentences), f"Parsing “{document.title}”")
            parses += self.syntax.parse(batch)
        examples = [
            Example(sentence, parse, context=context)
            for sentence, parse, context in zip(
                document.sentences, parses, contexts_in(document), strict=True
            )
        ]
        is_trained = self.labeller_title != TERMS.baseline
        predictions = (
            found.at(self.threshold if is_trained else None) for found in self.labeller.predict(examples)
        )
        labellings = {
            index: Labelling(
                found.labels, "model", self.labeller_title, found.confidence if is_trained else None
            )
            for index, found in enumerate(predictions)
        }
        candidates = self.linker.predict(Article(document, tuple(parses)))
        return Record(_with_ids(document), labellings, candidates=tuple(_by_formula(document, candidates)))


def _by_formula(document: Document, candidates: Sequence[Candidate]) -> Iterator[Candidate]:
    """Each formula lists its identifiers' meanings. An identifier that is in none has no fid."""
    lists = CandidateLists(candidates)
    in_formulae = set()
    for formula in document.formulae:
        for identifier in find_identifiers(formula.tex):
            in_formulae.add(identifier)
            for answer in lists.answers(identifier, formula.fid):
                yield replace(answer, fid=formula.fid)
    yield from (each for each in candidates if each.answer and each.identifier not in in_formulae)


def _with_ids(document: Document) -> Document:
    """The same file gives the same ids."""
    sentences = []
    for index, sentence in enumerate(document.sentences):
        digest = hashlib.sha256(f"{document.title}\n{index}\n{sentence.text}".encode()).hexdigest()
        sentences.append(replace(sentence, id=sentence.id or f"s_{digest[:12]}"))
    return replace(document, sentences=tuple(sentences))


def _model(
    stack: ExitStack, method: Method, names: Sequence[str], project: Project | None, syntax: Syntax
) -> tuple[Any, str]:
    named = {name for name in names if method_of(name) is method}
    if len(named) > 1:
        raise Refusal(f"Choose one model for {method.task}, not {' and '.join(sorted(named))}.")
    name = named.pop() if named else ""
    if name in method.trained:
        version = project and versions_of(project, method.task).filter(name=name).first()
        if not version and name != method.baseline:
            slug = project.slug if project else "PROJECT"
            raise Refusal(
                f"{name} must be trained first: run `defreview train {slug} --model {name}`, "
                f"and give --project {slug}."
            )
    else:
        version = live_version(project, method.task) if project and not name else None
    if not version:
        return method.make(name or method.baseline, 0), name or method.baseline
    if not (archive := usable_archive(version, syntax.key)):
        raise Refusal(
            f"{version} was trained with another parser or release, or its file is damaged. "
            f"Run `defreview train {version.project.slug} --model {version.name}`."
        )
    return stack.enter_context(opened(version, archive)), str(version)


@contextmanager
def extractor_for(project: Project | None, names: Sequence[str], syntax: Syntax) -> Iterator[Extractor]:
    """The named models; for a task with none named, the project's live one, or else the baseline."""
    with ExitStack() as stack:
        yield Extractor(
            syntax,
            *_model(stack, TERMS, names, project, syntax),
            *_model(stack, IDENTIFIERS, names, project, syntax),
            threshold_of(project) if project else None,
        )
