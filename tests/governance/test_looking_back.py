"""Finding an answer again, and learning what has become of its documents."""

import pytest

import ragtrail

LEAVE = "# Leave policy\n\n## Allowance\n\nEmployees get 25 days of annual leave each year.\n\n## Approval\n\n"
LEAVE += "Leave requests are approved by Chidi Okafor.\n"
TRAVEL = "# Hotels\n\nThe hotel limit is {} euros a night.\n\n# Trains\n\nTrain tickets are booked in second class.\n"


@pytest.fixture(scope="module")
def story(open_office):
    """ana, who may also read pay/, asked. Then one file was renamed and one edited, and two were erased."""
    with open_office() as office:
        office.source(rules=[{"path": "pay/**", "readers": ["group:hr"]}], exclude=["*.draft.md"])
        office.write("docs/leave.md", LEAVE)
        office.write("docs/travel.md", TRAVEL.format(180))
        office.write("docs/病假.md", "# 病假\n\n员工每年享有十天带薪病假。\n")
        office.write("docs/pay/bonus.md", "# Bonus\n\nThe bonus pool is 90,000 euros, says Ingrid Solvang.\n")
        office.write("docs/bikes.md", "# Bicycles\n\nThe bicycle allowance is 300 euros a year.\n")
        office.write("docs/gym.md", "# Gym\n\nThe gym opens at seven in the morning.\n")
        office.sync()
        questions = {
            "leave": "How many days of annual leave do employees get?",
            "approver": "Who approves leave requests?",
            "hotel": "What is the hotel limit? Merci, ÉQUIPE",
            "sick": "带薪病假有几天？",
            "bonus": "What is the bonus pool?",
        }
        office.ids = {name: office.ask(text, "ana")["id"] for name, text in questions.items()}
        office.client("ana").feedback(office.ids["leave"], "bad", "It forgets part-timers")
        (office.home / "docs/leave.md").rename(office.home / "docs/holidays.md")
        office.write("docs/travel.md", TRAVEL.format(200))
        office.sync()
        yield office


def found(story, text, user="cy"):
    names = {answer: name for name, answer in story.ids.items()}
    return {names.get(each.id) for each in story.client(user).answers(text=text).answers} - {None}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("annual leave days", {"leave"}),
        ("leave, 25?", {"leave"}),
        ("Okafor", {"approver"}),
        ("approves chidi okafor", {"approver"}),
        ("équipe ana", {"hotel"}),
        ("病假十天", {"sick"}),
        ("bonus pool", {"bonus"}),
        *((text, set()) for text in ("annual leave zebra", "90,000", "bonus Solvang", "Ingrid Solvang", "PERSON", "_")),
    ],
)
def test_a_search_finds_words_in_any_order_in_what_its_viewer_may_read(story, text, expected):
    assert found(story, text) == expected


def test_a_search_finds_an_id_and_a_name_that_only_its_viewer_may_read(story):
    assert found(story, story.ids["bonus"].upper()) == found(story, "Solvang", "ana") == {"bonus"}
    assert found(story, story.ids["bonus"], "bo") == set()


def test_a_search_is_paged(story):
    first = story.client("cy").answers(text="leave", limit=1)
    second = story.client("cy").answers(text="leave", limit=1, before=first.next, display=True)
    assert [each.id for each in (*first.answers, *second.answers)] == [story.ids["approver"], story.ids["leave"]]
    assert second.next is None and "Okafor" not in first.answers[0].answer
    assert "Okafor" in story.client("cy").answers(text="approves", display=True).answers[0].answer


def test_a_search_does_not_tell_an_asker_that_a_forbidden_document_knows_a_word(story):
    asked = story.ask("is there a solvang or a zorvang room", "bo")["id"]
    for text in ("olvan", "orvan", "solvang"):
        assert [each.id for each in story.client("bo").answers(text=text).answers] == [asked]


def test_an_answer_that_only_retrieved_a_forbidden_passage_is_not_withheld(story):
    cy = story.client("cy")
    audit = cy.audit(story.ids["leave"])
    assert (audit.withheld, audit.passages_left_out, audit.ratings[0].comment) == (
        False,
        True,
        "It forgets part-timers",
    )
    assert [each.id for each in cy.answers(user="ana").answers if each.withheld] == [story.ids["bonus"]]


def test_a_renamed_document_is_told_from_a_deleted_one(story):
    cy = story.client("cy")
    (cited,) = cy.audit(story.ids["leave"]).citations
    told = [cited, cy.document_lineage("docs/leave.md"), cy.show("docs/leave.md", version=1)]
    assert {each.moved_to.document for each in told} == {"docs/holidays.md"}
    assert not cy.answers(text=story.ids["leave"]).answers[0].out_of_date


def test_a_shown_version_says_whether_it_and_its_passage_still_hold(story):
    bo = story.client("bo")
    old, (train, *_) = bo.show("docs/travel.md", version=1), bo.search("train tickets").hits
    assert (old.state, old.newest, bo.show("docs/travel.md").state) == ("superseded", 2, "current")
    assert bo.show("docs/travel.md", version=1, start=0, end=20).state == "superseded"
    assert bo.show("docs/travel.md", version=1, start=train.start, end=train.end).state == "current"


def test_a_title_is_the_heading_over_the_whole_document_or_the_files_name(story):
    titles = {hit.document: hit.title for hit in story.client("bo").search("leave hotel", k=20).hits}
    assert (titles["docs/holidays.md"], titles["docs/travel.md"]) == ("Leave policy", "travel")


def test_the_owner_learns_the_names_of_excluded_files_that_are_open_to_them(story):
    story.source("notes", owner="bo", exclude=["*.draft.md"], rules=[{"path": "pay/**", "readers": ["group:hr"]}])
    story.source("inner", location="./notes/inner")
    paths = ["a.draft.md", "jo@example.com.draft.md", "pay/cuts.draft.md", "pay/x.md", "inner/secret.md", "~$b.docx"]
    for path in paths:
        story.write(f"notes/{path}", "Some words.")
    story.sync("notes")

    def named(user):
        return [each.path.partition("_")[0] for each in story.client(user).excluded_files("notes").files]

    assert named("bo") == ["a.draft.md", "<EMAIL", "~$b.docx"]
    assert named(None) == ["a.draft.md", "<EMAIL", "pay/cuts.draft.md", "~$b.docx"]
    with pytest.raises(ragtrail.NotFoundError):
        named("ana")
    (story.home / "notes/a.draft.md").unlink()
    story.sync("notes")
    assert story.client("bo").excluded_files("notes", limit=0).total == 2


def test_each_erased_document_has_its_own_history(story):
    operator = story.client()
    ids = [operator.show(name).document_id for name in ("docs/bikes.md", "docs/gym.md")]
    for name in ("docs/bikes.md", "docs/gym.md"):
        operator.erase(document=name, confirm=True)
    assert [operator.document_lineage(f"docs/#{each}").document_id for each in ids] == ids
    with pytest.raises(ragtrail.UsageError, match="Several documents"):
        operator.document_lineage("docs/<ERASED>")
