"""The glossary and the notation tables as files. In each of them, users' text stays text."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from annotation.corpora.folding import fold
from annotation.corpora.models import Document
from annotation.formats.run_csv import kept_as_text
from defreview.accounts.models import Project
from defreview.latex import escaped
from extraction.reports.glossary.notation import CONFIRMED, SUGGESTED, Meaning, Symbol
from extraction.reports.glossary.safe_tex import safe_tex, stretches
from extraction.reports.glossary.selectors import Article, Definition, source_of, year_of

Table = tuple[Document, Sequence[Symbol]]
WIKIDATA = "http://www.wikidata.org/entity/"
# makeindex, which nomencl needs, drops an entry whose symbol or line is longer than its buffers.
LONGEST_SYMBOL, LONGEST_DESCRIPTION = 900, 8000
# nomencl reads its arguments verbatim, and hands them to makeindex, for which these are commands.
_FOR_MAKEINDEX = {
    r"\{": r"\textbraceleft{}",
    r"\}": r"\textbraceright{}",
    r"\%": r"\symbol{37}",
    "!": r"\symbol{33}",
    "@": r"\symbol{64}",
}
_NOMENCL_HEAD = (
    "% Needs \\usepackage{amsmath,amssymb,nomencl} and \\makenomenclature. Input this file in the document,\n"
    "% and run makeindex NAME.nlo -s nomencl.ist -o NAME.nls before \\printnomenclature can show it.\n"
)


def _status(definition: Definition) -> str:
    return CONFIRMED if definition.is_confirmed else SUGGESTED


def _csv(header: str, rows: Iterable[Sequence[str | int | float]]) -> str:
    file = io.StringIO()
    cells = ([kept_as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    csv.writer(file).writerows([header.split(), *cells])
    return file.getvalue()


def _set(text: str, plain: Callable[[str], str]) -> str:
    """Formulae of the safe vocabulary are kept as formulae, and any other is printed as its source."""
    parts = []
    for stretch, is_tex in stretches(" ".join(text.split())):
        if is_tex:
            parts.append(_formula(stretch, plain))
        else:
            before, words, after = (
                stretch.partition(stretch.strip()) if stretch.strip() else (stretch, "", "")
            )
            parts.append(before + plain(words) + after)
    return "".join(parts)


def _formula(tex: str, plain: Callable[[str], str]) -> str:
    return f"${safe}$" if (safe := safe_tex(tex)) else plain(tex)


def _symbol(symbol: Symbol, plain: Callable[[str], str]) -> str:
    return _formula(symbol.name, plain) if symbol.is_tex else plain(symbol.name)


def _markdown(text: str) -> str:
    signs = re.sub(r"[\\`*_\[\]<>#|~&$]", r"\\\g<0>", " ".join(text.split()))
    # What would open a list, or be taken for an address.
    return re.sub(r"^[-+=]|(?<=^\d)[.)]|(?<=^\d\d)[.)]|:(?=//)", r"\\\g<0>", signs)


def glossary_csv(project: Project, articles: Iterable[Article]) -> str:
    """A row for each definition, an entry's best first."""
    header = "term definition rank status confidence document year sentence acronym variants wikidata key"
    rows = (
        (
            *(article.entry.name, each.pair.text, rank, _status(each)),
            "" if each.is_confirmed or each.pair.confidence is None else round(each.pair.confidence, 3),
            *(each.pair.document.title, year_of(each.pair.document), each.pair.sentence_name),
            *(article.entry.acronym, "; ".join(article.variants), article.entry.wikidata, article.entry.key),
        )
        for article in articles
        for rank, each in enumerate(article.definitions, 1)
    )
    return _csv(header, rows)


def glossary_markdown(project: Project, articles: Iterable[Article]) -> str:
    lines = [f"# Glossary of {_markdown(project.name)}"]
    for article in articles:
        lines += ["", f"## {_set(str(article.entry), _markdown)}", ""]
        also = [_set(each, _markdown) for each in article.variants if each != article.entry.acronym]
        if qid := article.entry.wikidata:
            also.append(f"[{qid}](https://www.wikidata.org/wiki/{qid})")
        lines += [f"Also: {', '.join(also)}", ""] if also else []
        for number, each in enumerate(article.definitions, 1):
            sources = "; ".join(_markdown(source_of(document)) for document in each.documents)
            lines.append(f"{number}. {_set(each.pair.text, _markdown)} — *{sources}*, {_status(each)}")
    return "\n".join([*lines, ""])


