"""The edits that the Gold screen sends, checked and handed to editing.py."""

from typing import get_args
from uuid import UUID

from annotation.corpora.models import Formula
from annotation.corpora.selectors import sentences_of
from annotation.formats.json_fields import Fields
from annotation.gold import editing
from annotation.gold.definientia import Stored
from annotation.gold.log import Step
from annotation.gold.models import DECIDED, MAX_IDENTIFIER, Change, State
from annotation.gold.selectors import concepts_cached
from annotation.gold.wikimedia.items import is_qid
from annotation.text.meanings import Evidence
from defreview.accounts.models import Contributor

KINDS = ("decide", "share", "unshare", "add", "complete", "reopen", "undo", "revert", "flag", "resolve")
MAX_TEXT = 2000
MAX_DEFINIENTIA = 100


def _uuid(fields: Fields, key: str) -> UUID:
    try:
        return UUID(fields.text(key))
    except ValueError as error:
        raise fields.error(f'"{key}" must be a UUID') from error


def _identifier(fields: Fields) -> str:
    if not (identifier := fields.text("identifier", longest=MAX_IDENTIFIER)).strip():
        raise fields.error('"identifier" is empty')
    return identifier


def _place(fields: Fields, formula: Formula) -> list[int] | None:
    place = [fields.as_count(offset, '"place"') for offset in fields.items("place")]
    if not place:
        return None
    first = sentences_of(formula.document).filter(start__lte=place[0]).last()
    # It may end in a later sentence, if a split has cut it since.
    if len(place) != 2 or first is None or not place[0] < min(place[1], first.end):
        raise fields.error('"place" is no stretch of the document')
    return place


def _definiens(fields: Fields, formula: Formula) -> Stored:
    """Text is taken verbatim, or mending one definiens would also tidy its imported neighbours."""
    text, qid = fields.text("text", "", longest=MAX_TEXT), fields.text("wikidata", "")
    if not (is_qid(qid) if qid else text.strip()):
        raise fields.error("a definiens needs words, or an item's QID such as Q11423")
    label = fields.text("label", "", longest=MAX_TEXT) if qid else ""
    if not label and (concept := concepts_cached([qid]).get(qid)):
        label = concept.label
    return Stored(
        text=text or label,
        wikidata=qid,
        label=label,
        evidence=fields.choice("evidence", get_args(Evidence), "unrecorded"),
        place=_place(fields, formula),
        aliases=list(fields.texts("aliases")),
        joined=fields.flag("joined"),
    )


def _definientia(fields: Fields, state: str, formula: Formula) -> list[Stored]:
    listed = fields.children("definientia")
    if bool(listed) != (state == State.DEFINED) or len(listed) > MAX_DEFINIENTIA:
        raise fields.error(f"a defined identifier has 1 to {MAX_DEFINIENTIA} definientia, and any other none")
    return [_definiens(each, formula) for each in listed]


def edit_apply(*, formula: Formula, fields: Fields, author: Contributor) -> None:
    reason = fields.text("reason", "", longest=MAX_TEXT).strip()
    step = Step(author, reason, _uuid(fields, "id"), _uuid(fields, "page"), fields.count("seen"))
    match kind := fields.choice("kind", KINDS):
        case "decide" | "share":
            state = fields.choice("state", (*DECIDED, State.OPEN) if kind == "decide" else DECIDED)
            decide = editing.meaning_set if kind == "decide" else editing.meaning_share
            definientia = _definientia(fields, state, formula)
            decide(
                formula=formula,
                identifier=_identifier(fields),
                state=state,
                definientia=definientia,
                step=step,
            )
        case "unshare":
            editing.meaning_unshare(formula=formula, identifier=_identifier(fields), step=step)
        case "add":
            editing.identifier_add(formula=formula, typed=_identifier(fields), step=step)
        case "complete" | "reopen":
            editing.formula_complete(formula=formula, complete=kind == "complete", step=step)
        case "undo":
            editing.action_undo(document=formula.document, action=_uuid(fields, "undoes"), step=step)
        case "revert":
            changes = Change.objects.filter(document=formula.document, sequence=fields.count("sequence"))
            editing.changes_revert(changes=list(changes), step=step)
        case "flag":
            editing.formula_flag(formula=formula, note=fields.text("note", "", longest=MAX_TEXT), step=step)
        case "resolve":
            editing.flag_resolve(formula=formula, flag=fields.count("flag"))
