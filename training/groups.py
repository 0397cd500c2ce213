"""The training text: groups of passages on one topic, with questions. training/README.md describes the format."""

import random
from dataclasses import dataclass, field


@dataclass(eq=False)
class Group:
    heading: str
    passages: list = field(default_factory=list)
    questions: list = field(default_factory=list)  # each with the passage that answers it, or None
    kind: str = ""  # the end of its file's name

    @property
    def is_article(self):
        """Of an encyclopaedia: long paragraphs, on a subject that no other group has."""
        return self.kind == "articles"

    def excerpt(self, passages):
        """As `ask` may meet them: under their heading, or only under their document's title."""
        shorter = "" if self.is_article else self.heading.partition(" > ")[0]
        heading = random.choice([self.heading, self.heading, shorter])
        return "\n".join([heading, *(each for each in self.passages if each in passages)]).strip()

    def cut(self):
        """The passages, alone or in twos and threes."""
        rest = random.sample(self.passages, len(self.passages))
        while rest:
            size = 1 if self.is_article else random.choice([1, 1, 1, 1, 2, 3])
            yield rest[:size]
            rest = rest[size:]

    def around(self, passage):
        return next(each for each in self.cut() if passage in each)


def read(folder):
    groups = []
    for file in sorted(folder.glob("*.txt")):
        for line in filter(None, file.read_text(encoding="utf-8").splitlines()):
            tag, _, text = line.partition(" ")
            if tag == "#":
                groups.append(Group(text, kind=file.stem.rpartition("-")[2]))
            elif tag == "P":
                groups[-1].passages.append(text)
            else:
                groups[-1].questions.append((text, None if tag == "N" else groups[-1].passages[-1]))
    return groups


def batches(items, size):
    """Without end, in a new order each time."""
    while True:
        order = random.sample(items, len(items))
        yield from (order[start : start + size] for start in range(0, len(order) - size + 1, size))
