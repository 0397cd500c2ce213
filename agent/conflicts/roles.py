"""Who a statement says does something, and where it is done."""

import re
from collections.abc import Iterator

from retrieval.terms import stem

PLACE = "place"
_WHO = (
    r"(?:from )?(?:the |your |an? |their )?"
    r"(?P<who>(?:(?!(?:and|or|before|within|for|in|on|at|by|to|if|first)\b)[\w&'’-]+ ?){1,4})"
)
_APPROVES = re.compile("approv|authori[sz]|sign|批准|审批|审核|核准|同意|签字")
_DOERS = [
    re.compile(rf"\b(?P<verb>\w+ed|approval|paid|held|run|sent)(?: \w+){{0,2}}? (?:by|(?<=approval )from) {_WHO}"),
    re.compile(
        r"\b(?:needs?|requires?|gets?|obtain|with) (?:the |your |an? |prior )*"
        r"(?P<who>[\w'’ ]{2,24}?) (?P<verb>approval)"
    ),
    re.compile(r"^(?:the |your |an? )?(?P<who>[\w ]{2,24}?) (?:must|should|has to|will|needs? to) (?P<verb>\w+)"),
    re.compile(r"^(?:the |your )(?P<who>\w+(?: \w+)?) (?P<verb>\w+s) (?:the|all|an?|your|each|every)\b"),
    re.compile(
        r"(?:[由报须需]|经(?![理办营济]))(?P<who>(?:经[理办营济]|[^,;。由经报须需]){2,16}?)"
        r"(?P<verb>批准|审批|审核|核准|同意|签字|办理|负责|承担|支付|缴纳|保管|发放|组织|制定)"
    ),
]
_PLACES = [
    re.compile(rf"\b(?:via|through|in|at|to|on|using|by) {_WHO}"),
    re.compile(r"(?:[向到在]|通过)(?P<who>[^,;。向到在]{2,16}?)(?:提出|提交|办理|申请|领取|报告|备案|举行|召开|申报)"),
]


def of(text: str) -> Iterator[tuple[str, str]]:
    """Each role with who has it. A role is a verb's stem, or `PLACE`. `text` is in lower case."""
    for match in (match for pattern in _DOERS for match in pattern.finditer(text)):
        if (verb := match["verb"]) != "be":
            yield "approve" if _APPROVES.match(verb) else stem(verb), match["who"]
    yield from ((PLACE, match["who"]) for pattern in _PLACES for match in pattern.finditer(text))
