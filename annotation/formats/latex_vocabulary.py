"""What LaTeX's own commands and environments mean for the text. Patterns are those of `arguments`."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import Any, TypeVar

from annotation.formats.manuscript import Style

Value = TypeVar("Value")


def _commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


def _table(groups: dict[Value, str], prefix: str = "\\") -> dict[str, Value]:
    return {prefix + name: value for value, names in groups.items() for name in names.split()}


HEADINGS = _commands("part chapter section subsection subsubsection paragraph subparagraph addchap addsec")
NOTES = _table(
    {
        "*[": "footnote footnotetext caption tablecaption figcaption subcaption sidenote endnote",
        "*{[": "captionof",
    }
)
METADATA = _table(
    {
        "title": "title icmltitle",
        "authors": "author authors icmlauthor",
        "year": "date acmYear copyrightyear pubyear",
        "venue": "journal journalname acmJournal acmConference submitjournal booktitle",
        "categories": "keywords keyword subjclass pacs",
    }
)
CITING = re.compile(r"\\(?:[Cc]ite(?!style|color|indextrue)[a-zA-Z]*|[a-zA-Z]+(?<!no)cites?)")
REFERRING = _commands(
    "ref eqref autoref Autoref cref Cref vref Vref pageref nameref subref labelcref cpageref"
)
STYLES: dict[str, Style] = _table(
    {
        "italic": "emph textit textsl",
        "bold": "textbf",
        "code": "texttt textsf url path nolinkurl",
        "subscript": "textsubscript",
        "superscript": "textsuperscript",
    }
)
SWITCHES: dict[str, Style] = _table(
    {"italic": "em it itshape sl slshape", "bold": "bf bfseries", "code": "tt ttfamily sf"}
)
UPRIGHT = _commands("rm upshape normalfont")
BREAKS = _commands("par newpage clearpage cleardoublepage maketitle appendix bigskip medskip smallskip")
TITLED = {r"\acknowledgments": "Acknowledgments", r"\acknowledgements": "Acknowledgements"}
# A command whose last argument is text has a pattern for the arguments before it.
IGNORED = _table(
    {
        "": "relax protect noindent indent centering raggedright raggedleft sloppy sloppypar fussy "
        "flushbottom raggedbottom makeatletter makeatother long global outer protected tiny "
        "scriptsize footnotesize small normalsize large Large LARGE huge Huge selectfont sffamily "
        "rmfamily scshape sc mdseries textsc textrm textup textmd textnormal text mbox hbox vbox fbox "
        "underline uline centerline allowbreak nobreak phantomsection tableofcontents listoffigures "
        "listoftables frontmatter mainmatter backmatter cprotect onecolumn leavevmode ignorespaces "
        "unskip qed qedhere vfill strut null today expandafter bgroup egroup MakeUppercase "
        "MakeLowercase uppercase lowercase boldmath unboldmath nolinenumbers linenumbers balance "
        "IEEEPARstart IEEEauthorblockN IEEEpeerreviewmaketitle FloatBarrier hline @ / - ! num fnm sur",
        "[": "footnotemark linebreak pagebreak nopagebreak nolinebreak printbibliography hyperref",
        "*{": "label index vspace hspace pagestyle thispagestyle bibliographystyle bibliography nocite "
        "phantom hphantom vphantom graphicspath hypersetup lstset tikzset usetikzlibrary geometry "
        "pagenumbering newtoggle newboolean stepcounter refstepcounter newlength linespread href "
        "hyperlink hypertarget theoremstyle arabic roman alph thanks inst orcid orcidlink orcidID "
        "IEEEauthorblockA IEEEauthorrefmark IEEEmembership fnref corref tnoteref thanksref "
        "altaffilmark tablenotemark includeonly enlargethispage selectlanguage foreignlanguage "
        "facility facilities software opening closing signature received accepted revised "
        "titlerunning authorrunning shortauthors shorttitle sout markright citestyle setcitestyle",
        "*[{": "includegraphics includepdf color textcolor colorbox captionsetup affiliation affil "
        "address institute email ead altaffiliation subtitle todo marginpar addbibresource ccsdesc "
        "setlist",
        "[[": "makebox framebox",
        "{[": "newcounter scalebox",
        "[{{": "rule",
        "{{": "setlength addtolength setcounter addtocounter fontsize altaffiltext markboth resizebox "
        "fcolorbox numberwithin fancypagestyle",
        "{[[": "raisebox",
        "[[[{": "parbox",
        "{{{": "addcontentsline definecolor",
        "*{[{[": "newtheorem",
    }
)
LENGTHS = _commands(
    "vskip hskip kern parindent parskip itemsep baselineskip lineskiplimit tabcolsep arraycolsep looseness "
    "penalty clubpenalty widowpenalty tracingonline pdfoutput spacefactor"
)
SYMBOLS = _table({" ": ", ; : quad qquad space enspace thinspace hfill hfil newline nobreakspace"}) | {
    "\\ ": " ",
    "\\\t": " ",
    **{"\\" + sign: sign for sign in "%&#_${}"},
    **{rf"\{name}": name for name in ("TeX", "LaTeX", "BibTeX", "XeTeX")},
    **_table({"…": "ldots dots textellipsis", ".": "onedot", "/": "slash", "; ": "sep", "§": "S", "¶": "P"}),
    **_table({"'": "textquotesingle", "|": "textbar", ">": "textgreater", "<": "textless"}),
    **_table({"\\": "textbackslash", "~": "textasciitilde", "^": "textasciicircum", "_": "textunderscore"}),
}
ACCENTS = _commands("' ` ^ \" ~ = . u v H c d b r k")
LIGATURES = {"--": "–", "---": "—", "``": "“", "''": "”", "`": "‘", "~": " "}
UNITS = _table(
    {"m": "metre meter milli", "s": "second", "g": "gram", "k": "kilo", "c": "centi", "µ": "micro"}
    | {"n": "nano", "M": "mega", "G": "giga", "Hz": "hertz", "K": "kelvin", "J": "joule", "W": "watt"}
    | {"V": "volt", "A": "ampere", "N": "newton", "Pa": "pascal", "mol": "mole", "L": "litre liter"}
    | {"/": "per", "²": "squared", "³": "cubed", "%": "percent", "°": "degree", "°C": "celsius degreeCelsius"}
    | {"h": "hour", "min": "minute", "B": "byte", "eV": "electronvolt", "Ω": "ohm", "kg": "kilogram"}
)
# Commands that are written in terms of others. The author may define them anew.
SHORTHANDS = r"""
\def\texorpdfstring#1#2{#1} \def\enquote#1{``#1''} \newcommand\twocolumn[1][]{#1}
\def\abstract#1{\begin{abstract}#1\end{abstract}}
\newcommand\lstinputlisting[2][]{\par} \newcommand\inputminted[3][]{\par} \def\verbatiminput#1{\par}
\newcommand\SI[3][]{#2\,\si{#3}} \def\nicefrac#1#2{\ensuremath{{#1}/{#2}}} \let\sfrac\nicefrac
\def\crefrange#1#2{\ref{}--\ref{}} \let\Crefrange\crefrange \newcommand\dataset[2][]{#2}
\def\la{\ensuremath\lesssim} \def\ga{\ensuremath\gtrsim} \def\sun{\ensuremath\odot}
\def\arcsec{\ensuremath{^{\prime\prime}}} \def\arcmin{\ensuremath{^\prime}} \def\degr{\ensuremath{^\circ}}
"""

# A formula's environment, and the one in which KaTeX sets its rows anywhere.
EQUATIONS = _table(
    {
        "": "equation displaymath dmath",
        "aligned": "align eqnarray flalign alignat IEEEeqnarray",
        "gathered": "gather multline",
    },
    "",
)
TABLES = _table(
    {
        "[": "table sidewaystable floattable wraptable",
        "[{": "tabular longtable supertabular deluxetable tblr",
        "{[{": "tabularx tabulary",
    },
    "",
)
FIGURES = frozenset(
    "figure wrapfigure sidewaysfigure SCfigure marginfigure teaserfigure algorithm listing".split()  # noqa: SIM905
)
BIBLIOGRAPHIES = frozenset({"thebibliography", "references"})
UNREAD = BIBLIOGRAPHIES | frozenset(
    "tikzpicture tikzcd picture pspicture pgfpicture circuitikz forest "  # noqa: SIM905
    "algorithmic tabbing xy IEEEbiography IEEEbiographynophoto".split()
)
LISTS = frozenset({"itemize", "enumerate", "description", "compactitem", "compactenum", "list", "trivlist"})
KEYWORDS = frozenset({"keywords", "keyword", "IEEEkeywords"})
INLINE = frozenset({"small", "footnotesize", "sloppypar", "subequations", "linenomath", "inparaenum", "em"})
SECTIONS = _table(
    {"Abstract": "abstract", "Acknowledgments": "acknowledgments acknowledgements acks ack"}, ""
)
ENVIRONMENT_ARGUMENTS = _table(
    {
        "[[[{": "minipage subfigure subtable",
        "{": "letter multicols spacing otherlanguage adjustbox",
        "{{": "list adjustwidth CJK",
        "[{{": "restatable",
    },
    "",
)

# However a paper restyles these, they keep their part in it.
FIXED_COMMANDS = frozenset(
    {*HEADINGS, *NOTES, *METADATA, *BREAKS}
    | _commands("begin end item label ref cite citep citet emph input include bibliography thanks and")
    | _commands("ensuremath xspace else fi [ ] ( ) \\ url href")
)
FIXED_ENVIRONMENTS = frozenset(
    {*EQUATIONS, *TABLES, *FIGURES, *UNREAD, *LISTS, *KEYWORDS, *SECTIONS, "document", "proof"}
)
_KNOWN = FIXED_COMMANDS | {*REFERRING, *STYLES, *SWITCHES, *IGNORED, *LENGTHS, *SYMBOLS, *ACCENTS}


def is_known(command: str) -> bool:
    return command in _KNOWN or bool(CITING.fullmatch(command))


@cache
def _converter() -> Any:
    from pylatexenc.latex2text import LatexNodes2Text

    return LatexNodes2Text()


def symbol(command: str) -> str | None:
    """The character that a command such as `\\ss` or `\\textdagger` stands for."""
    if command in SYMBOLS:
        return SYMBOLS[command]
    text = getattr(_converter().latex_context.get_macro_spec(command[1:]), "simplify_repl", None)
    return text if isinstance(text, str) and text and "%" not in text else None


@lru_cache(maxsize=1024)
def accented(accent: str, letter: str) -> str:
    if not letter:
        return accent[1:] if not accent[1:].isalpha() else ""
    if not re.fullmatch(r"\\?[^\W\d]{1,10}", letter):
        return letter
    return unicodedata.normalize("NFC", _converter().latex_to_text(f"{accent}{{{letter}}}"))
