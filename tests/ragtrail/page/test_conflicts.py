from playwright.sync_api import expect


def test_an_owner_supersedes_a_statement_and_undoes_that(site, visit):
    office = site.office
    files = [
        office.write("docs/lockers.md", "# Lockers\n\nThe deposit for a gym locker key is $20.\n"),
        office.write("docs/gym-memo.md", "# Gym memo\n\nYou pay a deposit of $35 for a gym locker key.\n"),
    ]
    office.sync()
    office.client().conflicts()
    tab = visit("ana")
    tab.open("manage/conflicts")
    card = tab.locator(".conflict", has_text="gym locker")
    tab.press("Mark as superseded", card.locator("section", has_text="$20"))
    expect(card).to_have_count(0)
    assert "docs/lockers.md" not in office.found("gym locker key deposit")
    tab.get_by_label("Which conflicts").select_option("decided")
    expect(card.locator("section", has_text="$20")).to_contain_text("No longer quoted")
    tab.press("Undo", card)
    expect(card).to_have_count(0)
    assert "docs/lockers.md" in office.found("gym locker key deposit")
    for file in files:
        file.unlink()
    office.sync()
