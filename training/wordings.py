"""Pairs of questions for the matcher, drawn from groups of meanings. training/README.md describes the format."""

import random
import re

import look_alikes
from groups import Group

#: What people put around a question, which changes nothing.
PADDING = {
    "en": ["hi, {}", "quick question: {}", "{} thanks", "sorry, {}", "anyone know {}", "{} pls", "Hello! {}"],
    "zh": ["请问{}", "你好，{}", "问一下，{}", "{} 谢谢", "想知道{}", "麻烦问下{}", "{} 急"],
}
#: How often each kind of wrong question is drawn. With near misses alone, the model trusts a question's form.
NEAR_MISS, LOOK_ALIKE, UNRELATED, TWO_IN_ONE = 0.67, 0.22, 0.07, 0.04


def read(files):
    """A group is a list of meanings, and a meaning a list of its wordings."""
    blocks = (block for file in files for block in file.read_text("utf-8").strip().split("\n\n"))
    return [[line.split(" | ") for line in block.splitlines()] for block in blocks]


def as_typed(text):
    """So that neither a capital, a space, a question mark nor a slip tells the model anything."""
    language = "en" if text.isascii() else "zh"
    if language == "zh" and random.random() < 0.5:
        text = re.sub("(?<=[一-鿿]) (?=[一-鿿])", random.choice(["", "，"]), text)
    if random.random() < 0.3:
        text = text.lower().rstrip("?？")
    elif random.random() < 0.3 and text[-1] not in "?？":
        text = text[0].upper() + text[1:] + "?？"[language == "zh"]
    if random.random() < 0.08 and (words := re.findall("[a-z]{6,}", text)):
        word = random.choice(words)
        at = random.randrange(2, len(word) - 1)
        text = text.replace(word, word[:at] + word[at + 1 :], 1)
    return random.choice(PADDING[language]).format(text) if random.random() < 0.06 else text


def find_look_alikes(groups):
    """For the first wording of each meaning, the closest second wordings on other topics."""
    topics = [
        Group("", [each[1] for each in group if each[1:]], [(each[0], None) for each in group]) for group in groups
    ]
    return {text: [wording for _, wording in found] for (_, text), found in look_alikes.find(topics).items()}


def triple(group, other_group, alike):
    """A wording, a rewording of it, and another question. The first meaning of a group is its centre."""
    own = random.choices(group, [len(each) - 1 for each in group])[0]
    known = own[0] if random.random() < 0.6 else random.choice(own)
    same = random.choice([each for each in own if each != known] if random.random() < 0.97 else own)
    rivals = [each for each in group if each is not own]
    near_miss = random.choice(rivals[0] if own is not group[0] and random.random() < 0.4 else random.choice(rivals))
    unrelated = random.choice(random.choice([each for each in other_group if each != own]))
    others = [near_miss, random.choice(alike[own[0]]), unrelated, in_one(same, random.choice([near_miss, unrelated]))]
    return known, same, random.choices(others, [NEAR_MISS, LOOK_ALIKE, UNRELATED, TWO_IN_ONE])[0]


def in_one(*questions):
    """An answer to one of two questions does not settle both."""
    first, second = random.sample(questions, 2)
    joint = random.choice([" and ", ", also ", "? "] if first.isascii() else ["，", "，还有", "？"])
    return first.rstrip("?？") + joint + second[0].lower() + second[1:]
