"""Which files of an upload are no documents: figures, styles, and what systems and programs leave behind."""

import posixpath
import re
from collections.abc import Collection
from dataclasses import dataclass

from annotation.formats import pdf
from annotation.formats.archives import Entry
from annotation.formats.naming import title_and_suffix
from annotation.formats.problems import InputError
from annotation.formats.registry import format_by_suffix
from annotation.formats.sources import Source

_SYSTEM = re.compile(
    r"(?:^|/)(?:\.[^/]|__MACOSX/|~\$|(?:thumbs\.db|desktop\.ini|icon[\r\ufffd]"
    r"|(?:annotation|visual|tools|kb_shortcuts)\.conf)$)|~$",
    re.IGNORECASE,
)
_ABOUT_THE_FILES = re.compile(r"(?:00)?readme|licen[cs]e|copying|makefile|latexmkrc", re.IGNORECASE)
_NO_TEXT = re.compile(
    r"\.(?:png|jpe?g|gif|svg|eps|ps|tiff?|bmp|webp|ico|emf|wmf|mp[34]|mov|avi|wav|woff2?|[ot]tf|tfm|pfb"
    r"|sty|cls|clo|bst|bib|bbl|[bc]bx|blg|aux|toc|lo[fgt]|out|fls|synctex|dvi|tikz|pgf|css|js|xsd|xsl|dtd"
    r"|conf|cfg|ini|toml|ya?ml|py|pyc|ipynb|sh|bat|bak|lock)"
)
_FIGURE = re.compile(
    r"(?:^|/)(?:fig|im(?:g|age)|plot|graphic|pic|logo)[^/]*/|(?:^|/)fig[^/]*$", re.IGNORECASE
)
_SENTENCE = re.compile(r"[A-Z]\S*(?: \S+){3,}[.?]")
_WORDS = re.compile(r"[\w.+-]+")


def is_system_litter(path: str) -> bool:
    return bool(_SYSTEM.search(path))


def is_no_document(path: str) -> bool:
    """For a file that came in a folder or an archive, and that nobody chose by itself."""
    title, suffix = title_and_suffix(path)
    return bool(_NO_TEXT.fullmatch(suffix) or _ABOUT_THE_FILES.fullmatch(title))


@dataclass(frozen=True)
class Paper:
    """A LaTeX paper's folder, and the words of its sources, among which are the names of its figures."""

    folder: str
    words: Collection[str]

    @staticmethod
    def words_of(tex: str) -> set[str]:
        return {
            word
            for argument in re.findall(r"\{([^{}\n]{1,300})\}", tex)
            for word in _WORDS.findall(argument)[-1:]
        }

    def holds(self, path: str, entry: Entry) -> bool:
        """Whether the file belongs to the paper. A document of another format may lie beside it."""
        if self.folder and not path.startswith(f"{self.folder}/"):
            return False
        name, (title, suffix) = posixpath.basename(path), title_and_suffix(path)
        if is_no_document(path) or name in self.words or _FIGURE.search(path[len(self.folder) :]):
            return True
        if format := format_by_suffix(path):
            return format.name == "latex" or (
                format.name == "pdf" and (title in self.words or _lacks_prose(entry))
            )
        return suffix not in ("", ".txt", ".json", ".jsonl", ".tsv", ".xml", ".zip", ".tar", ".tgz", ".gz")


def _lacks_prose(entry: Entry) -> bool:
    """A macro may put a figure's name together, so that the sources never spell it out."""
    try:
        record = next(pdf.FORMAT.read(Source(entry.name, entry.open)))
    except Exception as error:
        # If the reader itself fails, it will again, and that is then reported.
        return isinstance(error, InputError)
    return not any(_SENTENCE.fullmatch(sentence.text) for sentence in record.document.sentences)
