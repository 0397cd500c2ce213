from types import SimpleNamespace

from agent.answering import reading
from retrieval.wording.bridge import Wording

WORDING = Wording("hotel limit", "hotel limit", "hotel limit", [])


def excerpts(count, size=100):
    """Each a little less promising than the last."""
    passages = [
        SimpleNamespace(document_id=str(at), score=1 - at / 20, cosine=0.8 - at / 200, restored=str)
        for at in range(count)
    ]
    return [SimpleNamespace(passage=each, titled=each.document_id.ljust(size, "x")) for each in passages]


def read(found, logit):
    return [each for each, _ in reading.read(found, WORDING, lambda texts: [logit] * len(texts))]


def test_the_better_the_first_excerpts_answer_the_fewer_others_are_read():
    found = excerpts(20)
    counts = [len(read(found[::-1], logit)) for logit in (-3, 0, 2, 9)]
    assert counts == sorted(set(counts), reverse=True) and (counts[0], counts[-1]) == (20, 4)
    assert read(found[::-1], 2) == found[: counts[2]]


def test_an_excerpt_nearly_as_promising_as_the_best_is_read_however_well_the_first_answer():
    found = excerpts(8)
    for each in found[:6]:
        each.passage.score, each.passage.cosine = 1, 0.8
    assert read(found, 9) == found[:6]


def test_reading_is_bounded_and_meets_each_text_once():
    found = excerpts(20, size=1000)
    assert read(found * 2, -9) == found[:10]
    assert read([], 0) == []
