import random
from dataclasses import MISSING, fields, replace

import pytest

from agent.answering.excerpts import LONGEST_QUOTE, excerpts, list_title
from retrieval.model_text import StandIns
from retrieval.passages import Passage


def passage(text, start=0):
    blank = {each.name: "" for each in fields(Passage) if each.default is each.default_factory is MISSING}
    return Passage(**blank | {"start": start, "text": text})


def cut(text):
    return [each.text for each in excerpts(passage(text))]


def test_each_article_keeps_its_later_paragraphs():
    assert cut("第一条 甲。\n\n前款不适用于乙。\n\n第二条 丙。") == ["第一条 甲。\n前款不适用于乙。", "第二条 丙。"]


def test_a_question_without_an_answer_is_no_excerpt():
    assert cut("How do I claim?\n\nWho approves?\n\nYour manager.") == ["Who approves?\nYour manager."]


def test_each_part_of_a_long_list_has_the_lead_in():
    parts = cut("Bring these:\n\n" + "\n".join(f"- Thing {number}, which {'is long, ' * 9}" for number in range(20)))
    assert len(parts) > 1 and all(each.startswith("Bring these:\n") for each in parts)


def test_a_table_is_offered_whole_and_row_by_row():
    whole, first, second = cut("Limits:\n\n| Item | Euros |\n| --- | --- |\n| Hotel | 180 |\n| Meal | 45 |")
    assert whole == "Limits:\nItem: Hotel; Euros: 180\nItem: Meal; Euros: 45"
    assert (first, second) == ("Limits:\nItem: Hotel; Euros: 180", "Limits:\n…\nItem: Meal; Euros: 45")


@pytest.mark.parametrize("seed", range(40))
def test_every_word_is_in_some_excerpt_and_every_excerpt_fits(seed):
    chance, words = random.Random(seed), [f"W{number}x" for number in range(400)]
    joints = [" "] * chance.choice([5, 50, 500]) + [". ", ", ", ".\n\n", ":\n\n- ", "\n- ", "\n"]
    found = cut("".join(word + chance.choice(joints) for word in words))
    assert max(map(len, found)) < LONGEST_QUOTE and all(word in " ".join(found) for word in words)


@pytest.mark.parametrize("length", [30, 380, 760])
def test_a_list_leaves_room_for_its_heading(length):
    listed = replace(passage("\n".join(f"- {('item ' * 200)[:length]}" for _ in range(40))), heading="Long " * 20)
    assert max(len(list_title(listed) + each.text) for each in excerpts(listed)) < LONGEST_QUOTE - 4


def test_nobody_shares_a_stand_in_with_the_person_asked_for():
    names = {f"<PERSON_code{number:02}>": f"{'Al' + 'a' * number} {'Bo' + 'o' * number}" for number in range(60)}
    stand_ins = StandIns(names, "Where is Ala Boo?")
    asked = set(stand_ins.in_question("Ala Boo").split())
    assert [each for each in names if asked & set(stand_ins.in_passage(each).split())] == ["<PERSON_code01>"]


def test_an_article_that_a_passage_cuts_is_completed_from_its_neighbour():
    before, hit = passage("第一条 甲。\n\n第二条 乙。"), passage("前款不适用于丙。\n\n第三条 丁。", start=20)
    assert [each.text for each in excerpts(hit, [before])] == ["第二条 乙。\n前款不适用于丙。", "第三条 丁。"]
