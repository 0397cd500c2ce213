import pytest

from privacy.detection import candidates, canonical

SPELLINGS = [
    (
        "PHONE_NUMBER",
        ["13800138000", "+86 138 0013 8000", "0086-138-0013-8000", "8613800138000", "１３８００１３８０００"],
    ),
    ("PHONE_NUMBER", ["(415) 555-0132", "+1 415 555 0132", "1-415-555-0132", "001 415.555.0132", "%2B14155550132"]),
    ("PHONE_NUMBER", ["010-62345678", "+86 10 6234 5678"]),
    ("PHONE_NUMBER", ["+44 (0)20 7946 0958", "0044 20 7946 0958"]),
    ("CREDIT_CARD", ["4111111111111111", "4111-1111-1111-1111", "4111 1111\n1111 1111"]),
    ("CN_ID", ["11010519491231002X", "110105 19491231 002x"]),
    ("US_SSN", ["536-22-1987", "536221987"]),
    ("IBAN_CODE", ["BE68539007547034", "be68 5390 0754 7034"]),
    ("EMAIL_ADDRESS", ["Ana@Example.com", "ana%40example.com", "ａｎａ＠example.com"]),
    ("IP_ADDRESS", ["2606:2800:220:1::1946", "2606:2800:0220:1:0:0:0:1946"]),
    ("PASSPORT", ["E12345678", "e12345678"]),
    ("NATIONAL_ID", ["A123456(3)", "A1234563"]),
    ("BANK_ACCOUNT", ["3192 6819", "31926819"]),
    ("SECRET", ["a8F3k2m9x7q1"]),
]
NAMES = [
    ("PERSON", ["John Smith", "JOHN SMITH", "john_smith", "John\nSmith", "Smith, John", "John%20Smith", "JohnSmith"]),
    ("PERSON", ["王芳", "王 芳"]),
]


@pytest.mark.parametrize(("kind", "spellings"), SPELLINGS + NAMES)
def test_spellings_of_one_value_are_equal(kind, spellings):
    assert len({canonical(kind, spelling) for spelling in spellings}) == 1


@pytest.mark.parametrize(
    ("kind", "one", "other"),
    [
        ("SECRET", "Hunter2", "hunter2"),
        ("EMAIL_ADDRESS", "a.b@example.com", "ab@example.com"),
        ("IP_ADDRESS", "1.11.1.1", "11.1.1.1"),
        ("PHONE_NUMBER", "13800138000", "+1 380 013 8000"),
    ],
)
def test_different_values_differ(kind, one, other):
    assert canonical(kind, one) != canonical(kind, other)


@pytest.mark.parametrize("template", ["who has {} now?", "谁的是{}？", "in 2024 {}, 3 times"])
@pytest.mark.parametrize(("kind", "spellings"), SPELLINGS)
def test_candidates_hold_each_value_without_context(template, kind, spellings):
    for spelling in spellings:
        question = template.format(spelling)
        forms = {canonical(kind, question[run.start : run.end]) for run in candidates(question) if run.type == kind}
        assert canonical(kind, spelling) in forms


def test_an_ordinary_question_has_no_candidates():
    assert list(candidates("How many days of leave do I get after 5 years?")) == []
