"""Fonts that draw boxes, ticks and Greek letters in the places of ordinary characters."""

import re

_WINGDINGS = dict(zip("opqr¨xýþûüJLßàáâçè()*", "☐☐☐☐☐☒☒☑✗✓☺☹←→↑↓←→☎☎✉", strict=True)) | dict(
    zip("lmn¡¤§\x9f", "●○■○◉▪•", strict=True)
)
_SYMBOL = dict(
    zip(
        "abcdefghiklmnpqrstuwxyzDFGLPQSW£³¹±´¸»°®¬¥Ö·ÒÓÔ-",
        "αβχδεφγηικλμνπθρστυωξψζΔΦΓΛΠΘΣΩ≤≥≠±×÷≈°→←∞√•®©™−",
        strict=True,
    )
)
_FONTS = {
    "wingdings": _WINGDINGS,
    "wingdings 2": dict(zip("OPQRST£*0\x97\x98\x99\x9a¢", "✗✓☒☑☒☒☐☐☐•●○○■", strict=True)),
    "webdings": dict(zip("acrg", "✓☐✗■", strict=True)),
    "symbol": _SYMBOL,
}
_PRIVATE = re.compile("[\uf020-\uf0ff]")
_BOXES = frozenset("☐☑☒✓✔✗✘")


def translated(text: str, font: str) -> str:
    """Text as it looks in that font."""
    known = _FONTS.get(font.strip("'\" ").lower())
    return text if known is None else "".join(_glyph(character, known) for character in text)


def private(text: str, font: str) -> str:
    """The same, for a font that applies only to Unicode's private characters."""
    return _PRIVATE.sub(lambda match: translated(match[0], font), text) if font else text


def bullet(text: str, font: str = "") -> str:
    """The marker of a list item: a box or tick says something, and any other bullet is as good as the next."""
    shown = translated(text, font).strip()
    return f"- {shown}" if shown in _BOXES else "-"


def _glyph(character: str, known: dict[str, str]) -> str:
    plain = chr(ord(character) - 0xF000) if _PRIVATE.match(character) else character
    # Symbol's digits and brackets are what they seem. An unknown picture must not read as a letter.
    return known.get(plain) or (plain if known is _SYMBOL or plain.isspace() or plain > "\xff" else "•")


def field_symbol(instruction: str) -> str:
    """What a Word field draws that stores no result: a symbol, or one character over another, as in a ticked box."""
    if symbol := re.match(r'\s*SYMBOL\s+(\d{1,3})\s.*?\\f\s+"([^"]+)"', instruction, re.I):
        return translated(chr(int(symbol[1])), symbol[2])
    if overlay := re.match(r"\s*EQ\s+\\o[^(]*\(\s*([□○])\s*[,;]\s*([^()]+?)\s*\)", instruction, re.I):
        return {"√": "☑", "✓": "☑", "∨": "☑", "×": "☒"}.get(overlay[2], f"({overlay[2]})")
    return ""
