import random
from concurrent.futures import ThreadPoolExecutor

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


def test_a_little_text_of_any_script_gets_the_same_tokens_with_no_vocabulary_loaded(file, whole, monkeypatch):
    monkeypatch.setattr(tokenizing, "from_json", None)
    generator, words = random.Random(3), [each for each in USUAL + OTHER if "<" not in each]
    for _ in range(20):
        tokenizer = tokenizing.LazyTokenizer(file)
        for count in (1, 1, 0, 30):
            texts = ["".join(generator.choices(words, k=generator.randrange(12))) for _ in range(count)]
            assert tokens(tokenizer, texts) == [each.ids for each in whole.encode_batch(texts)]


def test_many_questions_get_the_same_tokens_before_and_after_the_vocabulary_loads(file, whole):
    tokenizer, questions = tokenizing.LazyTokenizer(file), [f"Who approves order {7**each}?" for each in range(30)]
    with ThreadPoolExecutor(4) as threads:
        found = list(threads.map(lambda each: tokens(tokenizer, [each])[0], questions))
    assert found == [each.ids for each in whole.encode_batch(questions)]


def test_the_whole_vocabulary_is_loaded_only_when_many_texts_have_letters_of_other_scripts(file, whole, loads):
    tokenizer = tokenizing.LazyTokenizer(file)
    tokenizer.warm_up()
    for texts, expected in [*((["leave", f"年假 s{word}s 🧯"], 0) for word in OTHER), (OTHER * 10_000, 1), (OTHER, 1)]:
        assert tokens(tokenizer, texts) == [each.ids for each in whole.encode_batch(texts)]
        assert loads.count == expected
