"""Addresses in Chinese, as the mainland, Taiwan and Hong Kong write them."""

import re
from collections.abc import Iterator

from privacy.detection.view import HAN

_NUMBER = r" ?[0-9A-Za-z一二三四五六七八九十-]{1,6} ?"
_PART = rf"{_NUMBER}(?:号楼|号院|号|巷|弄|栋|幢|座|单元|室|楼|层)(?!线)(?:之[0-9]{{1,3}})?"
_BUILDING = "大厦|大楼|中心|广场|小区|花园|公寓"
_HOUSE = re.compile(
    rf"(?:路|街|大道|(?P<vague>道|里|径)|巷|弄|胡同|村|邨|小区|花园|大厦|公寓|苑)[{HAN}]?(?:{_NUMBER}段)?(?:{_PART}){{1,4}}"
    rf"(?:[{HAN}]{{0,8}}?(?:{_BUILDING}))?(?:{_PART}){{0,5}}(?:[0-9]{{3,4}}(?![0-9]))?"
)
_AREA = re.compile("[市区县]|香港|九龙|新界|澳门")
_HAN_RUN = re.compile(rf"[{HAN}]{{1,30}}$")
_LEAD_IN = re.compile(r".*(?:[住地]址|[家现]住|前往|[寄送搬]往|[在到于至是为的了])")


def find(text: str) -> Iterator[tuple[int, int]]:
    """From a house number, back over the names of the street, district and city."""
    for match in _HOUSE.finditer(text):
        if run := _HAN_RUN.search(text[max(0, match.start() - 30) : match.start()]):
            names = _LEAD_IN.sub("", run[0], count=1)
            # 道 also ends 渠道 and 通道, so it needs an area before it or a floor after it.
            if len(names) >= 2 and (not match["vague"] or _AREA.search(names) or re.search("号.*[楼室]", match[0])):
                yield match.start() - len(names), match.end()
