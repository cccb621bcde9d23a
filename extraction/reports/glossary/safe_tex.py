"""A user's TeX, written anew from a vocabulary that compiles with amsmath and amssymb and runs nothing."""

import re
from collections import deque
from collections.abc import Iterator

from annotation.text import tex_symbols as symbols
from annotation.text.tokenising import find_formulae

LONGEST = 400
DEEPEST = 12
_NAMES = """
    alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi
    psi omega varepsilon vartheta varkappa varpi varrho varsigma varphi digamma Gamma Delta Theta Lambda Xi Pi
    Sigma Upsilon Phi Psi Omega varGamma varDelta varTheta varLambda varXi varPi varSigma varUpsilon varPhi
    varPsi varOmega ell hbar hslash imath jmath aleph beth gimel wp infty partial nabla emptyset varnothing
    prime ast star dagger bullet circ cdot times div pm mp oplus otimes cup cap setminus wedge vee neg land
    lor forall exists top bot perp parallel mid vert Vert langle rangle lbrace rbrace lfloor rfloor lceil
    rceil in notin ni le leq ge geq ne neq ll gg equiv approx sim simeq cong propto subset subseteq supset
    supseteq to mapsto rightarrow leftarrow leftrightarrow Rightarrow Leftarrow Leftrightarrow uparrow
    downarrow colon ldots cdots sum prod int oint bigcup bigcap Re Im sin cos tan cot sinh cosh tanh log ln
    exp max min det lim sup inf arg dim ker deg gcd Pr sharp flat angle triangle odot"""
PLAIN = (
    {f"\\{name}": f"\\{name} " for name in _NAMES.split()}
    | {sign: sign for sign in "+-=()[/,.;:!?*"}
    # Spaced or named, so that Markdown sees no tag, link or table in them, and makeindex no command.
    | {
        "<": "< ",
        ">": "> ",
        "]": "] ",
        "|": r"\vert ",
        r"\|": r"\Vert ",
        r"\{": r"\lbrace ",
        r"\}": r"\rbrace ",
    }
    | {r"\dots": r"\ldots ", r"\lt": "< ", r"\gt": "> ", r"\omicron": "o"}
)
_FONTS = set(symbols.FONTS.values()) - {""} | {r"\mathit"}
ARGUMENTS = {
    **dict.fromkeys((*symbols.ACCENTS - {r"\dddot"}, *_FONTS, r"\sqrt"), 1),
    **dict.fromkeys(symbols.FRACTIONS - {r"\cfrac"} | symbols.BINOMIALS, 2),
}
# These fonts have capitals only, and print another sign for anything else.
_CAPITALS_ONLY = (r"\mathbb", r"\mathcal")
_TOKEN = re.compile(r"\\(?:text(?:rm)?|mbox|operatorname)\s*\{[A-Za-z0-9 .,()-]*\}|\\[A-Za-z]+|\\.|\S")


class _Unknown(Exception):
    """Outside the vocabulary, or not well formed."""


def _row(tokens: deque[str], depth: int) -> str:
    parts = []
    while tokens and tokens[0] != "}":
        base = "{}" if tokens[0] in "^_'" else _atom(tokens, depth)
        primes, scripts = "", dict[str, str]()
        while tokens and tokens[0] in "^_'":
            if (kind := tokens.popleft()) == "'":
                primes += r"\prime "
            elif kind in scripts:
                raise _Unknown
            else:
                scripts[kind] = _argument(tokens, depth)
        written = "".join(
            f"{kind}{{{script}}}"
            for kind, script in (("_", scripts.get("_", "")), ("^", primes + scripts.get("^", "")))
            if script
        )
        # TeX takes a script on an accented group for a second one on its letter.
        parts.append(base + ("{}" if written and re.search(r"[_^]", base) else "") + written)
    return "".join(parts)


def _argument(tokens: deque[str], depth: int) -> str:
    if not tokens or tokens[0] != "{":
        return _atom(tokens, depth + 1)
    tokens.popleft()
    inside = _row(tokens, depth + 1)
    if not tokens:
        raise _Unknown
    tokens.popleft()
    return inside


def _atom(tokens: deque[str], depth: int) -> str:
    if not tokens or depth > DEEPEST:
        raise _Unknown
    if tokens[0] == "{":
        return f"{{{_argument(tokens, depth)}}}" if depth < DEEPEST else _atom(tokens, depth + 1)
    token = tokens.popleft()
    if token in PLAIN or (token.isascii() and token.isalnum()):
        return PLAIN.get(token, token)
    if token.endswith("}") and "{" in token:
        return r"\text" + token[token.index("{") :]
    if (letter := symbols.letter_name(token)) and letter != token:
        tokens.extendleft(reversed(_TOKEN.findall(letter)))
        return _atom(tokens, depth + 1)
    command = (symbols.FONTS.get(token) or token).replace(r"\mathscr", r"\mathcal")
    if command not in ARGUMENTS or (tokens and tokens[0] == "["):
        raise _Unknown
    arguments = [_argument(tokens, depth) for _ in range(ARGUMENTS[command])]
    if command in _CAPITALS_ONLY and not re.fullmatch(r"[A-Z]+", arguments[0]):
        raise _Unknown
    return command + "".join(f"{{{argument}}}" for argument in arguments)


def safe_tex(tex: str) -> str:
    """The same formula, for math mode; or nothing, if any of it is unknown."""
    sized = re.sub(r"\\(?:left|right)\s*\.", "", tex[: LONGEST + 1])
    tokens = deque(token for token in _TOKEN.findall(sized) if token not in symbols.BLANKS)
    try:
        written = _row(tokens, 0).strip()
    except _Unknown:
        return ""
    return "" if tokens or len(tex) > LONGEST else written


def stretches(text: str) -> Iterator[tuple[str, bool]]:
    """The text in pieces, each with whether it is a formula. Those come without their dollar signs."""
    position = 0
    for start, end in find_formulae(text):
        yield text[position:start], False
        yield text[start + 1 : end - 1], True
        position = end
    yield text[position:], False
