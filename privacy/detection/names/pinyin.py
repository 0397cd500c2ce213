"""Tells Chinese words that are spelt in Latin letters, as in `qingjia-zhidu.docx`, from names that are."""

import re

from privacy.detection.dictionary import words

_SYLLABLE = (
    "(?:(?:[zcs]h|[bpmfdtnlgkhrzcsyw])(?:u?ang|[eo]ng|ing|u?an|[eiu]n|u?ai|[eu]i|ao|ou|u[aoe]|[aeiou])"
    "|[jqxbpmdtnl](?:i[ao]ng|ing|[iu]an|iao|[iu]n|i[aeu]|[uv]e|[iuv])|ang|[ae]n|a[io]|er|ou)"
)
_SYLLABLES = re.compile(f"{_SYLLABLE}{{1,12}}")
_GIVEN_NAME = re.compile(f"{_SYLLABLE}{{1,2}}")
# Names of many languages divide into such syllables, but few have these letters.
_TELLING = re.compile("zh|x|q|ng|ao|[iu]an|iu|ui|uo|ou")
_FAMILY_NAMES = words("""
    an bai bao bi cai cao chang chen cheng cui dai deng ding dong du duan fan fang feng fu gao ge gong gu guan guo han
    hao he hong hou hu hua huang ji jia jiang jin kang kong lai lan lei li lian liang liao lin ling liu long lu luo lv
    ma mao mei meng miao mo ni nie niu ou ouyang pan pang pei peng qi qian qiao qin qiu qu ren ruan shang shao shen
    sheng shi shu sima situ song su sun tan tang tao tian tong tu wan wang wei wen weng wu xia xiang xiao xie xin xing
    xiong xu xue yan yang yao ye yi yin you yu yuan yue zeng zhai zhan zhang zhao zheng zhong zhou zhu zhuang zhuge
    zou zuo
""")


def is_phrase(text: str) -> bool:
    """Whether it is pinyin in which no family name stands before or after a given name."""
    parts = re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", text).lower())
    if len(parts) < 2 or not (all(map(_SYLLABLES.fullmatch, parts)) and _TELLING.search(" ".join(parts))):
        return False
    orders = [(parts[0], parts[1:]), (parts[-1], parts[:-1])]
    named = any(family in _FAMILY_NAMES and _GIVEN_NAME.fullmatch("".join(given)) for family, given in orders)
    return not named and not any(map(_is_whole_name, parts))


def _is_whole_name(word: str) -> bool:
    """Three syllables, the first a family name, as in `wangxiaoming`. Most ordinary words have two or four."""
    rests = (word[cut:] for cut in range(2, 7) if word[:cut] in _FAMILY_NAMES)
    return not _GIVEN_NAME.fullmatch(word) and any(map(_GIVEN_NAME.fullmatch, rests))
