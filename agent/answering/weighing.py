"""What each model and rule makes of the best excerpts."""

import math
import re
from collections.abc import Sequence

from agent.answering import reading
from agent.answering.confidence import Signals
from agent.answering.excerpts import Excerpt
from agent.answering.standing_out import Hits
from catalog.access.identity import Identity
from ragtrail.common.text.characters import is_chinese
from retrieval.passages import Passage
from retrieval.search import Searcher
from retrieval.wording.bridge import Wording
from retrieval.wording.specifics import unnamed

_FINALISTS, _CONTENDERS = 12, 6  # only contenders go to the English embedder
_SEARCH_WEIGHT, _IN_CONTENTION = 8.0, 4.0  # in the reranker's logits
_FIRST_PERSON = re.compile(r"\b(?:i|im|ive|my|me|we|our)\b|我|咱", re.IGNORECASE)


def weighed(
    searcher: Searcher,
    identity: Identity,
    wording: Wording,
    also: Sequence[str],
    hits: Sequence[Passage],
    found: Sequence[Excerpt],
) -> list[tuple[Excerpt, Signals]]:
    """The finalists among the excerpts of the hits."""
    if not (field := _finalists(searcher, identity, wording, also, found)):
        return []
    least = _standing(*field[0]) - _IN_CONTENTION
    contenders = [each for each, logit in field[:_CONTENDERS] if _standing(each, logit) >= least]
    wordings, among = [*wording.forms, *also], Hits(hits)
    is_in_chinese, is_reworded = is_chinese(wording.corrected), wording.is_reworded
    language_lead = among.language_lead(chinese=is_in_chinese)
    in_english = [each for each in contenders if not is_in_chinese and not is_chinese(each.titled)]
    english = searcher.english_similarities(identity, wordings, [each.titled for each in in_english])

    def signals(excerpt: Excerpt, logit: float) -> Signals:
        """One that is out of contention counts as the worst of those that were measured."""
        passage, is_translated = excerpt.passage, is_chinese(excerpt.text) != is_in_chinese
        is_english = not is_in_chinese and not is_translated
        cosine = english.get(excerpt.titled, min(english.values(), default=0))
        return Signals(
            relevance=logit,
            passage_lead=among.lead(passage),
            document_share=among.document_share(passage),
            language_lead=0 if is_translated else language_lead,
            english_cosine=is_english * cosine,
            english_lag=is_english * (cosine - max(english.values(), default=0)),
            is_english=is_english,
            mentioned=reading.mentioned(wording, excerpt),
            in_title=wording.share_in(passage.restored(f"{passage.document}\n{passage.heading}")),
            unnamed=unnamed(
                wording.corrected, passage.restored(f"{passage.document}\n{excerpt.titled}\n{passage.text}")
            ),
            asked=math.log1p(wording.weight),
            is_personal=bool(_FIRST_PERSON.search(wording.corrected)),
            is_reworded=is_reworded,
            is_translated=is_translated,
            translated_lead=is_translated * among.lead(passage),
            size=math.log(len(excerpt.text.encode())),
        )

    return [(each, signals(each, logit)) for each, logit in field]


def _finalists(
    searcher: Searcher, identity: Identity, wording: Wording, also: Sequence[str], found: Sequence[Excerpt]
) -> list[tuple[Excerpt, float]]:
    """With their logits, best first. Other wordings only compare them: a guess must not make any seem relevant."""
    passages = [line.passage for each in found for line in each.lines]
    read = reading.read(found, wording, searcher.reranking(identity, wording.plain, passages).scores)
    field = sorted(read, key=lambda pair: -_standing(*pair))[:_FINALISTS]
    if not (also and field):
        return field
    logits = searcher.reranking(identity, wording.plain, passages, also).scores([each.titled for each, _ in field])
    shift = max(logit for _, logit in field) - max(logits)
    compared = ((each, logit + shift) for (each, _), logit in zip(field, logits, strict=True))
    return sorted(compared, key=lambda pair: -_standing(*pair))


def _standing(excerpt: Excerpt, logit: float) -> float:
    return logit + _SEARCH_WEIGHT * excerpt.passage.score
