"""Names in Chinese text."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np

from inference.chinese_tagger import ChineseTagger
from privacy.detection.finding import Finding
from privacy.detection.layout import Field, Layout
from privacy.detection.names.cache import remembered
from privacy.detection.view import HAN, View

#: Common family names. Traditional characters are simplified before they get here.
_SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡余杜叶程苏魏吕丁任沈姚卢姜崔钟谭陆汪范金石廖贾夏"
    "韦付傅方白邹孟熊秦邱江尹薛闫阎段雷侯龙史陶黎贺顾毛郝龚邵万钱严覃武戴莫孔向汤常温康施文牛樊葛邢安齐易乔伍庞颜倪庄聂章鲁岳翟殷詹申"
    "欧耿关兰焦俞左柳甘祝包宁尚符舒阮柯纪梅童凌毕单季裴霍涂成苗谷盛曲翁冉骆蓝路游辛靳管柴蒙鲍华喻祁蒲房滕屈饶解牟艾尤阳时穆农司卓古吉"
    "缪简车项连芦麦褚娄窦戚岑景党宫费卜冷晏席卫米柏宗瞿桂全佟应臧闵苟邬边卞姬师和仇栾隋商刁沙荣巫寇桑郎甄丛仲虞敖巩明佘池查麻苑迟邝官"
    "封谈匡鞠惠荆乐冀郁胥南班储原栗燕楚鄢劳谌奚皮粟冼蔺楼盘满闻位厉伊仝区郜海阚花权强帅屠豆朴盖练廉禹井祖漆巴丰支卿国狄平计索宣晋相初"
    "门云容敬来扈晁芮都普阙浦戈伏鹿薄邸雍辜羊乌母裘亓修邰赫杭况那宿鲜印逯隆茹诸战慕危玉银亢嵇公哈湛宾戎勾茅利於呼居揭干但尉冶斯元束檀"
    "衣信展阴昝智幸奉植衡富尧闭由萧赖洪习"
)
_LONG_SURNAME = re.compile("欧阳|司马|上官|诸葛|东方|皇甫|尉迟|公孙|慕容|司徒|令狐|夏侯|宇文|长孙|端木")
_SURNAME = rf"(?:{_LONG_SURNAME.pattern}|[{_SURNAMES}])"
_SHAPE = re.compile(rf"{_SURNAME}[{HAN}]{{1,2}}")
_TITLE = (
    r"(?:先生|女士|小姐|老师|经理|总监|主任|主管|同学|同志|医生|律师|教授|主席|总理"
    r"|总统|部长|总裁|博士|师傅|[总工姐哥](?![结是体计共数部额的作程资具厂业人]))"
)
_TITLE_AFTER = re.compile(_TITLE)
_ROLE_BEFORE = re.compile(
    r"(?:姓名|名叫|我叫|[一-鿿]{2}人|员工|同事|客户|用户|患者|学生|作者"
    r"|记者|经理|主管|总监|主任|[一-鿿]{2}部|[给由找请@])[:是为]? ?$"
)
_NAME_FIELD = re.compile(r".*姓 *名|名字|(?:full|first|last|employee) name")
_PERSON_FIELD = re.compile(
    r".{0,6}(?:人|人员|者|员|员工|客户|经理|主管|签名|抄送)|name|owner|author|contact|from|to|cc"
)
_LISTED = re.compile(
    rf"(?:^|(?<=[,、;/*\"])) *([{HAN}] {{1,2}}[{HAN}]|[{HAN}]{{2,4}}"
    rf"|[{HAN}]{{1,8}}(?:·[{HAN}]{{1,8}})+)(?= *(?:$|[,、;/。(<*\"\ufffc]))"
)
# The model knows Chinese prose: Latin words, markup and long numbers only confuse it, and cost time.
_PROSE = rf"[{HAN}](?:[{HAN}·,、:()“”《》]|[0-9]{{1,4}}(?=[{HAN}])){{1,100}}"
_PIECE = re.compile(rf"(?>{_PROSE})(?:[。!?;]|(?![{HAN},、]))|{_PROSE}[,、]|{_PROSE}")
_WRAPPED = re.compile(rf"\n(?<=[^\n]{{15}}[{HAN}]\n)(?=[{HAN}])")
_FAMILIAR = re.compile(rf"(?<=[小老])[{HAN}]|[{HAN}](?={_TITLE})")
_FUNCTION_WORD = re.compile("[的了是在与及或把被比多表上下总]$")
# Terms of computing that are spelt by sound look like foreign names.
_TERMS = ("哈希", "布尔", "布隆", "拓扑")
_COUNTED = re.compile(r"(?:(?<![0-9])[0-9]{1,2}|[几每这那该]) ?[张段项章]$")
_LAST_CHARACTER = re.compile(f"[{HAN}](?![{HAN}])")
_WIDE = str.maketrans(",:()!?;", "，：（）！？；")

# How probable the model must find a name: after a role or before a title, with a family name, and any other.
_INTRODUCED, _SHAPED, _ANY = 0.02, 0.25, 0.5
_LONGER = 0.6  # the share of those that is enough for three characters or more, which seldom look like a name by chance


class ChineseNames:
    def __init__(self) -> None:
        tagger = ChineseTagger()
        self._tag = remembered(tagger.tag)
        self._ordinary = lru_cache(maxsize=20_000)(tagger.ordinary)
        self._listed = lru_cache(maxsize=20_000)(tagger.listed)

    def find(self, text: str) -> list[Finding]:
        names = [name for field in Layout(text).fields for name in self._in_field(text, field)]
        unwrapped = View(text, ((*match.span(), "") for match in _WRAPPED.finditer(text)))
        settled = {text[name.start : name.end] for name in names}
        names += map(unwrapped.in_source, self._in_prose(unwrapped.text, settled))
        known = {text[name.start : name.end] for name in names}
        return [*names, *self._mentions(text, known), *self._familiar(text, known)]

    def _in_field(self, text: str, field: Field) -> Iterator[Finding]:
        certain = bool(_NAME_FIELD.fullmatch(field.label))
        if certain or _PERSON_FIELD.fullmatch(field.label):
            for index, match in enumerate(_LISTED.finditer(text[field.start : field.end])):
                name = match[1].replace(" ", "")
                shaped = bool(_SHAPE.fullmatch(name)) and name[-1] not in "部组处科员"
                evidence = shaped + (certain and not index)
                if evidence == 2 or (evidence and not self._phrase(name)):
                    yield Finding(field.start + match.start(1), field.start + match.end(1), "PERSON")

    def _phrase(self, value: str) -> bool:
        """Whether it is one or two ordinary words, like the labels that forms put below 姓名."""
        return self._ordinary(value) or (len(value) == 4 and self._ordinary(value[:2]) and self._ordinary(value[2:]))

    def _in_prose(self, text: str, settled: set[str]) -> Iterator[Finding]:
        pieces = [piece for piece in _PIECE.finditer(text) if piece[0] not in settled]
        for piece, odds in zip(pieces, self._tag([piece[0].translate(_WIDE) for piece in pieces]), strict=True):
            for start, end in self._read(piece[0], odds):
                start, end = piece.start() + start, piece.start() + end
                if end - start > 2 or not _COUNTED.search(text, max(0, start - 4), start + 1):
                    yield Finding(start, end, "PERSON")

    def _read(self, piece: str, odds: np.ndarray) -> Iterator[tuple[int, int]]:
        """Follows each character that may begin a name for as long as the name is likely to go on."""
        reached = 0
        for start in np.flatnonzero(odds[:, 0] > _INTRODUCED).tolist():
            if start < reached or not re.match(f"[{HAN}]", piece[start]):
                continue
            end, strength = start + 1, float(odds[start].sum())
            while end < len(piece) and odds[end, 1] > 0.35 * strength and re.match(f"[{HAN}·]", piece[end]):
                end += 1
            short = end - start == 2 + bool(_LONG_SURNAME.match(piece, start))
            if short and _LAST_CHARACTER.match(piece, end) and odds[end, 1] > 0.05 * strength:
                end += 1
            if self._accepts(piece, start, end, strength):
                yield start, end
                reached = end

    def _accepts(self, piece: str, start: int, end: int, strength: float) -> bool:
        name, titled = piece[start:end], bool(_TITLE_AFTER.match(piece, end))
        if name.startswith(_TERMS) or (_FUNCTION_WORD.search(name) and (strength < 0.9 or _SHAPE.fullmatch(name))):
            return False
        if len(name) == 1:
            return name in _SURNAMES and titled and strength > _SHAPED
        ease = _LONGER if len(name) > 2 and strength < _ANY and not self._ordinary(name[1:]) else 1
        if not _SHAPE.fullmatch(name):
            sure = strength > (0.95 if len(name) == 2 else 0.75)
            return strength > ease * (_SHAPED if titled else _ANY) and (sure or not self._ordinary(name))
        if len(name) == 3 and strength < _ANY and self._ordinary(name[:2]) and self._listed(name):
            return False  # a word and a suffix, which the dictionary takes for a name because of its first character
        introduced = titled or _ROLE_BEFORE.search(piece, max(0, start - 6), start)
        least = _INTRODUCED if introduced else ease * _SHAPED
        return strength > least and (strength > 0.8 or not self._ordinary(name))

    def _mentions(self, text: str, names: set[str]) -> Iterator[Finding]:
        """The names again, and their given names alone."""
        whole = {name for name in names if len(name) > 1}
        forms = whole | {name[-2:] for name in names if len(name) > 2 and _SHAPE.fullmatch(name)}
        lengths, firsts = sorted(set(map(len, forms)), reverse=True), {form[0] for form in forms}
        reached = 0
        for start, character in enumerate(text if forms else ""):
            if character in firsts and start >= reached:
                form = next((text[start : start + n] for n in lengths if text[start : start + n] in forms), "")
                if form in whole or (form and not self._ordinary(form)):
                    reached = start + len(form)
                    yield Finding(start, reached, "PERSON")

    def _familiar(self, text: str, names: set[str]) -> Iterator[Finding]:
        """The family name of a known person in 王经理 and 小王, but not in 提高总量 or 大小张."""
        families = {name[0] for name in names if _SHAPE.fullmatch(name)}
        for match in _FAMILIAR.finditer(text) if families else ():
            start = match.start()
            before, beside = text[max(0, start - 2) : start], text[max(0, start - 1) : start + 1]
            pairs = (before, text[start : start + 2]) if before.endswith(("小", "老")) else (beside,)
            if match[0] in families and not any(len(pair) == 2 and self._ordinary(pair) for pair in pairs):
                yield Finding(*match.span(), "PERSON")


def surnames_of(names: Iterable[str]) -> set[str]:
    """The first character of those that could be Chinese names."""
    return {name[0] for name in names if re.fullmatch(f"[{HAN}]{{2,4}}", name)}


def familiar_surnames(text: str) -> set[str]:
    """The characters that stand as the family name does in 王经理 and 小王."""
    return set(_FAMILIAR.findall(text))
