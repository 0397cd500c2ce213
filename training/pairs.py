"""Pairs of statements, each with whether they contradict. README.md describes the text that they come from."""

import random
import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import combinations
from pathlib import Path

import groups

from agent.conflicts.claims import Claim, claims, weight
from ragtrail.common.text.characters import is_chinese
from retrieval.statements import Statement

SLOT = re.compile(r"\{([^{}]*)\}")
# These are in English and in Chinese.
TITLES = (
    "Staff handbook,Memo,FAQ,Reminder,Update,Quick guide,Notes,Summary,Policy (revised),Things to know",
    "员工手册,通知,常见问题,温馨提示,备忘,速查,工作笔记,须知,管理办法（修订）,要点整理",
)
PEOPLE = (
    "interns,contractors,directors,apprentices,agency staff,volunteers,the night team,staff in Peru,the Oslo office",
    "实习生,外包人员,高管,返聘人员,驻外人员,子公司,临时工,外籍专家,澳门办事处",
)
EVERYONE = (
    "employees,staff,team members,colleagues,all staff,all employees,people,workers,staff members,our people",
    "员工,职工,同事,大家,全体员工,劳动者,在职人员,公司员工",
)
TO_EVERYONE = re.compile(
    r"(?i)(?:^|(?<=, ))(?:all )?(?:employees|staff|team members|colleagues)\b|(?:^|(?<=，))[员职]工"
)
THINGS = (
    "Aurora,Borealis,Falcon,Juniper,Atlas,X200,X350,No. 1044,No. 2071,France,Spain,India,Kenya,Denver",
    "星河,晨曦,猎鹰,青松,北辰,A型,C型,一号,三号,上海,武汉,越南,德国",
)
KINDS = "plan,site,project,terms,branch,series", "项目,园区,系列,套餐,分公司,平台"
FLIPS = [
    (r"\b(must|may|is|are|will|should) not\b", r"\1"),
    (r"\b(may|is|are|will)\b(?! not)", r"\1 not"),
    ("不得(?![超低少高])", "可以"),
    ("可以", "不得"),
    ("应当", "无需"),
]
ALIKE = """may/can,must/shall,should/ought to,each/every,before/prior to,if/where,need/require,and/as well as
应当/应,可以/可,不得/禁止,和/以及,由/交由,按照/依照,需要/须,或者/或,发放/发给,提交/递交,的/,时/的时候,在/于"""
WORD = re.compile(r"\b[a-z]{6,}\b|(?<=[的，由对在])[一-鿿]{2}")


def pick(words, text, count=1):
    return random.sample(words[is_chinese(text)].split(","), count)


@dataclass(eq=False)
class Topic:
    titles: list  # the rules' own heading, then those of other documents
    matters: list = field(default_factory=list)  # each is a list of wordings

    def say(self, wording, stance=0, *, is_rule=False):
        heading, _, text = wording.rpartition(":: ")
        text = SLOT.sub(lambda slot: slot[1].split("/")[stance], text)
        usual = self.titles[0] if is_rule else random.choice(self.titles[1:] + pick(TITLES, text))
        heading = heading or (usual if random.random() < 0.8 else random.choice(self.titles))
        return Claim(Statement(0, 0, text, ""), "", heading)

    def say_one(self, matter, stance):
        wording = random.choice([matter[0], *matter])
        return self.say(wording, stance, is_rule=wording == matter[0])

    def lengthened(self, pair, matter):
        """Real rules say several things in one sentence, or follow on from another."""
        short, long = sorted(pair, key=lambda each: len(each.text))
        if random.random() < 0.6:
            return pair
        aside = self.say(random.choice([each for each in self.matters if each is not matter])[0]).statement.text
        if random.random() < 0.25:
            return short, replace(long, statement=long.statement._replace(lead=aside[:-1] + ";"))
        first, second = random.sample([long.statement.text, aside], 2)
        joint = "，" if long.is_chinese else random.choice([", and ", "; "])
        return short, with_text(long, first[:-1] + joint + second)


def read(folder):
    """The matters that have several wordings, the near misses and the compatible pairs, each with its topic."""
    matters, misses, compatible = [], [], []
    for file in sorted(folder.glob("*.txt")):
        for line in file.read_text(encoding="utf-8").splitlines():
            parts = line.lstrip("#~= ").split(" | ")
            if line[0] == "#":
                topic = Topic(parts)
            elif line[0] == "~":
                misses += [(topic, topic.matters[-1], each) for each in parts]
            elif line[0] == "=":
                compatible.append((topic, *parts))
            else:
                topic.matters.append(parts)
                matters += [(topic, parts)] * (len(parts) > 1)
    return matters, misses, compatible


def restated(topic, matter, *, agrees, copies=0.1):
    wordings = [0, 0] if random.random() < copies else random.sample(range(len(matter)), 2)
    stance = random.randrange(2)
    stances = stance, stance if agrees else 1 - stance
    return [topic.say(matter[at], each, is_rule=at == 0) for at, each in zip(wordings, stances, strict=True)]


def contradicting(topic, matter):
    pair = restated(topic, matter, agrees=False)
    if random.random() < 0.04:
        (group,) = pick(PEOPLE, matter[0])
        pair = [narrowed(each, group) for each in pair]
    elif random.random() < 0.06:
        pair = [narrowed(each, group) for each, group in zip(pair, pick(EVERYONE, matter[0], 2), strict=True)]
    return *topic.lengthened(pair, matter), True


def agreeing(topic, matter):
    return *topic.lengthened(restated(topic, matter, agrees=True, copies=0), matter), False


def nearly(topic, matter, miss):
    pair = topic.say_one(matter, 0), topic.say(miss, is_rule=random.random() < 0.2)
    return *topic.lengthened(pair, matter), False


