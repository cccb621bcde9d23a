"""A term as a span gives it, cleaned, and the key that its variants share.

Decisions store keys, so a change to `key_of` needs a migration that rewrites them.
"""

import hashlib
import re
import unicodedata
from collections.abc import Mapping

from annotation.corpora.folding import fold
from annotation.text.documents import is_formula
from extraction.scoring.plurals import singular
from extraction.terms import lexicon

LONGEST_PLAIN_KEY = 60
_EDGES = " ,;:.\"“”„«»‘’`'"
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_DANGLING = lexicon.PREPOSITIONS | lexicon.CONJUNCTIONS | lexicon.AUXILIARIES | {"the", "that", "which"}
_CITATION = re.compile(r" ?[(\[][^()\[\]]{0,80}\b(?:19|20)\d\d[a-z]?[)\]]?$")
_ACRONYM = re.compile(r"(?=(?:.*[A-Z]){2})[A-Za-z][A-Za-z\d&.-]{1,11}")
_OPERATOR = re.compile(r"[=<>|^_\\{}\[\]∈∑∏≤≥→×]|\w\(")
_BRITISH = re.compile(r"(al|an|ar|at|en|er|ic|im|or)is(e|ed|er|ing|ation)$")
_IRREGULAR = {"corpora": "corpus", "schemata": "schema", "automata": "automaton", "lexica": "lexicon"}
_GREEK = re.compile(r"[\u0370-\u03ff]")


def _balanced(text: str) -> str:
    for opener, closer in _CLOSERS.items():
        if text.startswith(opener) and text.find(closer) in (-1, len(text) - 1):
            text = text[1:].removesuffix(closer)
        elif text.count(opener) > text.count(closer):
            text = text.removesuffix(opener) if text.endswith(opener) else text + closer
        elif text.count(opener) < text.count(closer):
            text = text.removesuffix(closer)
    return text


def cleaned(term: str, *, is_suggested: bool = False) -> str:
    """Without quotes, article or citation. A model's span also loses what it took along by mistake."""
    term = " ".join(unicodedata.normalize("NFC", term).split())
    text = re.sub(r"([(\[]) | ([)\],])", r"\1\2", term)
    if "$" not in text:
        text = _balanced(_CITATION.sub("", text).strip(_EDGES)).strip(_EDGES)
    words = text.split()
    # A capital "A" may be a name: "A star search".
    if len(words) > 1 and words[0] in ("a", "an", "the", "An", "The"):
        words = words[1:]
    while is_suggested and len(words) > 1 and (words[-1] in _DANGLING or _names_a_symbol(words)):
        words = words[:-1]
    return " ".join(words) or term


def _names_a_symbol(words: list[str]) -> bool:
    """As in "grammar G" and "tree t", but not "vitamin C" or "Model 1"."""
    last = words[-1]
    if last.startswith("(") or not is_symbol(last) or last.isdigit() or is_symbol(" ".join(words[:-1])):
        return False
    return not (len(last) == 1 and last.isupper()) or any(word[0].upper() == last for word in words[:-1])


def is_acronym(word: str) -> bool:
    """Such as CRF, SVMs, PoS and U.S.A., but not WordNet."""
    stem = singular_acronym(word)
    return bool(_ACRONYM.fullmatch(stem)) and sum(map(str.isupper, stem)) > sum(map(str.islower, stem))


def singular_acronym(word: str) -> str:
    return re.sub(r"(?<=[A-Z\d])['’]?s$", "", word).replace(".", "")


def _is_letter_with_index(word: str) -> bool:
    letters = "".join(filter(str.isalpha, word))
    is_alphabetic = all(
        letter.isascii() or _GREEK.match(letter) for letter in unicodedata.normalize("NFKC", letters)
    )
    return is_alphabetic and (len(letters) < 2 or (len(letters) == 2 and not is_acronym(word)))


def is_symbol(spelling: str) -> bool:
    """A formula, a number, a letter with its index, or an expression of such: `N`, `xi`, `P(w | c)`."""
    if is_formula(spelling) and spelling.count("$") == 2:
        return True
    if " " not in spelling and "$" not in spelling and _OPERATOR.search(spelling):
        return True
    return bool(re.match(r"\w+\(", spelling)) or all(map(_is_letter_with_index, spelling.split()))


def _stem(word: str) -> str:
    """A singular that may be no word: "caches" and "cache" must meet, as must "movies" and "movie"."""
    stem = _BRITISH.sub(r"\1iz\2", _IRREGULAR.get(word) or singular(word))
    return re.sub(r"(?<=..)ie$", "y", re.sub(r"(?<=ch)e$", "", stem))


def key_of(spelling: str) -> str:
    """The same for any letter case, hyphens, spaces and number; letters, digits and hyphens only.

    A symbol keeps its case, since `n` is not `N`.
    """
    if is_symbol(spelling):
        form = f"${spelling.replace(' ', '').strip('$')}"
    else:
        words = [
            singular_acronym(word) if is_acronym(word) else word for word in re.split(r"[\s/‐-–-]+", spelling)
        ]
        form = "".join(
            word if "$" in word else fold(word) if is_acronym(word) else _stem(fold(word).removesuffix("'s"))
            for word in words
        )
    plain = re.sub(r"[^a-z0-9]", "", form.lower())[:LONGEST_PLAIN_KEY]
    return plain if plain and plain == form else f"{plain or 'term'}-{digest_of(form)[:8]}"


def best_form(votes: Mapping[str, int]) -> str:
    """Of a term's spellings with their counts: a singular if one was seen, then the commonest."""
    plain = {form: re.sub(r"[\s-]", "", fold(form)) for form in votes}
    seen = set(plain.values())

    def is_plural(form: str) -> bool:
        return form.endswith("s") and not seen.isdisjoint(
            (form[:-1], form[:-2], f"{form[:-3]}y", f"{form[:-2]}is")
        )

    return min(votes, key=lambda form: (is_plural(plain[form]), -votes[form], not form.islower(), form))


def digest_of(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=8).hexdigest()
