"""From pairs and people's decisions to entries."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from annotation.corpora.folding import fold
from annotation.corpora.models import Document
from extraction.reports.glossary.acronyms import is_phrase
from extraction.reports.glossary.models import Decision, Entry, Pair
from extraction.reports.glossary.ranking import pairs_rank
from extraction.reports.glossary.spellings import best_form, is_acronym, key_of, singular_acronym

Action = Decision.Action
# What an entry takes over from one that is merged into it, unless it has its own.
INHERITED = (Action.PREFER, Action.LINK)
# What a decision copies of the pair that it prefers.
COPIED = (
    *("digest", "term", "term_start", "term_end", "definition", "definition_start", "definition_end"),
    *("spelling", "long_form", "acronym", "is_symbol", "bare_from"),
)


@dataclass
class Group:
    """An entry in the making, with the last decision of each kind on it."""

    key: str
    pairs: list[Pair] = field(default_factory=list)
    decided: dict[str, Decision] = field(default_factory=dict)
    # What a merge or a split called it, when it had no pair to take a name from.
    called: str = ""

    def value(self, action: Decision.Action) -> str:
        return self.decided[action].value if action in self.decided else ""

    def call(self, name: str) -> None:
        """One that has pairs is named by them, or else an undone rename would live on in a later merge."""
        if not self.pairs:
            self.called = self.called or name


class _Replay:
    """`heirs` gives, for the sentence of a decision, those that hold its text today."""

    def __init__(
        self, pairs: Iterable[Pair], moved: Mapping[str, str], heirs: Mapping[int, set[int]]
    ) -> None:
        self.groups: dict[str, Group] = {}
        self.moved, self.heirs = dict(moved), heirs
        self.merged: dict[str, str] = {}
        for pair in pairs:
            pair.wording = ""
            self.group(pair.found_key).pairs.append(pair)

    def group(self, key: str) -> Group:
        while key in self.merged:
            key = self.merged[key]
        return self.groups.setdefault(key, Group(key))

    def stands_in(self, pair: Pair, decision: Decision) -> bool:
        return pair.sentence_id in self.heirs[decision.sentence_id or 0]

    def apply(self, decision: Decision) -> None:
        source = self.group(self.moved.get(decision.key, decision.key))
        if decision.action == Action.MERGE:
            self.merge(source, self.group(self.moved.get(decision.target, decision.target)), decision)
        elif decision.action == Action.SPLIT:
            self.split(source, decision)
        elif decision.action == Action.LINK and not decision.value:
            source.decided.pop(Action.LINK, None)
        elif decision.action != Action.PREFER or (
            decision.sentence and decision.sentence.document.state == Document.State.READY
        ):
            source.decided[decision.action] = decision

    def merge(self, source: Group, target: Group, decision: Decision) -> None:
        if source is not target:
            inherited = {kind: each for kind, each in source.decided.items() if kind in INHERITED}
            target.decided = inherited | target.decided
            target.call(decision.value)
            target.pairs += source.pairs
            self.merged[source.key] = target.key
            del self.groups[source.key]

    def split(self, source: Group, decision: Decision) -> None:
        # The entry may have been merged into another, by hand or as an acronym, and now stands alone again.
        # A single definition, though, follows the acronym that it was moved to.
        if decision.spelling:
            self.moved.pop(decision.target, None)
        self.merged.pop(decision.target, None)
        target = self.group(self.moved.get(decision.target, decision.target))
        target.call(decision.value)
        pairs, source.pairs = source.pairs, []
        for pair in pairs:
            is_taken = (
                pair.spelling == decision.spelling if decision.spelling else self.stands_in(pair, decision)
            )
            (target if is_taken else source).pairs.append(pair)
        if (chosen := source.decided.get(Action.PREFER)) and (
            (chosen.pair or {})["spelling"] == decision.spelling
            or self.heirs[chosen.sentence_id or 0] & self.heirs[decision.sentence_id or 0]
        ):
            target.decided.setdefault(Action.PREFER, source.decided.pop(Action.PREFER))

    def prefer(self, group: Group) -> None:
        """Mark the chosen definition, and bring it back if no label holds it any more."""
        if (decision := group.decided.get(Action.PREFER)) and decision.sentence and decision.pair:
            alike = (pair for pair in group.pairs if pair.definition == decision.pair["definition"])
            pair = next((pair for pair in alike if self.stands_in(pair, decision)), None)
            if pair is None:
                pair = Pair(
                    project_id=decision.project_id,
                    document_id=decision.sentence.document_id,
                    sentence_id=decision.sentence.pk,
                    origin=Pair.Origin.KEPT,
                    **decision.pair | {"digest": f"kept-{decision.pk}", "found_key": group.key},
                )
                group.pairs.append(pair)
            pair.wording = decision.value


def groups_of(
    pairs: Iterable[Pair],
    decisions: Sequence[Decision],
    moved: Mapping[str, str],
    heirs: Mapping[int, set[int]],
) -> list[Group]:
    """The entries that have a pair, each with its pairs ranked."""
    replay = _Replay(pairs, moved, defaultdict(set, heirs))
    for decision in decisions:
        replay.apply(decision)
    for group in replay.groups.values():
        replay.prefer(group)
        pairs_rank(group.pairs)
        for pair in group.pairs:
            pair.folded = fold(pair.text)
    return [group for group in replay.groups.values() if group.pairs]


def _best_spelling(pairs: Sequence[Pair]) -> str:
    """A term that opens its sentence has no vote, since its capital may say nothing."""
    votes: Counter[str] = Counter()
    for pair in pairs:
        form = pair.long_form or pair.spelling
        form = singular_acronym(form) if is_acronym(form) else form
        votes[form] += 0 if pair.term_start == 0 and form == pair.term else 1
    return best_form(votes)


def entry_of(group: Group, project_id: int) -> Entry:
    own = [pair for pair in group.pairs if pair.found_key == group.key and pair.origin != Pair.Origin.KEPT]
    name = group.value(Action.NAME) or group.called or _best_spelling(own or group.pairs)
    acronyms = Counter(pair.acronym for pair in group.pairs if pair.acronym)
    acronym = min(acronyms, key=lambda each: (-acronyms[each], each), default="")
    if acronym and (key_of(acronym) == key_of(name) or acronym in name or not is_phrase(name)):
        acronym = ""
    spellings = {fold(form) for pair in group.pairs for form in (pair.spelling, pair.long_form, pair.acronym)}
    return Entry(
        project_id=project_id,
        key=group.key,
        name=name,
        acronym=acronym,
        folded="".join(f"{form}\n" for form in (fold(name), *sorted(spellings - {"", fold(name)}))),
        wikidata=group.value(Action.LINK),
        is_hidden=Action.HIDE in group.decided,
    )
