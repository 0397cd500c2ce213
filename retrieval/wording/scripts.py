"""Simplified and Traditional characters. Only questions are converted, so the index holds what documents say."""

from ragtrail.common.text.scripts import converted, simplified


def in_every_script(text: str) -> list[str]:
    return list(dict.fromkeys([text, simplified(text), converted(text, "s2tw")]))
