"""A made-up corpus that a CRF learns at once, in wordings that the rules do not know."""

from itertools import product

TERMS = ["ring", "field", "monoid", "lattice", "graph", "tensor", "kernel", "sheaf", "module", "matroid"]
KINDS = ["closed set", "finite family", "linear map", "ordered pair", "small category"]
OPENINGS = ["Here", "Below", "Throughout", "Today"]


def definition_row(term, kind, opening="Here", document="Notes"):
    text = f"{opening} {term} ~ any {kind}."
    start, middle = len(opening) + 1, text.index("any")
    return {
        "document": document,
        "text": text,
        "spans": [
            {"start": start, "end": start + len(term), "label": "term"},
            {"start": middle, "end": len(text) - 1, "label": "definition"},
        ],
        "links": [{"term": 0, "definition": 1}],
    }


def labelled_rows(definitions, document="Notes"):
    """That many definitions, and as many sentences with none."""
    rows = []
    for opening, kind, term in list(product(OPENINGS, KINDS, TERMS))[:definitions]:
        rows.append(definition_row(term, kind, opening, document))
        rows.append(
            {"document": document, "text": f"{opening} we study a {term} and one {kind}.", "spans": []}
        )
    return rows


def unlabelled_rows(count, document="New"):
    return [
        {"document": document, "text": definition_row(f"widget{number}", "closed set")["text"]}
        for number in range(count)
    ]


def gold_row(document, meanings):
    """One formula over two identifiers, complete, and the words that define them."""
    (first, a), (second, b) = meanings.items()
    return {
        "document": document,
        "text": f"We have ${first} = 2 {second}$, where ${first}$ is the {a} and ${second}$ is the {b}.",
        "identifiers": [
            {"identifier": identifier, "fid": 0, "definiens": definiens}
            for identifier, definiens in meanings.items()
        ],
    }
