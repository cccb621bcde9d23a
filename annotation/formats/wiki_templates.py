"""The inline templates of the English Wikipedia, as wikitext. Any other template leaves no text."""

import re
from collections.abc import Callable, Mapping

# Arguments by name; those without one are numbered from "1".
Arguments = Mapping[str, str]

_SYMBOLS = {
    "=": "=", "!": "&#124;", "!!": "&#124;&#124;", "pipe": "&#124;", "'": "&#39;", "'s": "&#39;s",
    "ndash": "–", "mdash": "—", "snd": " – ", "spaced ndash": " – ", "·": " · ", "dot": " · ", "nbsp": " ",
    "space": " ", "spaces": " ", "thinsp": " ", "pad": " ", "minus": "−", "times": "×", "pm": "±", "eqm": "⇌",
    "degree": "°", "prime": "′", "pi": "<mathtext>π</mathtext>", "tau": "<mathtext>τ</mathtext>",
    "phi": "<mathtext>φ</mathtext>", "langle": "⟨", "rangle": "⟩",
}  # fmt: skip

# {1} stands for the first argument.
_PATTERNS = {
    name: pattern
    for pattern, names in {
        "{1}": "nowrap, nobr, nobreak, small, smaller, big, larger, smallcaps, small caps, sc, unicode, "
        "abbr, overline, underline, vec, longitem, polytonic, ipa, code, tt, mono, equationnote, nts, "
        "subatomicparticle, subatomic particle, vanchor, visible anchor, sic, num, mp, mbox, "
        "tooltip, oeis2c, mpl, mpl-, dp",
        "{2}": "lang, color, colour, transl, sort",
        "<mathtext>{1}</mathtext>": "math, bigmath, mathbb, mathcal",
        "<mathtext><i>{1}</i></mathtext>": "mvar",
        "<i>{1}</i>": "var, em, italic",
        "<b>{1}</b>": "strong",
        "<i>{1}</i><sub>{2}</sub>": "varsub",
        "<sub>{1}</sub>": "sub, ssub",
        "<sup>{1}</sup>": "sup, smallsup",
        "<sub>{b}</sub><sup>{p}</sup>": "su",
        "<sub>{1}</sub><sup>{2}</sup>": "subsup",
        "×10<sup>{1}</sup>": "e, esp",
        "10<sup>{1}</sup>": "10^",
        "√{1}": "sqrt, radic, radical",
        "&#124;{1}&#124;": "abs, mabs",
        "‖{1}‖": "norm",
        "&#124;{1}⟩": "ket",
        "⟨{1}&#124;": "bra",
        "⟨{1}&#124;{2}⟩": "bra-ket",
        "⟨{1}⟩": "angbr",
        "<i>f</i>/{1}": "f/",
        "c. {1}": "circa",
        "sequence {1} in the OEIS": "oeis",
        "\n\n{1}{text}{quote}\n\n": "quote, cquote, quotation, blockquote, bquote",
        "\n{1}\n": "plainlist, defn, subdefn, theorem",
        "\n:{1}\n": "center, block indent",
        "\n:{2}\n": "numblk",
        "\n:{equation}\n": "equation box 1",
        "\n\n{statement}{math_statement}\n\n": "math theorem",
    }.items()
    for name in names.split(", ")
}


def render_template(name: str, arguments: Arguments) -> str:
    name = " ".join(name.replace("_", " ").lower().split()).removeprefix("template:")
    if name in _SYMBOLS:
        return _SYMBOLS[name]
    if name in _RENDERERS:
        return _RENDERERS[name](arguments)
    if name.startswith("formatnum:"):
        return name.partition(":")[2]
    pattern = "{1}" if name.startswith("lang-") else _PATTERNS.get(name, "")
    return re.sub(r"\{(\w+)\}", lambda slot: arguments.get(slot[1], ""), pattern)


def _numbered(arguments: Arguments) -> list[str]:
    return [value.strip() for key, value in arguments.items() if key.isdigit()]


def _fraction(arguments: Arguments) -> str:
    parts = _numbered(arguments)
    if len(parts) == 1:
        return f"1/{parts[0]}"
    return " ".join([*parts[:-2], "/".join(parts[-2:])])


def _value(arguments: Arguments) -> str:
    number, *errors = _numbered(arguments) or [""]
    if len(errors) == 1 and not errors[0].startswith("("):
        number += "±"
    power = f"×10<sup>{arguments['e']}</sup>" if "e" in arguments else ""
    unit = arguments.get("u") or arguments.get("ul", "")
    per = arguments.get("up") or arguments.get("upl")
    return f"{number}{''.join(errors)}{power} {unit}{f'/{per}' if per else ''}".strip()


def _measure(arguments: Arguments) -> str:
    """The quantity as written, without its conversion."""
    parts = _numbered(arguments)
    is_range = len(parts) > 3 and parts[1] in ("to", "and", "or", "by", "x", "-", "–")
    return " ".join(parts[: 4 if is_range else 2])


def _chemical(arguments: Arguments) -> str:
    written = ""
    for part in _numbered(arguments):
        if part.endswith(("+", "-", "−")) or (part.isdigit() and not written):
            written += f"<sup>{part}</sup>"
        else:
            written += f"<sub>{part}</sub>" if part.isdigit() else part
    return written


def _authors_and_year(arguments: Arguments) -> tuple[str, str]:
    parts = _numbered(arguments)
    if len(parts) > 1:
        return " & ".join(parts[:-1]), parts[-1]
    names = [arguments[key] for key in ("last", "last1", "last2", "last3") if key in arguments]
    return " & ".join(names), arguments.get("year") or arguments.get("year1", "")


def _citation_in_text(arguments: Arguments) -> str:
    authors, year = _authors_and_year(arguments)
    return f"{authors} ({year})" if year else authors


def _citation_if_in_text(arguments: Arguments) -> str:
    return _citation_in_text(arguments) if "txt" in arguments or "txt" in _numbered(arguments) else ""


def _as_of(arguments: Arguments) -> str:
    return f"{'as' if 'lc' in arguments else 'As'} of {arguments.get('1', '')}"


_RENDERERS: dict[str, Callable[[Arguments], str]] = {
    "frac": _fraction,
    "sfrac": _fraction,
    "fraction": _fraction,
    "val": _value,
    "convert": _measure,
    "cvt": _measure,
    "chem": _chemical,
    "gaps": lambda arguments: "".join(_numbered(arguments)),
    "harvtxt": _citation_in_text,
    "harvnb": lambda arguments: " ".join(_authors_and_year(arguments)),
    "harvs": _citation_if_in_text,
    "harvard citations": _citation_if_in_text,
    "as of": _as_of,
}
