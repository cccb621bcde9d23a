"""Prodigy's JSON Lines. Offsets count code points, and `token_end` is the last token, not the next."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from annotation.formats.foreign import Answer, ForeignLink, ForeignSpan
from annotation.formats.foreign_cutting import touched
from annotation.formats.json_documents import HOME_KEY, Row, Rows, home_of
from annotation.formats.json_fields import Fields
from annotation.formats.json_rows import identity, json_rows, offset, tool_of, where
from annotation.formats.offsets import CODE_POINTS
from annotation.formats.records import Record
from annotation.formats.sources import Format, Source
from annotation.formats.stretches import LINK_NAME, Stretch, linked_stretches
from annotation.text.documents import Range

_OWN_KEYS = ("tokens", "spans", "relations", "answer", "versions", "sessions", "view_id", "flagged", "model")


def read(source: Source) -> Iterator[Record]:
    rows = Rows(source, CODE_POINTS)
    texts: dict[tuple[str, str, int], Row] = {}
    occurrences: Counter[tuple[str, str, str]] = Counter()
    for fields in json_rows(source):
        author = identity(fields, "_annotator_id") or identity(fields, "_session_id")
        binary = fields.data.get("_view_id") == "ner"
        # Rows with one text are different people's answers; one person's are different places in the corpus.
        text = fields.verbatim("text"), str(fields.child(HOME_KEY).items("position"))
        key = *text, 0 if binary else occurrences[*text, author]
        occurrences[*text, author] += not binary
        if key not in texts:
            private = [name for name in fields.data if name.startswith("_")]
            texts[key] = rows.add(fields, "text", [*_OWN_KEYS, *private])
        answers = texts[key].text.answers
        verdict = "answer" in fields and fields.choice("answer", ("accept", "reject", "ignore"))
        if verdict in ("reject", "ignore"):
            fields.note(f"the answer is {verdict}, so the text comes without this row's labels")
        elif verdict and not binary:
            answers.append(Answer(_spans(fields), _links(fields), "answer", author))
        elif verdict:
            rows.tally.add("yes to one span says nothing of the rest, so it is a suggestion", fields.line)
            if not answers or answers[-1].origin != "model":
                answers.append(Answer(origin="model"))
            answers[-1].spans += _spans(fields)
        elif "spans" in fields:
            model = fields.child("model")
            score = model.number("score") if "score" in model else None
            answers.append(Answer(_spans(fields), _links(fields), "model", identity(model, "name"), score))
    return rows.records()


def _spans(fields: Fields) -> list[ForeignSpan]:
    spans = []
    for span in fields.children("spans"):
        edges, label = _edges(span, fields), identity(span, "label") or span.text("label")
        quote = span.verbatim("text") if "text" in span else None
        spans.append(ForeignSpan((edges,), label, where(span), (edges, label), quote))
    return spans


def _edges(span: Fields, row: Fields) -> Range:
    if "start" in span or "token_start" not in span:
        return offset(span, span.data.get("start")), offset(span, span.data.get("end"))
    tokens, first, last = row.items("tokens"), span.count("token_start"), span.count("token_end")
    if max(first, last) >= len(tokens) or not (
        isinstance(tokens[first], dict) and isinstance(tokens[last], dict)
    ):
        raise span.error(f"the text has no tokens {first}–{last}")
    return offset(span, tokens[first].get("start")), offset(span, tokens[last].get("end"))


def _links(fields: Fields) -> list[ForeignLink] | None:
    if "relations" not in fields:
        return None
    links = []
    for relation in fields.children("relations"):
        ends = [relation.child(key) for key in ("head_span", "child_span")]
        one, other = ((_edges(end, fields), identity(end, "label")) for end in ends)
        links.append(ForeignLink(one, other, where(relation)))
    return links


def write(records: Iterable[Record]) -> Iterator[dict[str, Any]]:
    """People's labels are accepted rows. A model's have no answer, like the rows that Prodigy is given."""
    for number, record in enumerate(records):
        for stretch in linked_stretches(record):
            text = stretch.text
            tokens = [
                {
                    "text": text[start:end],
                    "start": start,
                    "end": end,
                    "id": n,
                    "ws": text[end : end + 1].isspace(),
                }
                for n, (start, end) in enumerate(stretch.tokens)
            ]
            home = home_of(stretch, record.document, number)
            yield {"text": text, "tokens": tokens} | _labels(stretch) | {HOME_KEY: home}


def _labels(stretch: Stretch) -> dict[str, Any]:
    if not (labelling := stretch.labelling):
        return {}
    spans = []
    for span in stretch.spans:
        tokens = touched(stretch.tokens, span.start, span.end)
        spans.append(
            {"start": span.start, "end": span.end, "text": span.text_in(stretch.text), "label": span.label}
            | {"token_start": tokens.start, "token_end": tokens.stop - 1}
        )
    relations = [
        {"head": spans[t]["token_end"], "child": spans[d]["token_end"], "label": LINK_NAME}
        | {"head_span": spans[t], "child_span": spans[d]}
        for t, d in stretch.links
    ]
    row: dict[str, Any] = {"spans": spans, "relations": relations}
    if labelling.origin == "model":
        return row | {"model": {"name": labelling.author, "score": labelling.confidence}}
    return row | {"answer": "accept"} | ({"_annotator_id": labelling.author} if labelling.author else {})


FORMAT = Format("prodigy", "Prodigy", read, recognises=lambda head: tool_of(head) == "prodigy")
