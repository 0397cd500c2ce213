"""Office's equations, on one line."""

from typing import Any

MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"


def formula(element: Any) -> str:
    name = element.tag.removeprefix(MATH)
    text = (element.text or "") if name == "t" else "".join(map(formula, element))
    if text and name in {"sup", "sub", "num", "den", "d", "rad"}:
        grouped = text if text.isalnum() and name != "d" else f"({text})"
        return {"sup": "^", "sub": "_", "den": "/", "rad": "√"}.get(name, "") + grouped
    return text
