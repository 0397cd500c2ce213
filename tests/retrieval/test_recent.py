import random

import pytest

from retrieval.scoring.recent import Recent


def test_each_text_is_computed_once_in_its_scope_and_results_keep_their_order():
    recent, computed = Recent(10), []

    def lengths(texts):
        computed.append(texts)
        return map(len, texts)

    assert recent.of("north", ["a", "bb", "a"], lengths) == [1, 2, 1]
    assert recent.of("north", ["ccc", "bb"], lengths) == [3, 2]
    assert recent.of("north", ["a"], lengths) == recent.of("south", ["a"], lengths) == [1]
    assert computed == [["a", "bb"], ["ccc"], ["a"]]


@pytest.mark.parametrize("seed", range(3))
def test_results_are_right_however_little_room_there_is(seed):
    generator, recent = random.Random(seed), Recent(3)
    for _ in range(100):
        scope, texts = generator.randrange(2), generator.choices("abcdefgh", k=generator.randrange(7))

        def computed(new, scope=scope):
            return [(scope, each) for each in new]

        assert recent.of(scope, texts, computed) == computed(texts)