def side_by_side(topic, *wordings):
    return *(topic.say(each, is_rule=random.random() < 0.4) for each in wordings), False


def neighbouring(topic, matter):
    one = topic.say_one(matter, random.randrange(2))
    others = [topic.say_one(each, random.randrange(2)) for each in topic.matters if each is not matter]
    return one, max(others, key=partial(confusion, one)), False


def confusion(one, other):
    return weight(one.terms & other.terms) + 2 * bool(one.figures_against(other)) + (one.denies != other.denies)


def with_text(claim, text):
    return replace(claim, statement=claim.statement._replace(text=text))


def narrowed(claim, group):
    text = claim.statement.text
    return with_text(claim, f"对于{group}，{text}" if claim.is_chinese else f"For {group}, {text[0].lower()}{text[1:]}")


def for_others(topic, matter):
    """They would contradict, but hold for different people or things."""
    one, other = restated(topic, matter, agrees=False, copies=0.5)
    if random.random() < 0.4:
        mine, theirs = pick(PEOPLE, one.text, 2)
        return narrowed(one, mine), random.choice([other, narrowed(other, theirs)]), False
    kind = random.choice([*pick(KINDS, one.text), topic.titles[0]])
    mine, theirs = pick(random.choice([THINGS, THINGS, PEOPLE]), one.text, 2)
    return replace(one, headings=f"{mine} {kind}"), replace(other, headings=f"{theirs} {kind}"), False


@cache
def handbooks():
    """The groups of passages that the reranker learns from, by document. No document contradicts itself."""
    found = defaultdict(list)
    for group in groups.read(Path(__file__).with_name("questions")):
        found[group.heading.partition(" > ")[0]].append(group)
    return list(found.values())


def sentences():
    while True:
        book = random.choice(handbooks())
        some = random.sample(book, min(len(book), 2))
        found = [each for group in some for text in group.passages for each in claims(text, 0, "", group.heading)]
        if len(found) > 5:
            return found


def of_one_handbook():
    one, other = random.choice(sorted(combinations(sentences(), 2), key=lambda pair: -confusion(*pair))[:3])
    return one, replace(other, headings=random.choice([other.headings, *pick(TITLES, other.text)])), False


def amended(among=None):
    """A sentence of a handbook against one of its clauses, with a figure or a denial changed or not."""
    while True:
        one = random.choice(among or sentences())
        clause = random.choice([*re.split(r"(?<=[,;，])(?!\d)", one.statement.text), one.statement.text])
        pattern, new = random.choice([(r"\d+", lambda old: str(int(old[0]) * 2 + 1))] * 3 + FLIPS)
        if len(clause) > 12 and (changed := re.sub(pattern, new, clause, count=1)) != clause:
            text = changed if random.random() < 0.7 else clause
            return one, replace(with_text(one, text), headings=pick(TITLES, text)[0]), text != clause


@cache
def to_everyone():
    passages = ((text, group.heading) for book in handbooks() for group in book for text in group.passages)
    found = (each for text, heading in passages if TO_EVERYONE.search(text) for each in claims(text, 0, "", heading))
    return [each for each in found if TO_EVERYONE.search(each.statement.text)]


def addressed():
    """Another word for everyone reconciles nothing, but a narrower group does."""
    while True:
        one, other, contradict = amended(to_everyone())
        if TO_EVERYONE.search(other.statement.text):
            is_narrower = random.random() < 0.3
            (group,) = pick(PEOPLE if is_narrower else EVERYONE, other.text)
            text = TO_EVERYONE.sub(group, other.statement.text, count=1)
            return one, with_text(other, text[0].upper() + text[1:]), contradict and not is_narrower


def retouched():
    """Two documents often have one sentence, with small changes that change nothing."""
    while True:
        one = random.choice(sentences())
        text = one.statement.text
        for old, new in (each.split("/") for each in random.sample(re.split("[,\n]", ALIKE), 10)):
            text = re.sub(rf"(?<![a-z不小]){old}(?![a-z间])", new, text, count=1)
        if text != one.statement.text:
            return one, replace(with_text(one, text), headings=random.choice(sentences()).headings), False


def parallel():
    """One sentence in two documents, each of which is on the thing that its sentence names."""
    while True:
        one, other = random.sample(sentences(), 2)
        words = [random.choice(WORD.findall(each.statement.text) or [""]) for each in (one, other)]
        if all(words) and words[0] != words[1]:
            title = random.choice([*pick(KINDS, one.text), *pick(TITLES, one.text)])
            said = (with_text(one, one.statement.text.replace(words[0], each)) for each in words)
            return *(replace(each, headings=f"{word} {title}") for each, word in zip(said, words, strict=True)), False


def endless(folder):
    matters, misses, compatible = read(folder)
    with_misses = list({id(matter): (topic, matter) for topic, matter, _ in misses}.values())
    # Figures that agree are not marked, and so are too easy.
    in_words = [(topic, matter) for topic, matter in matters if not topic.say(matter[1]).figures]
    kinds = [
        (contradicting, matters + with_misses, 35),
        (agreeing, in_words, 10),
        (agreeing, matters, 2),
        (nearly, misses, 22),
        (side_by_side, compatible, 9),
        (neighbouring, matters, 5),
        (for_others, matters, 5),
        (of_one_handbook, [()], 7),
        (amended, [()], 5),
        (addressed, [()], 12),
        (retouched, [()], 8),
        (parallel, [()], 8),
    ]
    rounds = [(make, groups.batches(items, 1)) for make, items, _ in kinds]
    while True:
        ((make, items),) = random.choices(rounds, [share for *_, share in kinds])
        yield make(*next(items)[0])
