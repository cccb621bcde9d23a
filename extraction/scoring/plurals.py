"""The singular of an English noun, by its ending."""

import re

_IRREGULAR = {
    "axes": "axis",
    "bases": "basis",
    "criteria": "criterion",
    "formulae": "formula",
    "indices": "index",
    "matrices": "matrix",
    "phenomena": "phenomenon",
    "simplices": "simplex",
    "vertices": "vertex",
}
_ENDINGS = [
    (re.compile(pattern), singular)
    for pattern, singular in (
        (r"^(series|species|lens|gas|bias|atlas|chaos|.*(?:ss|us|is|ics)|.{,2})$", r"\1"),
        (r"^(lens|gas|bias|atlas|.*(?:ss|x|ch|sh))es$|^(zero)es$", r"\1\2"),
        (r"(thes|analys)es$", r"\1is"),
        (r"^(radi|foc|loc|modul|nucle|tor|annul)i$", r"\1us"),
        (r"^(maxim|minim|extrem|moment|spectr|quant|equilibri)a$", r"\1um"),
        (r"(..)ies$", r"\1y"),
        (r"s$", ""),
    )
]


def singular(word: str) -> str:
    """A word that is no plural comes back as it is."""
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    return next((ending.sub(plain, word) for ending, plain in _ENDINGS if ending.search(word)), word)
