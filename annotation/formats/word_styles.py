"""What Word's styles and direct formatting say about a paragraph or a run."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from annotation.formats.omml import attribute, is_on
from annotation.formats.xml_trees import Element, name_of
from annotation.text.documents import MarkKind

_LONGEST_INHERITANCE = 10
# The Symbol font shows Greek letters and signs in the places of others.
_SYMBOL_FONT = str.maketrans(
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-\xa2\xa3\xa5\xae\xb3\xb4\xb6\xb7\xb9\xba\xbb\xce\xd7\xe5",
    "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ−′≤∞→≥×∂•≠≡≈∈⋅∑",
)


def in_symbol_font(text: str) -> str:
    # Word also stores the font's characters in the private range from U+F000.
    return re.sub("[\uf020-\uf0ff]", lambda sign: chr(ord(sign[0]) - 0xF000), text).translate(_SYMBOL_FONT)


@dataclass(frozen=True, slots=True)
class Look:
    marks: tuple[MarkKind, ...]
    hidden: bool
    symbol_font: bool


class Styles:
    def __init__(self, root: Element | None) -> None:
        styles = () if root is None else root.iterfind("{*}style")
        self._by_id = {attribute(style, "styleId"): style for style in styles}

    def name(self, paragraph: Element) -> str:
        """In lower case. Built-in styles have their English name in every language."""
        key = attribute(paragraph.find("{*}pPr/{*}pStyle")) or ""
        style = self._by_id.get(key)
        return (key if style is None else attribute(style.find("{*}name")) or key).lower()

    def heading_level(self, paragraph: Element) -> int | None:
        if named := re.fullmatch(r"heading ?([1-9])", self.name(paragraph)):
            return int(named[1])
        level = attribute(self._setting(paragraph, "outlineLvl")) or ""
        return int(level) + 1 if re.fullmatch("[0-8]", level) else None

    def is_list_item(self, paragraph: Element) -> bool:
        return attribute(self._setting(paragraph, "numPr/{*}numId")) not in (None, "0")

    def of_run(self, run: Element) -> Look:
        settings = {
            name_of(setting): setting
            for holder in reversed(list(self._holders(run, "r")))
            for setting in holder.iterfind("{*}rPr/*")
        }
        position = attribute(settings.get("vertAlign"))
        found: dict[MarkKind, bool] = {
            "italic": is_on(settings.get("i")),
            "bold": is_on(settings.get("b")),
            "subscript": position == "subscript",
            "superscript": position == "superscript",
        }
        return Look(
            tuple(kind for kind, holds in found.items() if holds),
            hidden=is_on(settings.get("vanish")),
            symbol_font=attribute(settings.get("rFonts"), "ascii") == "Symbol",
        )

    def _setting(self, paragraph: Element, path: str) -> Element | None:
        found = (holder.find(f"{{*}}pPr/{{*}}{path}") for holder in self._holders(paragraph, "p"))
        return next((setting for setting in found if setting is not None), None)

    def _holders(self, element: Element, kind: str) -> Iterator[Element]:
        """The element, its style, and the styles that this is based on."""
        yield element
        key = attribute(element.find(f"{{*}}{kind}Pr/{{*}}{kind}Style"))
        for _ in range(_LONGEST_INHERITANCE):
            if key is None or (style := self._by_id.get(key)) is None:
                return
            yield style
            key = attribute(style.find("{*}basedOn"))
