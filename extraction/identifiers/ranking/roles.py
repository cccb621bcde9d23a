"""What a formula shows of its identifiers: an index, a function, a member of a set."""

import re
from collections import defaultdict
from dataclasses import dataclass

from annotation.text.tex import locate_identifiers

_REACH = 60
_BLANK = re.compile(
    r"\\(?:left|right|[bB]igg?[lr]?|(?:no)?limits|(?:display|text|script)style|q?quad)(?![a-zA-Z])"
    r"|\\[,;:! ]|[\s~&]"
)
_BIG = r"\\(?:sum|prod|coprod|big(?:cup|cap|oplus|otimes|wedge|vee))"
_GROUP = r"(?:\{(?:[^{}]|\{[^{}]*\})*\}|\\?\w)"
_IN = r"(?:,[^,=<>]{1,12}?){0,4}(?:\\in|∈)\{?"
_SET_SIGN = r"(?:\\(?:su[bp]set(?:eq)?|cup|cap|setminus)|[⊂⊆∪∩])"


def _numbers(letter: str) -> str:
    return rf"{_IN}\\(?:(?:mathbb|mathbf|Bbb)\{{?)?{letter}\}}*"


@dataclass(frozen=True, slots=True)
class Role:
    """`before` and `after` match the TeX around an occurrence, without its spacing; `name` the identifier."""

    reason: str
    wordings: tuple[str, ...]
    before: str = ""
    after: str = ""
    name: str = ""


ROLES = {
    "index": Role("its place under a sum or product", ("index",), before=rf"{_BIG}_\{{?(?:\w,|\d\\leq?)?"),
    "bound": Role("its place above a sum or product", ("integer", "number"), rf"{_BIG}(?:_{_GROUP})?\^\{{?"),
    "function": Role("its arguments", ("function",), after=r"\((?:[^()+-]*|[^()]*[,;|][^()]*)\)"),
    "map": Role("its domain and range", ("function", "map"), after=r"(?::|\\colon).*(?:\\to|arrow|→)"),
    "argument": Role("its place as an argument", ("variable",), r"[\w}']\((?:[^()]*[,;])?", r"[,;)]"),
    "differential": Role("its differential", ("variable",), r"(?<![a-z])d|\{d\}|\\partial"),
    "real": Role("its membership of ℝ", ("real number",), after=_numbers("R") + r"(?![\^}])"),
    "complex": Role("its membership of ℂ", ("complex number",), after=_numbers("C") + r"(?![\^}])"),
    "whole": Role("its membership of ℤ", ("integer",), after=_numbers("Z") + r"(?![\^}])"),
    "natural": Role("its membership of ℕ", ("natural number",), after=_numbers("N") + r"(?![\^}])"),
    "tuple": Role("its membership of a space", ("vector",), after=_numbers("[RC]") + r"\^(?!\{[^}]*times)"),
    "array": Role("its rows and columns", ("matrix",), after=_numbers("[RC]") + r"\^\{[^}]*times"),
    "element": Role("its membership of a set", ("element",), after=_IN),
    "container": Role("its members or subsets", ("set",), before=rf"\\in|∈|{_SET_SIGN}"),
    "set": Role("the operations on it", ("set",), after=rf"{_SET_SIGN}|=\\\{{"),
    "angle": Role("its sine or cosine", ("angle",), before=r"\\(?:sin|cos|tan|cot)(?:\^\{?\d\}?)?[({]*"),
    "factorial": Role("its factorial", ("integer", "natural number"), after="!"),
    "modulus": Role("its use in counting", ("integer",), before=r"\\[pb]?mod\{?|binom\{|\\choose"),
    "exponent": Role("its place as an exponent", ("integer", "exponent"), r"\^\{?", r"(?![a-zA-Z\\(])"),
    "transposed": Role("its transpose", ("matrix", "vector"), after=r"\^\{?(?:\\\w+\{)?(?:T|\\top|\\dagger)"),
    "coefficient": Role("the power that it multiplies", ("coefficient",), after=r"[xzt]\^", name=r"[a-c].*"),
    "random": Role(
        "its expectation or probability",
        ("random variable",),
        before=r"(?:E\}?\[|(?:E|[vV]ar|[cC]ov)\}\(|Pr\}?[(\[])",
        name=r"[A-Z].*",
    ),
    "exponential": Role("its power", ("Euler's number", "exponential function"), after=r"\^", name="e"),
    "imaginary": Role(
        "its place in an exponential", ("imaginary unit",), r"(?:e\}?\^\{|exp\()[^{}]*", name="i"
    ),
    "bold": Role("its bold type or arrow", ("vector",), name=r"\\(?:mathbf|boldsymbol|vec)\{\\?[a-z].*"),
    "bold capital": Role("its bold type", ("matrix", "vector"), name=r"\\(?:mathbf|boldsymbol)\{\\?[A-Z].*"),
    "subscript": Role("its use as a subscript", ("index",)),
}
_PATTERNS = {
    key: (re.compile(role.name or ".*"), re.compile(role.after), re.compile(f"(?:{role.before})$"))
    for key, role in ROLES.items()
    if role.name or role.after or role.before
}
_SUBSCRIPT = re.compile(r"_\{([^{}]*)\}")
_LETTER = re.compile(r"\\[a-zA-Z]+|[a-zA-Z]{3,}|[a-zA-Z]")


def roles_in(tex: str) -> dict[str, set[str]]:
    """For each identifier, in order, the keys of its roles."""
    roles: dict[str, set[str]] = defaultdict(set)
    for name, (start, end) in locate_identifiers(tex):
        before = _BLANK.sub("", tex[max(start - _REACH, 0) : start])
        after = _BLANK.sub("", tex[end : end + _REACH])
        roles[name].update(
            key
            for key, (named, following, preceding) in _PATTERNS.items()
            if named.fullmatch(name) and following.match(after) and preceding.search(before)
        )
    subscripts = " ".join(_SUBSCRIPT.findall(" ".join(roles)))
    for letter in roles.keys() & _LETTER.findall(subscripts):
        roles[letter].add("subscript")
    return dict(roles)