def glossary_skos(project: Project, articles: Iterable[Article]) -> str:
    """In Turtle, whose strings are escaped as JSON's are."""

    def literal(text: str) -> str:
        return json.dumps(text, ensure_ascii=False)

    scheme = f"urn:defreview:{project.slug}"
    blocks = [
        "@prefix skos: <http://www.w3.org/2004/02/skos/core#> .\n@prefix dct: <http://purl.org/dc/terms/> .",
        f"<{scheme}> a skos:ConceptScheme ;\n    dct:title {literal(project.name)} .",
    ]
    for article in articles:
        entry, (best, *others) = article.entry, article.definitions
        texts = [
            ("skos:prefLabel", entry.name),
            *(("skos:altLabel", variant) for variant in article.variants),
            ("skos:definition", best.pair.text),
            *(("dct:source", source_of(document)) for document in best.documents),
            ("skos:editorialNote", _status(best)),
            *(("skos:note", f"{x.pair.text} — {source_of(x.pair.document)}, {_status(x)}") for x in others),
        ]
        facts = [f"<{scheme}:{entry.key}> a skos:Concept", f"skos:inScheme <{scheme}>"]
        facts += [f"skos:topConceptOf <{scheme}>", *(f"{name} {literal(text)}" for name, text in texts)]
        facts += [f"skos:exactMatch <{WIKIDATA}{entry.wikidata}>"] if entry.wikidata else []
        blocks.append(" ;\n    ".join(facts) + " .")
    return "\n\n".join(blocks) + "\n"


def _marked(text: str, status: str) -> str:
    """A printed page must not pass a model's guess for a person's word."""
    return text if status == CONFIRMED else f"{text} ({status})"


def glossary_latex(project: Project, articles: Iterable[Article]) -> str:
    """An entry's key is its label for `\\gls`."""
    lines = ["% Needs \\usepackage{amsmath,amssymb,glossaries}. \\input this file in the preamble."]
    for article in articles:
        entry, best = article.entry, article.best
        order = re.sub(r"[^a-z0-9 ]", "", fold(entry.acronym or entry.name))[:60].strip() or entry.key
        text = _set(_marked(best.pair.text.removesuffix("."), _status(best)), escaped)
        name = _set(entry.name, escaped)
        if entry.acronym:
            fields = f"sort={{{order}}}, description={{{name}: {text}}}"
            lines.append(f"\\newacronym[{fields}]{{{entry.key}}}{{{escaped(entry.acronym)}}}{{{name}}}")
        else:
            fields = f"name={{{name}}}, sort={{{order}}}, description={{{text}}}"
            lines.append(f"\\newglossaryentry{{{entry.key}}}{{{fields}}}")
    return "\n".join([*lines, ""])


def _fitted(text: str, write: Callable[[str], str], longest: int) -> str:
    while True:
        written = re.sub(r"\\[{}%]|[!@]", lambda sign: _FOR_MAKEINDEX[sign[0]], write(text))
        if len(written) <= longest:
            return written
        text = text[: len(text) // 2] + "…"


def _nomenclature(entries: Iterable[tuple[str, bool, str]]) -> str:
    """Of names, whether each is TeX, and descriptions. The numbers keep their order."""
    lines = []
    for number, (name, is_tex, description) in enumerate(entries):
        write = _formula if is_tex else _set
        symbol = _fitted(name, partial(write, plain=escaped), LONGEST_SYMBOL)
        text = _fitted(description, partial(_set, plain=escaped), LONGEST_DESCRIPTION)
        lines.append(f"\\nomenclature[a{number:07}]{{{symbol}}}{{{text}}}%\n")
    return _NOMENCL_HEAD + "".join(lines)


def glossary_nomencl(project: Project, articles: Iterable[Article]) -> str:
    return _nomenclature(
        (str(article.entry), False, _marked(article.best.pair.text, _status(article.best)))
        for article in articles
    )


def _meanings(tables: Iterable[Table]) -> Iterator[tuple[Document, Symbol, Meaning]]:
    for document, symbols in tables:
        yield from ((document, symbol, meaning) for symbol in symbols for meaning in symbol.meanings)


def notation_csv(tables: Sequence[Table]) -> str:
    rows = (
        (symbol.name, meaning.text, meaning.status, meaning.wikidata, meaning.source, document.title)
        for document, symbol, meaning in _meanings(tables)
    )
    return _csv("identifier meaning status wikidata inferred_from document", rows)


def notation_markdown(tables: Sequence[Table]) -> str:
    lines = ["# Notation"]
    for table in tables:
        lines += [
            "",
            f"## {_markdown(table[0].title)}",
            "",
            "| Identifier | Meaning | Status |",
            "|---|---|---|",
        ]
        for _, symbol, meaning in _meanings([table]):
            lines.append(
                f"| {_symbol(symbol, _markdown)} | {_set(meaning.text, _markdown)} | {meaning.status} |"
            )
    return "\n".join([*lines, ""])


def notation_nomencl(tables: Sequence[Table]) -> str:
    """With several documents, each line names its own."""
    return _nomenclature(
        (
            symbol.name,
            symbol.is_tex,
            "; ".join(_marked(meaning.text, meaning.status) for meaning in symbol.meanings)
            + (f" — {document.title}" if len(tables) > 1 else ""),
        )
        for document, symbols in tables
        for symbol in symbols
        if symbol.meanings
    )
