import random

import pytest
from tokenizers import Tokenizer

from catalog.settings.models import Models
from inference import runtime, tokenizing

USUAL = [
    *("leave", "Résumé", "re\u0301sume\u0301", "1000000", "年假", "試用期", "，", "１２", "ﬁ", "…", "½", "\u200b"),
    *("<s>", " <mask>", "<unk>", "🧯", "龦", "\x00", " ", " ", "\n"),
]
OTHER = ["Привет", "Łódź", "ひらがな", "µ", "α", "휴가", "عطلة", "छुट्टी", "\u0301"]


@pytest.fixture(scope="module")
def file():
    return runtime.prepare(Models().embedder, "embed") / runtime.TOKENIZER


@pytest.fixture(scope="module")
def whole(file):
    return Tokenizer.from_file(str(file))


@pytest.fixture
def loads(monkeypatch, whole):
    class Counting:
        count, from_str = 0, Tokenizer.from_str

        @classmethod
        def from_file(cls, _):
            cls.count += 1
            return whole

    monkeypatch.setattr(tokenizing, "Tokenizer", Counting)
    return Counting


def tokens(tokenizer, texts):
    return [tokenizer.finish(each).ids for each in tokenizer.encode(texts)]


def test_english_and_chinese_get_the_same_tokens_from_part_of_the_vocabulary(file, whole, loads):
    generator = random.Random(7)
    texts = ["".join(generator.choices(USUAL, k=length % 12)) for length in range(2000)]
    assert tokens(tokenizing.LazyTokenizer(file), texts) == [each.ids for each in whole.encode_batch(texts)]
    assert loads.count == 0


def test_a_letter_of_any_other_script_gets_the_whole_vocabulary(file, whole, loads):
    tokenizer = tokenizing.LazyTokenizer(file)
    fresh = dict(vars(tokenizer))
    for word in OTHER:
        vars(tokenizer).update(fresh)
        texts = ["leave", f"年假 s{word}s 🧯"]
        assert tokens(tokenizer, texts) == [each.ids for each in whole.encode_batch(texts)], word
    loads.count = 0
    tokenizer.encode(OTHER)
    assert loads.count == 0
