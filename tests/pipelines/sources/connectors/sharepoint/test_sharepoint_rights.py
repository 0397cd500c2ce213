from random import Random

import pytest

from ragtrail.common.errors import RagtrailError
from tests.pipelines.sources import contract
from tests.pipelines.sources.connectors.sharepoint.tenant import (
    EVERYONE,
    LEVELS,
    STAFF,
    Link,
    login,
    security_group,
    team,
)

PEOPLE = ["ana", "bo", "cy", "guest", "left"]


@pytest.fixture
def readers(site, tmp_path):
    """For each file's name, who may read it."""
    site.hire("guest", userType="Guest", userPrincipalName="guest_example.com#EXT#@acme.onmicrosoft.com")
    site.hire("left", accountEnabled=False)
    source = contract.opened(site, tmp_path)

    def read(names=(*PEOPLE, "stranger")):
        found = contract.readers(source, [f"{name}@example.com" for name in names])
        return {path.split("/")[-1].split()[0]: {each.split("@")[0] for each in who} for path, who in found.items()}

    return read


def test_a_file_inherits_from_the_nearest_folder_with_rights_of_its_own(site, readers):
    site.library.grants = {login("ana"): "Read", login("bo"): "Limited Access"}
    inner = site.add("Inner", closed := site.add("Closed", site.library, grants={login("bo"): "Edit"}))
    site.put("leave", "Leave.")
    site.put("pay", "Pay.", inner)
    assert readers() == {"leave": {"ana"}, "pay": {"bo"}}
    closed.grants = None
    assert readers()["pay"] == {"ana"}


def test_a_link_admits_those_named_on_it_to_its_own_file_while_it_lasts(site, readers):
    site.put("named", "A.", grants={}, links=[Link(["ana"]), Link(["bo"], ends="2020-01-01T00:00:00Z")])
    site.put("open", "B.", grants={}, links=[Link(scope="organization"), Link(scope="anonymous")])
    site.put("request", "C.", grants={}, links=[Link(["ana"], type="createOnly")])
    site.put("beside", "D.")
    assert readers() == {"named": {"ana"}, "open": set(), "request": set(), "beside": set()}


def test_everyone_means_the_active_accounts_of_the_directory(site, readers):
    site.put("staff", "A.", grants={STAFF: "Read"})
    site.put("all", "B.", grants={EVERYONE: "Read"})
    site.put("odd", "C.", grants={"c:0!.s|windows": "Read", "i:0i.t|ms.sp.ext|app": "Full Control"})
    assert readers() == {"staff": {"ana", "bo", "cy"}, "all": {"ana", "bo", "cy", "guest"}, "odd": set()}


def test_an_alias_counts_and_a_login_name_that_passed_to_someone_new_does_not(site, readers):
    site.put("leave", "Leave.", grants={login("ana"): "Read", login("bo"): "Read"})
    site.hire("ana", proxyAddresses=["smtp:A.Berg@example.com", "SIP:cy@example.com"])
    site.hire("bo", id="another-account")
    assert readers(["a.berg", "bo", "cy"]) == {"leave": {"a.berg"}}


@pytest.mark.parametrize("part", ["sitegroups", "/members", "/v1.0/users", r"\d\)/roleassignments"])
def test_what_cannot_be_read_admits_nobody(site, readers, part):
    site.groups["board"], site.site_groups["Visitors"] = ["ana"], [security_group("board")]
    site.library.grants = {STAFF: "Read"}
    site.put("leave", "Leave.", grants={"Visitors": "Read"})
    assert readers() == {"leave": {"ana"}}
    site.fail(part, 503)
    assert readers() == {"leave": set()}


def test_a_library_whose_readers_see_only_their_own_items_is_closed(site, readers):
    site.library.grants, site.library.settings = {STAFF: "Read"}, {"ReadSecurity": 2}
    site.put("leave", "Leave.")
    assert readers() == {"leave": set()}


def test_an_application_that_is_shown_only_a_part_of_the_rights_lists_nothing(site, readers):
    site.scopes.remove("Sites.FullControl.All")
    with pytest.raises(RagtrailError, match="only a part"):
        readers()


def may_read(site, name, item):
    """SharePoint's rules, asked for one person and one file."""

    def is_in(group, seen=()):
        inner = [each for each in site.groups[group] if each in site.groups and each not in seen]
        return name in site.groups[group] or any(is_in(each, (*seen, group)) for each in inner)

    logins = {login(name), EVERYONE} | ({STAFF} if name != "guest" else set())
    logins |= {claim(group) for group in site.groups if is_in(group) for claim in (security_group, team)}
    logins |= {team(group, "_o") for group, owners in site.owners.items() if name in owners}
    logins |= {group for group, members in site.site_groups.items() if logins & set(members)}
    while item.grants is None:
        item = item.parent
    return name != "left" and bool(
        logins & set(site.administrators)
        or any(item.grants.get(each) in {"Full Control", "Edit", "Read", "View Only"} for each in logins)
        or any(name in link.people and not link.ends.startswith("2020") for link in item.links)
    )


def shuffle_rights(site, random):
    groups = ["red", "green", "blue"]
    site.groups = {each: random.sample([*PEOPLE, *groups, "printer"], 2) for each in groups}
    site.owners = {each: random.sample(PEOPLE, 1) for each in groups}
    logins = [*map(login, PEOPLE), *map(security_group, groups), team("red"), team("blue", "_o"), STAFF, EVERYONE]
    site.site_groups = {each: random.sample(logins, 2) for each in ("Members", "Visitors")}
    site.administrators = random.sample(logins[:8], random.choice([0, 0, 1]))
    for item in site.items.values():
        item.grants, item.links = None, []
        if not item.parent or random.random() < 0.4:
            granted = random.sample([*logins, *site.site_groups], random.randrange(4))
            item.grants = {each: random.choice(list(LEVELS)) for each in granted}
        if item.parent and item.grants is not None and random.random() < 0.5:
            ends = random.choice(["0001", "2020", "2999"]) + "-01-01T00:00:00Z"
            item.links = [Link(random.sample(PEOPLE, 1), random.choice(["users", "organization"]), ends=ends)]


def test_readers_equal_those_of_a_model_while_random_trees_and_rights_change(site, readers):
    random, site.page_size = Random(16), 7
    folders, files = [site.library, site.add("Other", None)], []
    for turn in range(15):
        folders.append(site.add(f"folder{turn}", random.choice(folders)))
        files.append(site.put(f"file{turn}", "Text.", random.choice(folders)))
        moved, target = random.choice([*files, *folders[2:]]), random.choice(folders)
        if moved not in target.chain and moved.chain[-1] is target.chain[-1]:
            site.change(moved, parent=target)
        shuffle_rights(site, random)
        expected = {each.name[:-3]: {name for name in PEOPLE if may_read(site, name, each)} for each in files}
        assert readers() == expected
