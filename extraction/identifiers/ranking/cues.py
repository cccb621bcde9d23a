"""How a sentence ties a phrase to a mention: "the mass m", "m denotes the mass", "…, respectively"."""

import re
from collections.abc import Iterator
from math import log

from extraction.identifiers.ranking.passages import ARTICLES, MATHEMATICS, PREPOSITIONS, Naming, Passage, Spot
from extraction.syntax.parses import ROOT, Parse

Features = dict[str, float]

NO_CUE = "none"
LONGEST_PATH = 3
FARTHEST_LIST = 5
_BE = r"(?:, )?(?:which |that )?(?:is|are|be|being|was|were|(?:will|can|may|must|to) be)"
_NAMED = "denoted|written|represented|symboli[sz]ed|label?led|designated|indicated|called|termed|named"
_GIVEN = "given|defined|expressed|calculated|computed|obtained|determined|described|estimated|written|found"
_MEANS = (
    "denot|represent|stand|refer|mean|indicat|signif|describ|designat|measur|giv|correspond|specif|characteri"
)
_AFTER = {
    "is": _BE,
    "denotes": rf"(?:, )?(?:which |will |to |{_BE} used to )?(?:{_MEANS})"
    r"(?:e|es|s|ing|y|ies|[sz]es)?(?: for| to)?",
    "is called": rf"(?:{_BE} |[,(] )?(?:called|termed|named|(?:known|referred to|defined|interpreted) as"
    r"|(?:defined|said|taken|assumed) to be)",
    "as": "as|for",
    "colon": "[:=&–—-]",
    "comma": ",",
    "bracket": r"\(",
    "noun follows": "",
}
_BEFORE = {
    "noun precedes": "",
    "comma before": ",(?: say| namely)?",
    "bracket before": r"\(",
    "colon before": ":",
    "is denoted": rf"(?:{_BE} |[,(] )?(?:which )?(?:we )?(?:{_NAMED}|denote)(?: by| as| with)?",
    "is given": rf"(?:(?:{_BE} |, )?(?:{_GIVEN})(?: by| as| to be)?(?: follows| formula| equation| relation)?"
    rf"|{_BE}|becomes|reads|as)(?: [:,])?",
    "by": "by",
    "of": "of",
}
_AFTER_CUES, _BEFORE_CUES = (
    re.compile("|".join(f"({pattern})" for pattern in cues.values())) for cues in (_AFTER, _BEFORE)
)
# The subject of "the energy of a particle at rest is given by" stands far from its formula.
_FAR_CUE = re.compile(rf" (?:({_BEFORE['is denoted']})|({_BEFORE['is given']})|(,|\())$")
_WEAK = (NO_CUE, "of", "by", "as", "comma", "noun follows")
_ASIDE = re.compile(r"\( [^()]* \) ?")
_FILLERS = frozenset(
    re.split(
        r"\s+",
        """a an the all also any both each every following here its just now often respectively simply some
        then therefore three thus two usually " “ ”""",
    )
)
_INTRODUCERS = frozenset({"where", "let", "here", "with", "and", "if", "by", "denote", "define", "suppose"})


def cue_of(passage: Passage, spot: Spot, naming: Naming) -> str:
    if spot.extent[0] < naming.chunk[0]:
        gap = _gap(passage, spot.extent[1], _before_modifiers(passage, spot.extent[1], naming.chunk[0]))
        found = _AFTER_CUES.fullmatch(gap)
        return list(_AFTER)[found.lastindex - 1] if found and found.lastindex else NO_CUE
    gap = _gap(passage, naming.chunk[1], spot.extent[0])
    if (found := _BEFORE_CUES.fullmatch(gap)) and found.lastindex:
        return list(_BEFORE)[found.lastindex - 1]
    if gap.partition(" ")[0] in PREPOSITIONS and (found := _FAR_CUE.search(gap)) and found.lastindex:
        return ("far is denoted", "far is given", "far comma")[found.lastindex - 1]
    return NO_CUE


def is_defining(cue: str) -> bool:
    return cue not in _WEAK


def _gap(passage: Passage, start: int, end: int) -> str:
    words = (
        word
        for token, word in enumerate(passage.words[start:end], start)
        if word not in _FILLERS and passage.tag(token) != "ADV"
    )
    return _ASIDE.sub("", " ".join(words)).strip()


def _before_modifiers(passage: Passage, limit: int, start: int) -> int:
    """Where the noun phrase really begins, as in "an $n$-dimensional, bounded set"."""
    for token in range(start - 1, limit - 1, -1):
        word = passage.words[token]
        if word in ARTICLES:
            return token
        is_modifier = passage.tag(token) in ("ADJ", "ADV", "NUM") or word.endswith("ed") or "-" in word
        if word in ("'s", "’s"):
            return max(limit, token - 1 - (passage.words[token - 1] == MATHEMATICS))
        if not (is_modifier or word in (MATHEMATICS, ",", "and", "(", ")")):
            break
    return start


