"""Users' text, written so that pdflatex prints it and needs no package for it."""

import re
import unicodedata
from functools import cache

_ASCII = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    # Braced, because a bracket or star after `\\` or `\item` would be read as its argument.
    **{character: f"{{{character}}}" for character in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': "''",
    "`": r"\textasciigrave{}",
}
# pylatexenc knows many more, but those need packages or another font encoding.
_TEXT_MACROS = """
    ` ' ^ " ~ = . u v H c d b r i j l L o O aa AA ae AE oe OE ss S P - , dag ddag ldots
    textendash textemdash textquoteleft textquoteright textquotedblleft textquotedblright textellipsis
    textbullet textdegree textpm texttimes textdiv textmu textsection textparagraph textperiodcentered
    textcopyright textregistered texttrademark textsterling texteuro textyen textexclamdown textquestiondown
    textdagger textdaggerdbl textonehalf textonequarter textrightarrow textleftarrow textlangle textrangle"""
_MATH_MACROS = """ensuremath mapsto
    alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi varpi rho
    varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon
    Phi Psi Omega pm mp times div cdot circ ast le leq ge geq ne neq approx sim simeq cong equiv propto ll gg
    in ni notin subset supset subseteq supseteq cup cap emptyset setminus forall exists neg wedge vee land lor
    infty partial nabla sum prod int sqrt langle rangle perp parallel mid oplus otimes ell hbar prime to
    rightarrow leftarrow leftrightarrow Rightarrow Leftarrow Leftrightarrow uparrow downarrow vdash models"""


@cache
def _written(character: str) -> str:
    from pylatexenc.latexencode import get_builtin_uni2latex_dict

    if character.isascii() and character.isprintable():
        return _ASCII.get(character, character)
    if unicodedata.category(character) in ("Cc", "Cf"):
        return ""
    spelling = get_builtin_uni2latex_dict().get(ord(character), "")
    known = _MATH_MACROS if spelling.startswith(r"\ensuremath") else _TEXT_MACROS
    if spelling and set(known.split()).issuperset(re.findall(r"\\([A-Za-z]+|.)", spelling)):
        return f"{{{spelling}}}"
    plainer = unicodedata.normalize("NFKD", character)
    if plainer != character:
        return "".join(_written(part) for part in plainer if not unicodedata.combining(part))
    return f"{{[}}U+{ord(character):04X}{{]}}"


def escaped(text: str) -> str:
    """On one line. A character that LaTeX itself cannot print becomes its code point, as in [U+4E2D]."""
    return "".join(map(_written, " ".join(unicodedata.normalize("NFC", text).split())))
