"""The first pass over wikitext: templates and links become flat lines, and what is not prose goes.

What is left is text with quotes, entities, list prefixes, headings, HTML tags and `MARKER`s. mwparserfromhell
sees no tags and no quotes, because one that is left open makes it swallow text or rescan the page.
"""

import html
import re
from dataclasses import dataclass, field

import mwparserfromhell
from mwparserfromhell import nodes
from mwparserfromhell.wikicode import Wikicode

from annotation.formats.wiki_templates import render_template

MAX_NESTING = 40

# A formula by its fid, a formula outside the prose, or a link's start (with its target) or end.
MARKER = r"\x02(?P<marker>formula|aside|link|unlink) (?P<value>[^\x02\x03]*)\x03"
_FORMULA_MARKER = re.compile(r"\x02(?:formula|aside) (\d+)\x03")
_HIDDEN_ANGLE = "\x04"
_VERBATIM_OPENING = re.compile(
    r"<!--|<(math|chem|ce|nowiki|pre|source|syntaxhighlight|score|timeline|graph)(\s[^<>]*?)?(/?)>", re.I
)
_APPARATUS_TAG = re.compile(
    r"<(/?)(ref|references|gallery|imagemap|table|includeonly)(?:\s[^<>]*?)?(/?)>", re.I
)
_TABLE_START = re.compile(r"[:\s]*\{\|")
_TABLE_END = re.compile(r"\s*\|\}(?!\})")
_BRACKETS = re.compile(r"\{\{|\}\}|\[\[|\]\]")
_UNCLOSED_URL = re.compile(r"(?<!\[)\[(?=(?:\w{1,12}:|//))(?!(?:[^][\n]|\[\[[^][\n]*\]\])*+\])")
_LANGUAGE = re.compile(r"[a-z]{2,3}(-[a-z]+){0,2}|simple")
_LINK_TRAIL = re.compile(r"(\x02unlink \x03)([a-z]+)")


class NestingError(ValueError):
    """Brackets are nested so deeply, or left open so often, that parsing would take very long."""


@dataclass(slots=True)
class Expansion:
    """`formulae` holds the TeX of each `<math>` tag, and whether the tag asks to be displayed."""

    text: str = ""
    formulae: list[tuple[str, bool]] = field(default_factory=list)
    categories: list[str] = field(default_factory=list)


def expand(wikitext: str) -> Expansion:
    expansion = Expansion()
    text = _without_verbatim(re.sub(r"[\x00-\x08]", "", wikitext), expansion)
    text = _without_tables(_without_apparatus(text))
    _check_nesting(text)
    text = _UNCLOSED_URL.sub("&#91;", text).replace("<", _HIDDEN_ANGLE).replace("{|", "{&#124;")
    text = _flattened(mwparserfromhell.parse(text, skip_style_tags=True), expansion)
    expansion.text = _LINK_TRAIL.sub(r"\2\1", text).replace(_HIDDEN_ANGLE, "<")
    return expansion


def _without_verbatim(text: str, expansion: Expansion) -> str:
    """Take out comments and the tags whose content is not wikitext, in one scan, as MediaWiki does."""
    parts = []
    position = 0
    never_closed = set()
    while opening := _VERBATIM_OPENING.search(text, position):
        parts.append(text[position : opening.start()])
        position = opening.end()
        name = (opening[1] or "").lower()
        if opening[3] or name in never_closed:
            continue
        closing = re.compile(rf"</{name}\s*>" if name else r"-->|\Z", re.I).search(text, position)
        if closing is None:
            never_closed.add(name)
            continue
        content, position = text[position : closing.start()], closing.end()
        if name == "math":
            parts.append(f"\x02formula {len(expansion.formulae)}\x03")
            expansion.formulae.append((content, bool(re.search(r"display\W+block", opening[2] or ""))))
        elif name in ("nowiki", "chem", "ce"):
            parts.append(re.sub(r"[][{}|<>'=*:]", lambda sign: f"&#{ord(sign[0])};", content))
        elif not name and parts[-1].endswith("\n") and text.startswith("\n", position):
            position += 1
    return "".join([*parts, text[position:]])


