import pytest

from catalog.settings.pii import PiiPolicy
from privacy.second_look import suspected


def look(text, **policy):
    return suspected(text, PiiPolicy(**policy), "dslim/bert-base-NER")


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("The contract was signed by Tiny Rivers on Monday.", "PERSON"),
        ("Part number 212-555-0147", "PHONE_NUMBER"),
        ("Order number 4111111111111111", "CREDIT_CARD"),
        ("Pay goes to AB123456C.", "NATIONAL_ID"),
        ("Write to ana@example.com", "EMAIL_ADDRESS"),
        ("| Team | Birth date of the lead |\n| --- | --- |\n| Sales | 1988-02-11 |", "DATE_OF_BIRTH"),
    ],
)
def test_a_value_that_is_left_is_suspected_unless_its_type_is_kept(text, kind):
    assert look(text) == {kind}
    assert not look(text, keep=[kind])


def test_pseudonyms_allowed_values_and_ordinary_text_are_not():
    text = "Ask <PERSON_k3f9x2> or Ada Lovelace in Human Resources about the 1,200,000 paid on 2025-06-02."
    assert not look(text, allow=["Ada Lovelace"])
