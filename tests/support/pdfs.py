"""Writes small PDFs. Every glyph is half an em wide, so that tests can lay out columns by counting."""

import re

FONTS = {
    "r": "Serif-Roman",
    "b": "Serif-Bold",
    "i": "Serif-Italic",
    "t": "Serif-Mono",
    "m": "CMMI10",
    "n": "CMR10",
    "y": "CMSY10",
}
HEIGHT = 800


def text(x, y, words, size=10):
    """`{b:…}` sets a stretch in another of the FONTS, and `{m^:…}` or `{m_:…}` as a script. y runs down."""
    parts = []
    for font, script, styled, plain in re.findall(r"\{(\w)([_^]?):([^}]*)\}|([^{]+)", words):
        shown, scale = styled or plain, 0.7 if script else 1
        rise = {"^": 0.38, "_": -0.17, "": 0}[script] * size
        parts.append(("text", font or "r", size * scale, x, y - rise, shown))
        x += len(shown) * size * scale / 2
    return parts


def column(x, y, lines, size=10):
    """One line below the other; an empty one leaves white."""
    parts = []
    for number, line in enumerate(lines):
        indent = len(line) - len(line.lstrip())
        parts += text(x + indent * size / 2, y + 1.2 * size * number, line.strip(), size)
    return parts


def rule(x, y, width):
    return [("drawn", f"{x} {HEIGHT - y} {width} 0.4 re f")]


def picture():
    return [("drawn", "q 500 0 0 700 50 50 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q")]


def pdf_of(*pages, encrypted=False, turned=False):
    """Each page is a list of what the functions above give. A `turned` one is drawn on its side."""
    pages = [[part for drawn in page for part in drawn] for page in pages]
    used = {letter for page in pages for part in page if part[0] == "text" for letter in part[-1]}
    codes = {chr(code): code for code in range(32, 127)}
    codes |= {letter: 161 + index for index, letter in enumerate(sorted(used - set(codes)))}
    meanings = "".join(
        f"1 beginbfchar <{code:02x}> <{letter.encode('utf-16-be').hex()}> endbfchar\n"
        for letter, code in codes.items()
    )
    fonts = "".join(
        f"/{key} <</Type/Font/Subtype/Type1/BaseFont/{name}/Encoding/WinAnsiEncoding/FirstChar 0/LastChar 255"
        "/Widths 4 0 R/ToUnicode 3 0 R>>"
        for key, name in FONTS.items()
    )
    kids = " ".join(f"{5 + 2 * index} 0 R" for index in range(len(pages)))
    box = f"/MediaBox[0 0 {HEIGHT} 600]/Rotate 90" if turned else f"/MediaBox[0 0 600 {HEIGHT}]"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}{box}/Resources<</Font<<{fonts}>>>>>>",
        _stream(f"begincmap 1 begincodespacerange <00> <ff> endcodespacerange\n{meanings}endcmap"),
        f"[{'500 ' * 256}]",
    ]
    for page in pages:
        content = "\n".join(_drawing(part, codes) for part in page)
        objects.append(f"<</Type/Page/Parent 2 0 R/Contents {len(objects) + 2} 0 R>>")
        objects.append(_stream(f"0 1 -1 0 {HEIGHT} 0 cm\n" * turned + content))
    body, offsets = "%PDF-1.4\n", []
    for number, content in enumerate(objects, 1):
        offsets.append(f"{len(body):010} 00000 n \n")
        body += f"{number} 0 obj\n{content}\nendobj\n"
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>/ID[<01><01>]" * encrypted
    return (
        f"{body}xref\n0 {len(objects) + 1}\n0000000000 65535 f \n{''.join(offsets)}"
        f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R{lock}>>\nstartxref\n{len(body)}\n%%EOF\n"
    ).encode()


def _stream(content):
    return f"<</Length {len(content)}>>\nstream\n{content}\nendstream"


def _drawing(part, codes):
    if part[0] == "drawn":
        return part[1]
    _, font, size, x, y, shown = part
    return (
        f"BT /{font} {size} Tf {x} {HEIGHT - y} Td <{bytes(codes[letter] for letter in shown).hex()}> Tj ET"
    )
