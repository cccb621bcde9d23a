"""The project's parser, and the cache of its parses."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass

from django.conf import settings
from django.db import transaction

from annotation.corpora.models import Sentence
from annotation.corpora.services import batches
from annotation.labels.services import phrases_store
from annotation.text import documents
from defreview.accounts.models import Project
from defreview.errors import Refusal
from defreview.jobs.progress import Progress
from extraction.learning.models import ParserPin, StoredParse
from extraction.syntax import (
    PARSERS,
    Parse,
    Parser,
    ParserChoice,
    ParserUnavailable,
    load_parser,
    obtain_parser,
    phrase_ranges,
)

SENTENCES_PER_BATCH = 200
# A worker's threads share one parser. The lock also keeps two of them from parsing the same sentences.
_parsing = threading.Lock()


@dataclass(frozen=True)
class Syntax:
    """A loaded parser, or none."""

    choice: ParserChoice
    parser: Parser | None

    @property
    def key(self) -> str:
        """The parser's name, in any letter case, and then its versions."""
        return self.parser.version if self.parser else "none"

    def parse(self, sentences: Sequence[documents.Sentence]) -> Sequence[Parse | None]:
        with _parsing:
            return self.parser.parse(sentences) if self.parser else [None] * len(sentences)


NO_SYNTAX = Syntax(ParserChoice("none", "The parser is not here yet."), None)


def syntax_obtain(name: str | None, progress: Progress) -> Syntax:
    """The named parser; with no name, the site's choice or the best that can be had."""
    if settings.PARSER and settings.PARSER not in PARSERS:
        raise Refusal(f"DEFREVIEW_PARSER must be one of {', '.join(PARSERS)}, not “{settings.PARSER}”.")
    try:
        choice = obtain_parser(
            name or settings.PARSER or None, report=lambda step: progress.update(None, step)
        )
        with _parsing:
            return Syntax(choice, None if choice.name == "none" else load_parser(choice.name))
    except ParserUnavailable as error:
        raise Refusal(str(error)) from error


def pin_of(project: Project) -> ParserPin | None:
    return ParserPin.objects.filter(project=project).first()


def _site_pin() -> ParserPin | None:
    """A new project follows the first one that has a parser, and so waits for no download."""
    pins = ParserPin.objects.order_by("pk")
    return (pins.filter(name=settings.PARSER) if settings.PARSER else pins.exclude(name="none")).first()


def parser_is_at_hand(project: Project) -> bool:
    return bool(pin_of(project) or _site_pin())


def syntax_of(project: Project, progress: Progress, *, pin: bool = True) -> Syntax:
    """The project's parser. One that has none gets the site's, which is pinned unless `pin` is false."""
    pinned = pin_of(project)
    if pinned:
        return syntax_obtain(pinned.name, progress)
    followed = _site_pin()
    syntax = syntax_obtain(followed.name if followed else None, progress)
    if pin:
        defaults = {
            "name": syntax.choice.name,
            "reason": followed.reason if followed else syntax.choice.reason,
        }
        ParserPin.objects.get_or_create(project=project, defaults=defaults)
    return syntax


def parses_of(sentences: Sequence[Sentence], syntax: Syntax, progress: Progress) -> list[Parse | None]:
    """Parse and store what is not stored yet."""
    if syntax.parser is None:
        return [None] * len(sentences)
    parses: list[Parse | None] = []
    for batch in batches(sentences, SENTENCES_PER_BATCH):
        progress.update(len(parses) / len(sentences), "Parsing")
        with _parsing:
            stored = StoredParse.objects.filter(sentence__in=batch, parser=syntax.key)
            known = {pk: Parse.from_json(parse) for pk, parse in stored.values_list("sentence", "parse")}
            if missing := [sentence for sentence in batch if sentence.pk not in known]:
                known |= _parse_and_store(missing, syntax.parser, syntax.key)
        parses += [known[sentence.pk] for sentence in batch]
    return parses


def _parse_and_store(sentences: Sequence[Sentence], parser: Parser, key: str) -> dict[int, Parse]:
    pure = {sentence.pk: sentence.pure() for sentence in sentences}
    parses = dict(zip(pure, parser.parse(list(pure.values())), strict=True))
    phrases = {pk: phrase_ranges(pure[pk], parse) for pk, parse in parses.items()}
    with transaction.atomic():
        # Their document may have been deleted while they were parsed.
        living = list(
            Sentence.objects.select_for_update(no_key=True).filter(pk__in=pure).values_list("pk", flat=True)
        )
        rows = [StoredParse(sentence_id=pk, parser=key, parse=parses[pk].to_json()) for pk in living]
        StoredParse.objects.bulk_create(rows, ignore_conflicts=True)
        phrases_store({pk: phrases[pk] for pk in living})
    return parses
