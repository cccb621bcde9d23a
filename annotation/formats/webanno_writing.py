"""Writes WebAnno TSV 3.3, with one layer of spans and one of relations."""

import re
from collections import defaultdict

from annotation.formats.foreign_cutting import touched
from annotation.formats.offsets import UTF16, Ruler
from annotation.formats.records import Record
from annotation.formats.stretches import LINK_NAME, whole_stretch

_HEADER = (
    "#FORMAT=WebAnno TSV 3.3\n"
    "#T_SP=webanno.custom.Span|label\n"
    "#T_RL=webanno.custom.Relation|label|BT_webanno.custom.Span\n\n"
)
_ESCAPED_IN_TEXT = re.compile(r"[\\\x00-\x1f]")
_LINK_VALUE = LINK_NAME.replace("_", r"\_")


def write(record: Record) -> dict[str, str]:
    """A document's file, by suffix."""
    stretch = whole_stretch(record, gaps=False)
    text, tokens, ruler = stretch.text, stretch.tokens, Ruler(stretch.text, UTF16)
    sentences = [touched(tokens, start, end) for start, end in stretch.sentences]
    names = [f"{n}-{index - own.start + 1}" for n, own in enumerate(sentences, 1) for index in own]
    covered = [touched(tokens, span.start, span.end) for span in stretch.spans]
    stacks = defaultdict(list)
    for span, own in enumerate(covered):
        for index in own:
            stacks[index].append(span)
    # Only a span that has several rows, or shares its row, carries a number.
    numbered = [span for span, own in enumerate(covered) if len(own) > 1 or len(stacks[own[0]]) > 1]
    numbers = {span: number for number, span in enumerate(numbered, 1)}
    values = [s.label + (f"[{numbers[n]}]" if n in numbers else "") for n, s in enumerate(stretch.spans)]
    sources = defaultdict(list)
    for term, definition in stretch.links:
        ends = numbers.get(term, 0), numbers.get(definition, 0)
        sources[covered[definition][0]].append(names[covered[term][0]] + "[{}_{}]".format(*ends) * any(ends))
    lines = [_HEADER]
    for own in filter(None, sentences):
        words = text[tokens[own[0]][0] : tokens[own[-1]][1]]
        lines.append("\n#Text=" + _ESCAPED_IN_TEXT.sub(r"\\\g<0>", words) + "\n")
        for index in own:
            start, end = tokens[index]
            columns = (
                [values[span] for span in stacks[index]],
                [_LINK_VALUE] * len(sources[index]),
                sources[index],
            )
            offsets = f"{ruler.from_code_points(start)}-{ruler.from_code_points(end)}"
            cells = [names[index], offsets, text[start:end], *("|".join(c) or "_" for c in columns)]
            lines.append("\t".join(cells) + "\t\n")
    return {".tsv": "".join(lines)}