def respective_chunk(passage: Passage, spot: Spot) -> tuple[int, int] | None:
    """In "x and y are the width and the height", the chunk that has the mention's place in the list."""
    if spot.company < 2:
        return None
    chunks = sorted({each.chunk for each in passage.namings if each.kind in ("whole", "link")})
    lists: list[list[tuple[int, int]]] = []
    for chunk in chunks:
        gap = _gap(passage, lists[-1][-1][1], chunk[0]) if lists else ""
        if gap in (",", "and", ", and"):
            lists[-1].append(chunk)
        elif not (gap == "of" or (lists and chunk[0] < lists[-1][-1][1])):
            lists.append([chunk])
    fitting = [each for each in lists if len(each) == spot.company]

    def distance(each: list[tuple[int, int]]) -> int:
        return max(each[0][0] - spot.extent[1], spot.extent[0] - each[-1][1])

    nearest = min(fitting, key=distance, default=None)
    return nearest[spot.rank] if nearest and distance(nearest) <= FARTHEST_LIST else None


def tie_features(passage: Passage, spot: Spot, naming: Naming, cue: str) -> Features:
    found = dict.fromkeys(_facts(passage, spot, naming, cue), 1.0)
    (start, end), (first, last) = spot.extent, naming.chunk
    between = passage.words[end:first] if start < first else passage.words[last:start]
    found["tie: distance"] = log(1 + len(between))
    if MATHEMATICS in between:
        found["tie: mathematics between"] = 1.0
    if cue == NO_CUE and len(between) <= 3:
        found[f"words: {'after' if start < first else 'before'} {' '.join(between)}"] = 1.0
    if passage.parse:
        found[f"parse: {_path(passage.parse, spot.mention.token, naming.phrase.head)}"] = 1.0
    return found


def _facts(passage: Passage, spot: Spot, naming: Naming, cue: str) -> Iterator[str]:
    words, first = passage.words, naming.chunk[0]
    yield f"tie: {cue}"
    if spot.role != "alone":
        yield f"mention: {spot.role}"
        if is_defining(cue):
            yield f"mention: {spot.role}, defined"
    is_after = spot.extent[0] < first
    yield f"phrase: {naming.kind}"
    yield f"phrase: {naming.kind} {'after' if is_after else 'before'}"
    yield from _shape(passage, naming, is_after)
    opening = words[first - 1] if first else ""
    has_article = opening in ARTICLES
    governor = (words[first - 2] if first > 1 else "") if has_article else opening
    if has_article:
        yield f"phrase: after {'the' if opening == 'the' else 'a'}"
    if governor in PREPOSITIONS:
        yield f"phrase: governed by {'of' if governor == 'of' else 'a preposition'}"
        if cue in ("is given", "far is given", "is denoted", "far is denoted"):
            yield "phrase: not the subject"
    following = spot.extent[1]
    if cue == "noun precedes" and following < len(words):
        is_modifier = words[following] in ("'s", "’s", "-") or passage.tag(following) == "NOUN"
        if is_modifier:
            yield "tie: mention modifies a noun"
    if cue in ("by", "is given") and governor in ("denote", "define", "write", "denoting", "represent"):
        yield "tie: we denote"
    if is_after and is_defining(cue):
        before = words[spot.extent[0] - 1] if spot.extent[0] else "where"
        if before in _INTRODUCERS or before in ",;":
            yield "tie: introduced"
        elif before in PREPOSITIONS:
            yield "tie: mention is not the subject"


def _shape(passage: Passage, naming: Naming, is_after: bool) -> Iterator[str]:
    """Whether the phrase begins and ends where a name would."""
    words, phrase = passage.words, naming.phrase
    if passage.tag(phrase.head) in ("ADJ", "VERB", "ADV") and naming.kind != "link":
        yield f"phrase: head is {passage.tag(phrase.head)}"
    if phrase.start < phrase.head:
        yield f"phrase: begins with {passage.tag(phrase.start)}"
        yield f"words: first {words[phrase.start]}"
    if naming.kind == "part":
        yield f"phrase: lacks {passage.tag(phrase.start - 1)}"
        yield f"words: lacks {words[phrase.start - 1]}"
        if phrase.start < phrase.head:
            yield "phrase: part of several words"
    elif words[phrase.start - 1 : phrase.start] == ["-"] and phrase.start < phrase.head:
        yield "phrase: begins inside a word"
    following = words[phrase.end : phrase.end + 2]
    if following[:1] == ["of"]:
        yield "phrase: before of"
    elif "'s" in following or "’s" in following:
        yield "phrase: possessor"
    if is_after and following:
        kind = "a preposition" if following[0] in PREPOSITIONS else passage.tag(phrase.end) or following[0]
        yield f"phrase: {'long' if phrase.head + 1 < phrase.end else 'short'} before {kind}"


def _path(parse: Parse, start: int, end: int) -> str:
    """The relations from the mention up to the common head, and down to the phrase."""
    up, down = [start], [end]
    for chain in (up, down):
        while len(chain) <= LONGEST_PATH and parse.heads[chain[-1]] != ROOT:
            chain.append(parse.heads[chain[-1]])
    top = next((token for token in up if token in down), None)
    if top is None or up.index(top) + down.index(top) > LONGEST_PATH:
        return "far"
    rising = [f"<{parse.relations[token]}" for token in up[: up.index(top)]]
    return " ".join(rising + [f">{parse.relations[token]}" for token in reversed(down[: down.index(top)])])
