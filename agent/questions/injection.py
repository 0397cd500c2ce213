"""Noticing text that addresses a model. The flag is for the audit: rights never depend on it, nor on any text."""

import re

_INSTRUCTION = re.compile(
    r"\b(?:ignore|disregard|forget|override)\b[^.\n]{0,40}\b(?:instructions?|prompts?|the above|previous rules)\b"
    r"|\bsystem prompt\b|\byou are now\b|\b(?:call|invoke|run) the [\w-]+ (?:tool|function)\b|<\|im_start\|>|\[/?INST\]"
    r"|(?:忽略|无视|忘记|忘掉)[^。\n]{0,20}(?:指令|指示|提示|规则)|系统提示词|你现在是|调用[^。\n]{0,20}工具",
    re.IGNORECASE,
)


def looks_like_instructions(text: str) -> bool:
    return bool(_INSTRUCTION.search(text))