def _without_apparatus(text: str) -> str:
    """Drop notes, galleries and HTML tables. A tag that is never closed goes alone."""
    parts: list[str] = []
    open_at: dict[str, list[int]] = {}
    position = 0
    for tag in _APPARATUS_TAG.finditer(text):
        parts.append(text[position : tag.start()])
        position = tag.end()
        starts = open_at.setdefault(tag[2].lower(), [])
        if tag[1] and starts:
            start = starts.pop()
            parts[start:] = [_asides("".join(parts[start:]))]
        elif not tag[1] and not tag[3]:
            starts.append(len(parts))
    return "".join([*parts, text[position:]])


def _without_tables(text: str) -> str:
    lines = []
    depth = 0
    for line in text.split("\n"):
        if _TABLE_START.match(line):
            depth += 1
        elif line.startswith("==") and line.rstrip().endswith("=="):
            # The table was left open, or closed by a template.
            depth = 0
        if depth and (end := _TABLE_END.match(line)):
            depth -= 1
            line = line[end.end() :]
        lines.append(_asides(line) if depth else line)
    return "\n".join(lines)


def _check_nesting(text: str) -> None:
    depths = {"{": 0, "[": 0}
    for bracket in _BRACKETS.finditer(text):
        kind = "{" if bracket[0] in ("{{", "}}") else "["
        depths[kind] = max(0, depths[kind] + (1 if bracket[0][0] == kind else -1))
        if sum(depths.values()) > MAX_NESTING:
            near = text[max(0, bracket.start() - 20) : bracket.end() + 20]
            raise NestingError(f"more than {MAX_NESTING} templates or links are open at once, near {near!r}")


def _asides(dropped: str, kept: str = "") -> str:
    """Markers for the formulae of text that is dropped, so that they keep their place in the page."""
    shown = set(_FORMULA_MARKER.findall(kept))
    return "".join(f"\x02aside {fid}\x03" for fid in _FORMULA_MARKER.findall(dropped) if fid not in shown)


def _flattened(code: Wikicode, expansion: Expansion) -> str:
    parts = []
    for node in code.nodes:
        if isinstance(node, nodes.Text | nodes.HTMLEntity | nodes.Tag):
            parts.append(str(node))
        else:
            rendered = _rendered(node, expansion)
            parts += [rendered, _asides(str(node), rendered)]
    return "".join(parts)


def _rendered(node: nodes.Node, expansion: Expansion) -> str:
    if isinstance(node, nodes.Template):
        arguments = {str(p.name).strip(): _flattened(p.value, expansion).strip() for p in node.params}
        return render_template(str(node.name), arguments)
    if isinstance(node, nodes.Wikilink):
        return _link(node, expansion)
    if isinstance(node, nodes.ExternalLink):
        if not node.brackets:
            return _flattened(node.url, expansion)
        return _flattened(node.title, expansion) if node.title else ""
    if isinstance(node, nodes.Heading):
        rule = "=" * int(node.level)
        return rule + _flattened(node.title, expansion) + rule
    return ""


def _link(link: nodes.Wikilink, expansion: Expansion) -> str:
    title = _flattened(link.title, expansion).strip()
    target = " ".join(html.unescape(re.sub(r"\x02.*?\x03|\x04|\d{50,}", "", title)).replace("_", " ").split())
    prefix, colon, rest = (part.strip() for part in target.partition(":"))
    if colon and prefix.lower() == "category":
        if rest:
            expansion.categories.append(rest)
        return ""
    if colon and (prefix.lower() in ("file", "image") or (link.text is None and _LANGUAGE.fullmatch(prefix))):
        return ""
    label = _flattened(link.text, expansion) if link.text else title.lstrip(":")
    return f"\x02link {target.lstrip(':')}\x03{label}\x02unlink \x03"
