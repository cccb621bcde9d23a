"""Reads a wiki page's source into sentences, with its formulae, marks, sections and categories."""

import re
from collections.abc import Iterator

from annotation.formats.decoding import storable
from annotation.formats.naming import title_and_suffix
from annotation.formats.problems import InputError
from annotation.formats.records import Record
from annotation.formats.sources import Format, Source
from annotation.formats.wiki_expansion import Expansion, NestingError, expand
from annotation.formats.wiki_inline import ATTRIBUTES, write_line
from annotation.text.composing import Passage, compose
from annotation.text.documents import Document
from annotation.text.splitting import SentenceTooLongError
from annotation.text.tokenising import find_formulae

# MediaWiki's own limit.
MAX_PAGE_LENGTH = 2 * 1024 * 1024

_MARKUP = re.compile(r"\[\[[^\W\d][^][\n]*\]\]|'''\w[^'\n]*'''|\{\{\w+\||^==[^=\n]+==+$", re.MULTILINE)
_ASIDES = re.compile(r"\x02aside \d+\x03")
_HEADING = re.compile(r"(={1,6})(.+)\1\s*")
_BLOCK_TAG = re.compile(rf"<(/?)(blockquote|center|dd|div|dl|dt|h[1-6]|hr|li|ol|p|poem|ul){ATTRIBUTES}", re.I)
_LINE_BREAK = re.compile(r"</?br\s*/?>", re.I)
_NOT_PROSE = re.compile(r"\s*(?:\||!|-{4}|\}\}\s*$|#redirect)", re.I)
_END_MATTER = re.compile(
    r"(?:(?:see also|references?|external links?|further readings?|(?:foot|end)?notes|bibliography|citations"
    r"|sources|literature|works cited|(?:general|other|cited|historical) (?:references|sources))"
    r"(?: and |, )?)+:?",
    re.I,
)
_RELATION = re.compile(
    r"[=<>≤≥≈≡∝→]|\\(?:[lg]eq?|approx|equiv|sim|propto|to|rightarrow|mapsto|begin)(?![a-z])"
)
_EXPLANATION = re.compile(r"\b(?:is|are|be|denotes?|represents?|means?|stands?)\b")
_WORD = re.compile(
    r"\b(?!(?:and|for|all|with|where|when|otherwise|sin|cos|tan|log|exp|mod|max|min|det|lim)\b)[A-Za-z][a-z]{2,}"
)


def recognises(head: str) -> bool:
    # TeX has double brackets and braces too, so beside $…$ formulae they do not speak for a wiki.
    return (
        "</math>" in head or "</ref>" in head or bool(_MARKUP.search(head) and not any(find_formulae(head)))
    )


def read(source: Source) -> Iterator[Record]:
    title = title_and_suffix(source.name)[0].replace("_", " ")
    yield Record(read_page(source.text(), title, source.name, None))


def read_page(text: str, title: str, source: str, line: int | None) -> Document:
    """The page as a document that may have no sentence; `source` and `line` say where it stands."""
    if len(text) > MAX_PAGE_LENGTH:
        raise InputError(source, line, f"the page is longer than the limit of {MAX_PAGE_LENGTH:,} characters")
    try:
        expansion = expand(storable(text))
        passages, sections = _passages(expansion)
        metadata = {"categories": list(dict.fromkeys(expansion.categories))}
        return compose(title, passages, tuple(sections), metadata).document
    except (NestingError, SentenceTooLongError) as error:
        raise InputError(source, line, str(error)) from error


def _passages(expansion: Expansion) -> tuple[list[Passage], list[str]]:
    passages = [Passage()]
    sections: list[str] = []
    section = None
    skipped_level = None
    in_prose = False
    after_blank = True
    for line in _lines(expansion.text):
        visible = _ASIDES.sub("", line)
        heading = _HEADING.fullmatch(visible)
        if heading:
            level, title = len(heading[1]), _plain(heading[2], expansion)
            if skipped_level is None or level <= skipped_level:
                skipped_level = level if _END_MATTER.fullmatch(title) else None
            if skipped_level is None:
                section = len(sections)
                sections.append(title)
        if heading or skipped_level or not visible.strip() or _NOT_PROSE.match(visible):
            for fid in map(int, re.findall(r"\x02(?:formula|aside) (\d+)", line)):
                passages[-1].write_formula(fid, expansion.formulae[fid][0], aside=True)
            in_prose, after_blank = False, True
            continue
        prefix = visible[: len(visible) - len(visible.lstrip("*#:;"))]
        if prefix or not in_prose:
            passages.append(Passage("item" if prefix else "prose", after_blank, section))
        passage = passages[-1]
        passage.write(" ")
        write_line(passage, line.replace(prefix, "", 1), expansion.formulae)
        if (prefix or not in_prose) and _is_display(passage, prefix):
            passage.kind = "display"
            for formula in passage.formulae:
                formula.display |= formula.start == 0 < formula.end
        in_prose, after_blank = passage.kind == "prose", False
    return passages, sections


def _lines(text: str) -> Iterator[str]:
    """The lines, with HTML blocks and forced breaks written as wikitext."""

    def as_wikitext(tag: re.Match[str]) -> str:
        return "\n" + ("\n" if tag[1] else {"li": "*", "dd": ":", "center": ":"}.get(tag[2].lower(), "\n"))

    for line in _BLOCK_TAG.sub(as_wikitext, text).split("\n"):
        first, *others = _LINE_BREAK.split(line)
        yield first
        yield from (":" + other for other in others if other.strip())


def _plain(line: str, expansion: Expansion) -> str:
    passage = Passage()
    write_line(passage, line, expansion.formulae)
    return passage.text.strip()


def _is_display(passage: Passage, prefix: str) -> bool:
    """Whether a line is a displayed formula, and not an explanation such as ": $m$ is the mass"."""
    if prefix.strip(":"):
        return False
    text = passage.text
    formulae = [formula for formula in passage.formulae if formula.end > formula.start]
    edges = [0, *(edge for formula in formulae for edge in (formula.start, formula.end)), len(text)]
    prose = " ".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    leading = formulae[0].tex if formulae and formulae[0].start == 0 else ""
    if not prefix:
        return bool(leading) and not prose.strip(" ,.;")
    if _EXPLANATION.search(prose):
        return False
    if not _WORD.search(prose):
        return bool(formulae or passage.marks or _RELATION.search(prose))
    return bool(_RELATION.search(leading)) and not leading.endswith("=")


FORMAT = Format("wikitext", "Wikitext", read, (".wiki", ".wikitext", ".mediawiki"), recognises)
