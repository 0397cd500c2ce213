from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from retrieval.wording import bridge, phrases, specifics, thesaurus
from retrieval.wording.specifics import Specifics


def worded(question, text, **originals):
    return bridge.bridged(question, [SimpleNamespace(heading="", context="", text=text, originals=originals)], {})


def test_only_terms_that_the_documents_use_are_added():
    assert worded("can my wife come", "A spouse may come.").expanded == "can my wife (spouse) come"
    assert worded("can my wife come", "Guests may come.").expanded == "can my wife come"
    assert worded("老婆能來嗎", "配偶可以参加。").expanded == "老婆 (配偶)能来吗"


def test_a_date_is_no_rewording_whether_it_is_spelt_out_or_goes_as_typed():
    wording = worded("who came on 3 March 2026", "Guests came.")
    assert "2026-03-03" in wording.expanded and not wording.is_reworded
    assert not replace(wording, expanded=wording.corrected).is_reworded


def test_the_plain_form_spells_out_abbreviations_but_takes_no_other_term_from_the_thesaurus():
    wording = worded("may my wife see the HoD", "A spouse may see the Head of Department (HoD).")
    assert wording.plain == "may my wife see the HoD (Head of Department)"
    assert "spouse" in wording.expanded
    assert worded("do i need mfa", "Use two-factor authentication.").plain == "do i need two-factor authentication"
    assert worded("where is my W-2", "See withholding.").plain == "where is my W-2 (withholding)"


@pytest.mark.parametrize(("one", "other"), [("copy", "copies"), ("studied", "studying"), ("I'm", "im")])
def test_forms_of_a_word_have_one_entry(one, other):
    assert phrases.entry(one) == phrases.entry(other)


@pytest.mark.parametrize(("one", "other"), [("bus", "busy"), ("police", "policy"), ("I'll", "ill"), ("I'd", "ID")])
def test_words_that_only_look_alike_have_entries_of_their_own(one, other):
    assert phrases.entry(one) != phrases.entry(other)


@pytest.mark.parametrize(
    ("question", "corrected"),
    [
        ("lost my reciept", "lost my receipt"),
        ("log in to planady", "log in to planday"),
        ("log in to planday", "log in to planday"),
        ("is the recipe kept", "is the recipe kept"),
        ("ask Plandy", "ask Plandy"),
        ("ask receit", "ask receit"),
        ("ask okonkow", "ask okonkow"),
    ],
)
def test_slips_are_corrected_but_no_word_and_no_name_and_never_to_a_personal_value(question, corrected):
    assert worded(question, "Keep receipts in Planday.", one="Receit Okonkwo").corrected == corrected


def test_finds_the_abbreviations_that_a_text_defines():
    text = "Ask the Head of Department (HoD) or the Federal Bureau of Roads (FBR) for a form (PDF)."
    assert list(thesaurus.abbreviations_in(text)) == [("Head of Department", "HoD"), ("Federal Bureau of Roads", "FBR")]


@pytest.mark.parametrize("path", Path(thesaurus.__file__).parent.glob("*.txt"), ids=lambda path: path.name)
def test_every_line_of_the_thesaurus_has_terms_on_both_sides(path):
    lines = [line for line in path.read_text(encoding="utf-8").splitlines() if line and not line.startswith("#")]
    assert lines and all(len(sides := line.split(" < ")) == 2 and all(sides) for line in lines)


def test_a_day_is_the_same_in_any_form():
    forms = ["March 9th, 2026", "9 Mar 2026", "2026-03-09", "2026年3月9日"]
    assert [specifics.days(f"on {each}?") for each in forms] == [{"2026-03-09"}] * 4


def test_amounts_and_years_are_no_codes():
    assert not Specifics.of("is the 401k match 1500 in 2026, and do we have 2fa? 补贴10000元", [], [])


def test_a_surname_may_be_the_person_but_a_namesake_is_not():
    asked = Specifics.of("Where is John Clark?", ["John Clark"], [])
    assert asked.are_in("Clark sits here.", ["Clark"]) and not asked.are_in("John Novak sits here.", ["John Novak"])


def test_a_code_is_spelt_as_the_documents_spell_it():
    assert specifics.with_codes_as_in("is hx4130 or hx4131 sold", "Model HX-4130") == "is HX-4130 or hx4131 sold"


def test_only_proper_names_that_a_text_in_the_same_language_lacks_count_against_it():
    question = "Is the Oslo office open in August?"
    assert [specifics.unnamed(question, text) for text in ("Oslo, august", "Oslo", "办公室八月开放")] == [0, 0.5, 0]
    assert specifics.unnamed("Is The Office Open", "closed") == 0
