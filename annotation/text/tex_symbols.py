"""What TeX's commands and Unicode's letters mean for finding identifiers."""

import re
import unicodedata


def _commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


SMALL_GREEK = _commands(
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma tau "
    "upsilon phi chi psi omega varepsilon vartheta varkappa varpi varrho varsigma varphi digamma"
)
LETTERS = (
    SMALL_GREEK
    | {"\\" + name[1:].capitalize() for name in SMALL_GREEK if not name.startswith("\\var")}
    | _commands("varGamma varDelta varTheta varLambda varXi varPi varSigma varUpsilon varPhi varPsi varOmega")
    | _commands("ell hbar hslash imath jmath aleph beth gimel wp")
)
NUMBER_SETS = {
    command: rf"\mathbb{{{letter}}}"
    for letter, names in {
        "R": "R reals Reals",
        "N": "N natnums",
        "Z": "Z",
        "Q": "Q",
        "C": "C Complex cnums",
    }.items()
    for command in _commands(names)
}

UPRIGHT = r"\mathrm"
# Each font command with the one that an identifier's name uses; italic is the default, so it has none.
FONTS = {
    **{
        font: font
        for font in _commands("mathrm mathbf mathbb mathcal mathfrak mathscr mathsf mathtt boldsymbol")
    },
    **dict.fromkeys(_commands("mathit mathnormal"), ""),
    **dict.fromkeys(_commands("bm pmb"), r"\boldsymbol"),
    **dict.fromkeys(_commands("bold textbf"), r"\mathbf"),
    **dict.fromkeys(_commands("Bbb mathds mathbbm"), r"\mathbb"),
    r"\frak": r"\mathfrak",
}
BOLD_FONTS = _commands("mathbf boldsymbol")
FONT_SWITCHES = {rf"\{name}": rf"\math{name}" for name in ("rm", "bf", "it", "cal", "sf", "tt")}
ACCENTS = _commands(
    "hat widehat tilde widetilde bar overline underline vec overrightarrow dot ddot dddot check breve acute "
    "grave mathring"
)
FRACTIONS = _commands("frac dfrac tfrac cfrac")
BINOMIALS = _commands("binom dbinom tbinom")
TEXT = _commands("text textrm textit textsf texttt textsc textup textnormal emph mbox hbox operatorname")
# Commands whose first argument is a name, a length or a colour.
SETTINGS = _commands(
    "begin end label ref eqref cite tag color textcolor colorbox pagecolor hspace vspace mspace phantom "
    "hphantom vphantom href url ce pu mathop"
)
ENVIRONMENTS_WITH_COLUMNS = frozenset({"array", "subarray", "tabular", "alignat", "alignat*", "alignedat"})
BLANKS = (
    _commands(", ; : ! > quad qquad displaystyle textstyle scriptstyle scriptscriptstyle left right")
    | _commands("limits nolimits big Big bigg Bigg bigl bigr Bigl Bigr nonumber")
    | {"\\ ", "~"}
)
RELATIONS = _commands(
    "in notin le leq leqslant ge geq geqslant ne neq lt gt ll gg equiv approx sim simeq cong propto subset "
    "subseteq supset supseteq colon to rightarrow mapsto coloneqq triangleq doteq isin"
) | set("=<>:∈≤≥≠≡≈⊂⊆→")
ELLIPSES = _commands("dots ldots cdots dotsc") | set(".…")
FUNCTION_NAMES = frozenset(
    {
        "sin",
        "cos",
        "tan",
        "cot",
        "sinh",
        "cosh",
        "tanh",
        "log",
        "ln",
        "exp",
        "max",
        "min",
        "det",
        "lim",
        "mod",
    }
)

_UNICODE_FONTS = {
    "DOUBLE-STRUCK": r"\mathbb",
    "SCRIPT": r"\mathcal",
    "FRAKTUR": r"\mathfrak",
    "BLACK-LETTER": r"\mathfrak",
    # Last, since script and Fraktur letters come in bold too.
    "BOLD ITALIC": r"\boldsymbol",
    "BOLD": r"\mathbf",
}
_UNICODE_LETTERS = {
    "ε": r"\varepsilon",
    "ϵ": r"\epsilon",
    "φ": r"\varphi",
    "ϕ": r"\phi",
    "ϑ": r"\vartheta",
    "ϱ": r"\varrho",
    "ς": r"\varsigma",
    "λ": r"\lambda",
    "Λ": r"\Lambda",
    "ℓ": r"\ell",
    "ℏ": r"\hbar",
    "ħ": r"\hbar",
    "ℵ": r"\aleph",
}


def letter_name(symbol: str) -> str:
    """How an identifier writes this character or command, or nothing if it is no letter."""
    if symbol in LETTERS:
        return symbol
    if len(symbol) != 1:
        return NUMBER_SETS.get(symbol, "")
    if symbol.isascii():
        return symbol if symbol.isalpha() else ""
    if symbol in _UNICODE_LETTERS:
        return _UNICODE_LETTERS[symbol]
    description = unicodedata.name(symbol, "")
    if greek := re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", description):
        command = "\\" + (greek[2].lower() if greek[1] == "SMALL" else greek[2].capitalize())
        return command if command in LETTERS else ""
    plain = unicodedata.normalize("NFKC", symbol)
    if plain == symbol or unicodedata.category(symbol) not in ("Ll", "Lu") or not letter_name(plain):
        return ""
    font = next((font for word, font in _UNICODE_FONTS.items() if word in description), "")
    return f"{font}{{{letter_name(plain)}}}" if font else letter_name(plain)


def script_kind(character: str) -> str:
    """`_` for a character such as ₁, `^` for one such as ², else nothing."""
    return {"<sub>": "_", "<super>": "^"}.get(unicodedata.decomposition(character).partition(" ")[0], "")
