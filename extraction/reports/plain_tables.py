"""Exhibits for a terminal."""

from defreview.exhibits import Exhibit


def markdown(exhibit: Exhibit) -> str:
    """Its title, a table whose columns line up, and its note."""
    lines = [exhibit.columns, *exhibit.shown_rows]
    widths = [max(3, *(len(cell.text) for cell in column)) for column in zip(*lines, strict=True)]
    texts = [
        [
            cell.text.rjust(width) if cell.is_number else cell.text.ljust(width)
            for cell, width in zip(line, widths, strict=True)
        ]
        for line in lines
    ]
    texts.insert(1, ["-" * width for width in widths])
    return "\n".join(
        [exhibit.title, "", *(f"| {' | '.join(line)} |" for line in texts), "", exhibit.note, ""]
    )
