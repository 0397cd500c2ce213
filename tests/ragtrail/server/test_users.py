import csv
import io

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from catalog.access import credentials
from governance.users import importing

PEOPLE = 'user,groups,roles,dingtalk\n李雷,"人事部, 财务部",auditor,0012345\nbo,it,,\n'


def users(office):
    return {each["user"]: each for each in office.json("users", "list")["users"]}


def imported(office, content):
    return office.run("users", "import", office.write("people.csv", content), "--json")


@pytest.mark.parametrize(
    "content",
    [
        PEOPLE,
        PEOPLE.encode("gbk"),
        f"sep=,\nStaff list\nUser,exported today\n\n{PEOPLE}\nExported from the directory by the night job\n",
        PEOPLE.replace("\n", "\r\n").encode("utf-8-sig"),
        "User \tGroups\tRoles\tDingTalk ID\tDesk\n李雷\t人事部；财务部\tauditor\t0012345\t4\n\n bo \tit\n".encode(
            "utf-16"
        ),
    ],
)
def test_an_import_reads_a_file_however_it_was_saved(office, content):
    outcome = imported(office, content).json
    assert (outcome["added"], outcome["changed"]) == (["李雷"], ["bo"])
    listed = users(office)
    assert (listed["李雷"]["groups"], listed["李雷"]["dingtalk"]) == (["人事部", "财务部"], "0012345")
    assert (listed["bo"]["groups"], listed["ana"]["groups"]) == (["it"], ["hr"])
    assert imported(office, content).json["unchanged"] == ["李雷", "bo"]


@pytest.mark.parametrize(
    ("content", "says"),
    [
        ("", "first line"),
        ("user,roles\ndee,\neve,auditer\n", "Line 3: unknown role 'auditer'; did you mean 'auditor'?"),
        ("user,groups\ndee,hr,it\n", "Line 2 has more cells"),
        ("```\nuser\ndee\n```\n", "Line 4 has no usable user name"),
        ("user\ndee\ndee\n", "Lines 2 and 3"),
        ("user,feishu\ndee,ou_1\neve,ou_1\n", "the same feishu id"),
        ("user,dingtalk\ndee,1.23457E+15\n", "rounded"),
        ("user,tenant\ndee,acne\n", "did you mean 'acme'"),
        (b"PK\x03\x04\x14\x00\x00\x00\x08\x00" + bytes(range(256)), "CSV"),
    ],
)
def test_a_faulty_file_changes_nothing(office, content, says):
    before = (office.home / "ragtrail.yaml").read_text()
    outcome = imported(office, content)
    assert (outcome.status, (office.home / "ragtrail.yaml").read_text()) == (2, before)
    assert says in outcome.err


def test_an_import_reads_a_workbook_as_it_looks(office):
    def workbook(last_id):
        file = io.BytesIO()
        with xlsxwriter.Workbook(file) as book:
            book.add_worksheet("Read me").write("A1", "Kept by the office")
            sheet = book.add_worksheet()
            sheet.write("B2", "Staff list")
            sheet.write_row("B4", ["User", "Groups", "DingTalk ID"])
            sheet.write_column("B5", ["dee", "eve"])
            sheet.merge_range("C5:C6", "it")
            sheet.write_column("D5", [12345, last_id], book.add_format({"num_format": "0000000"}))
            sheet.write_row("B7", ["fay", "hr"], book.add_format({"font_strikeout": True}))
        return office.write("people.xlsx", file.getvalue())

    assert "Line 6: a spreadsheet has rounded" in office.run("users", "import", workbook(123456789012345678)).err
    assert office.json("users", "import", workbook(7))["added"] == ["dee", "eve"]
    listed = users(office)
    assert (listed["eve"]["groups"], listed["dee"]["dingtalk"]) == (["it"], "0012345")


def test_the_first_import_keeps_the_owner_of_a_source(office):
    office.configure(tenants={}, sources={"docs": {"location": "./docs", "owner": "olga"}})
    imported(office, "user\ndee\n")
    assert list(users(office)) == ["olga", "dee"]


@given(st.lists(st.text(st.characters(categories=["L", "N"], include_characters='" '), min_size=1).map(str.strip)))
def test_groups_come_through_any_quoting(groups):
    groups, file = list(dict.fromkeys(filter(None, groups))), io.StringIO()
    csv.writer(file, delimiter=";").writerows([["user", "groups"], ["dee", ";".join(groups)]])
    assert importing.parse(file.getvalue().encode())[0][0].settings["groups"] == groups


def test_removing_a_user_ends_their_keys_and_conversations_for_good(office):
    key = office.json("key", "create", "--as", "bo")["key"]
    session = office.client("bo").ask("Any leave?", new_session=True).session
    assert "owns docs" in office.run("users", "remove", "ana").err
    assert office.json("users", "remove", "bo")["ended"]["credentials"] == 1
    assert "bo" not in users(office)
    imported(office, "user\nbo\n")
    assert credentials.find(office.catalog, key, "key") is None
    assert "no such" in office.run("ask", "And now?", "--as", "bo", "--session", session).err.lower()


def test_a_chat_id_that_yaml_would_read_as_a_number_is_refused(office):
    office.write("ragtrail.yaml", "tenants: {acme: {users: {ana: {dingtalk: 0123}}}}")
    assert "between quotes" in office.run("users", "list").err


def test_addresses_are_imported_and_each_names_one_person(office):
    assert imported(office, "user,E-mail\nbo,bo@acme.example; b@acme.example\n").json["changed"] == ["bo"]
    assert office.json("users", "list")["users"][1]["email"] == ["bo@acme.example", "b@acme.example"]
    assert "Line 2" in imported(office, "user,email\ncy,none\n").out
    assert "same mail address" in imported(office, "user,email\ncy,BO@acme.example\n").out
