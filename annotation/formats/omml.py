"""Word's equations (Office Math Markup) as TeX."""

import re
from itertools import groupby

from annotation.formats import math_writing as tex
from annotation.formats.walking import EQUATION_NUMBER
from annotation.formats.xml_trees import Element, name_of

REMOVED = ("del", "moveFrom")

_STYLES = {"p": "normal", "b": "bold", "bi": "bold-italic"}
# Word numbers an equation that is typed with #(1) at its end.
_NUMBER = re.compile(rf"\\#(?:{EQUATION_NUMBER}|[\d.]*)$")


def attribute(element: Element | None, name: str = "val") -> str | None:
    """By its local name, since strict and transitional files have different namespaces."""
    found = () if element is None else element.items()
    return next((str(value) for key, value in found if str(key).rpartition("}")[2] == name), None)


def is_on(switch: Element | None) -> bool:
    return switch is not None and attribute(switch) not in ("0", "false", "off")


def tex_of(element: Element | None) -> str:
    if element is None:
        return ""
    written = []
    # Word cuts a name into several runs at will.
    for look, children in groupby(_content(element), _look):
        if look is None:
            written += [_structure(child) for child in children]
        else:
            written.append(_run("".join(t.text or "" for run in children for t in run.iter("{*}t")), *look))
    return tex.joined(written)


def _content(element: Element) -> list[Element]:
    shown = []
    for child in element:
        if name_of(child) in ("ins", "moveTo"):
            shown += _content(child)
        elif name_of(child) not in REMOVED and not name_of(child).endswith("Pr"):
            is_removed = child.find("{*}del") is not None and name_of(child) == "r"
            shown += [] if is_removed else [child]
    return shown


def _look(element: Element) -> tuple[str, bool] | None:
    """A run's font, and whether it is ordinary text."""
    if name_of(element) != "r":
        return None
    script = attribute(element.find("{*}rPr/{*}scr")) or "roman"
    style = _STYLES.get(attribute(element.find("{*}rPr/{*}sty")) or "", "")
    return style if script == "roman" else script, is_on(element.find("{*}rPr/{*}nor"))


def _run(characters: str, variant: str, is_text: bool) -> str:
    return tex.text(characters, variant) if is_text else tex.words_and_symbols(characters, variant)


def _structure(element: Element) -> str:
    kind = name_of(element)

    def part(name: str) -> str:
        return "" if is_on(option(f"{name}Hide")) else tex_of(element.find(f"{{*}}{name}"))

    def option(name: str) -> Element | None:
        return element.find(f"{{*}}{kind}Pr/{{*}}{name}")

    def setting(name: str, default: str) -> str:
        value = attribute(option(name))
        return default if value is None else value

    match kind:
        case "sSub" | "sSup" | "sSubSup":
            return tex.scripted(part("e"), part("sub"), part("sup"))
        case "sPre":
            return tex.joined([tex.scripted("", part("sub"), part("sup")), part("e")])
        case "f" if setting("type", "") in ("lin", "skw"):
            return f"{{{part('num')}}}/{{{part('den')}}}"
        case "f":
            return tex.fraction(part("num"), part("den"), bar=setting("type", "") != "noBar")
        case "rad":
            return tex.root(part("e"), part("deg"))
        case "nary":
            operator = tex.scripted(tex.symbols(setting("chr", "∫")), part("sub"), part("sup"))
            return tex.joined([operator, part("e")])
        case "d":
            inside = f" {tex.symbols(setting('sepChr', '|'))} ".join(map(tex_of, element.iterfind("{*}e")))
            return tex.fenced(setting("begChr", "("), inside, setting("endChr", ")"))
        case "limLow":
            return tex.stacked(part("e"), below=part("lim"))
        case "limUpp":
            return tex.stacked(part("e"), above=part("lim"))
        case "acc" | "bar" | "groupChr":
            sign = setting("chr", {"acc": "^", "bar": "¯", "groupChr": "⏟"}[kind])
            below = kind != "acc" and setting("pos", "bot") == "bot"
            base, label = part("e"), tex.symbols(sign)
            limits = (label, "") if below else ("", label)
            return tex.accented(base, sign, below=below) or tex.stacked(base, *limits)
        case "m":
            return tex.table([list(map(tex_of, row.iterfind("{*}e"))) for row in element.iterfind("{*}mr")])
        case "eqArr":
            rows = [_NUMBER.sub("", tex_of(row)) for row in element.iterfind("{*}e")]
            return tex.table([row.split(r"\&") for row in rows], "aligned")
        case "phant" if option("show") is not None and not is_on(option("show")):
            return ""
    return tex_of(element)
