from random import Random

import pytest

from tests.pipelines.sources import contract
from tests.pipelines.sources.connectors.google_drive.workspace import anyone, domain, group, user

ANA, BO, LEFT = "ana@example.com", "bo@example.com", "left@example.com"
BRANCH, PARTNER, STRANGER = "dee@branch.example.com", "eve@partner.example", "max@elsewhere.example"
PEOPLE = [ANA, BO, LEFT, BRANCH, PARTNER, STRANGER]


@pytest.fixture
def readers(site, source):
    """For each file's name, who may read it."""
    site.hire(LEFT, suspended=True)
    site.hire(BRANCH)
    return lambda people=PEOPLE: {path.split()[0]: who for path, who in contract.readers(source, people).items()}


@pytest.mark.parametrize("is_shared_drive", [True, False])
def test_each_kind_of_share_admits_whom_it_should(site, readers, is_shared_drive):
    site.is_shared_drive, site.groups = is_shared_drive, {"all": ["C01"], "theirs": ["C02"]}
    shares = [
        (domain("example.com"), {ANA, BO}),
        (domain("partner.example"), {PARTNER}),
        (domain("example.com", found=False), set()),
        (anyone(found=False), set()),
        (anyone(), set(PEOPLE)),
        (group("all"), {ANA, BO, BRANCH}),
        (group("theirs"), set()),
        (group("unknown"), set()),
        (user("Ana"), {ANA}),
        (user(PARTNER), {PARTNER}),
        (user(LEFT), set()),
        (user(ANA, view="metadata"), set()),
        (user(ANA, role="publishedReader"), set()),
        (user(ANA, deleted=True), set()),
        (user(ANA, type="robot"), set()),
        (user(ANA, expirationTime="2020-01-01T00:00:00Z"), set()),
    ]
    for number, (share, _) in enumerate(shares):
        site.put(str(number), "Text.", shared=[share])
    assert readers() == {str(number): who for number, (_, who) in enumerate(shares)}


def test_an_alias_counts_and_nobody_does_while_the_directory_cannot_be_read(site, readers):
    site.hire(ANA, aliases=["A.Berg@example.com"])
    site.put("leave", "Leave.", shared=[user(ANA), user(LEFT), domain("example.com")])
    assert readers(["a.berg@example.com", LEFT]) == {"leave": {"a.berg@example.com"}}
    site.fail("/users", 503)
    assert readers() == {"leave": set()}


def test_files_that_inherit_alike_share_a_request_which_a_deleted_one_does_not_spoil(site, readers):
    site.root.shared, folder = [user(ANA)], site.add("Folder", site.root)
    files = [site.put(name, "Text.", parent) for name, parent in zip("abcd", [site.root, folder] * 2, strict=True)]
    site.fail(f"{files[0].id}/permissions", 404)
    assert readers() == {"a": set(), "b": {ANA}, "c": {ANA}, "d": {ANA}}
    assert site.count("/permissions") == 2


def test_a_file_that_comes_without_its_permissions_has_them_asked_for(site, readers):
    site.is_shared_drive = False
    site.put("leave", "Leave.", shared=[user(ANA)], is_open_to_us=False)
    site.put("travel", "Travel.", shared=[user(BO)])
    assert (readers(), site.count("/permissions")) == ({"leave": {ANA}, "travel": {BO}}, 1)


def may_read(site, address, file):
    """Drive's rules, asked for one person and one file."""

    def is_in(name):
        members = site.groups[name]
        is_staff = "C01" in members and address in site.users
        return is_staff or address in members or any(is_in(each) for each in members if each in site.groups)

    def admits(share):
        if share["type"] == "anyone":
            return share["allowFileDiscovery"]
        if address == LEFT or share.get("expirationTime", "3") < "2021":
            return False
        if share["type"] == "domain":
            return share["allowFileDiscovery"] and share["domain"] == address.split("@")[1]
        return (
            is_in(share["emailAddress"].split("@")[0]) if share["type"] == "group" else share["emailAddress"] == address
        )

    return any(map(admits, file.shared)) or bool(
        file.parent and not file.is_limited and may_read(site, address, file.parent)
    )


def shuffle_rights(site, random):
    names = ["red", "green", "blue"]
    site.groups = {name: random.sample([*PEOPLE, "C01", *names[:place]], 2) for place, name in enumerate(names)}
    shares = [*map(user, PEOPLE), *map(group, names), anyone(), anyone(found=False)]
    shares += [domain(name, found) for name in ("example.com", "partner.example") for found in (True, False)]
    shares += [user(BO, expirationTime=f"{year}-01-01T00:00:00Z") for year in (2020, 2999)]
    for file in site.files.values():
        file.shared = random.sample(shares, random.choice([0, 0, 1, 2]))
        file.is_limited = bool(file.parent) and not file.content and random.random() < 0.3


def test_readers_equal_those_of_a_model_while_random_trees_and_rights_change(site, readers):
    random, site.page_size = Random(16), 7
    folders, files = [site.root], []
    for turn in range(16):
        site.is_shared_drive = turn % 3 != 1
        folders.append(site.add(f"folder{turn}", random.choice(folders)))
        files += [site.put(f"{name}{turn}", "Text.", random.choice(folders)) for name in "ab"]
        shuffle_rights(site, random)
        assert readers() == {each.name[:-3]: {who for who in PEOPLE if may_read(site, who, each)} for each in files}
