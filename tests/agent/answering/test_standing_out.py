"""How far a passage stands out among the hits."""

import random
from types import SimpleNamespace

import pytest

from agent.answering.standing_out import Hits


def hit(cosine, document, text="Text"):
    return SimpleNamespace(cosine=cosine, document_id=document, text=text)


def test_a_passage_gains_from_near_hits_in_its_own_document():
    best = hit(0.8, "leave")
    backed, alone = (Hits([best, hit(0.79, name), hit(0.7, "pay")]) for name in ("leave", "travel"))
    assert alone.document_share(best) < backed.document_share(best) < 0


def test_a_language_leads_only_where_there_are_two():
    english = [hit(0.6, "leave"), hit(0.7, "pay")]
    assert Hits(english).language_lead(chinese=False) == pytest.approx(0)
    mixed = Hits([*english, hit(0.8, "假期", "年假十天")])
    assert mixed.language_lead(chinese=False) < 0 < mixed.language_lead(chinese=True)


@pytest.mark.parametrize("seed", range(5))
def test_nothing_depends_on_the_embedders_usual_cosine(seed):
    draw = random.Random(seed)
    found = [
        (draw.uniform(0.7, 1), draw.choice("abc"), draw.choice(["Text", "中文"])) for _ in range(draw.randint(1, 20))
    ]

    def measured(shift):
        passages = [hit(cosine + shift, *rest) for cosine, *rest in found]
        hits = Hits(passages)
        return hits.lead(passages[0]), hits.document_share(passages[0]), hits.language_lead(chinese=True)

    assert measured(-1.5) == pytest.approx(measured(0))
