"""Finding out who is behind the principals that a listing names."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from catalog.access.synced.principals import Principal
from pipelines.sources.connecting.contract import ConnectorWithRights
from pipelines.sources.connecting.http import ServiceError


@dataclass(slots=True)
class Directory:
    #: What each principal also counts as: an address as its account, and a member as its groups.
    counts_as: dict[Principal, set[Principal]] = field(default_factory=lambda: defaultdict(set))
    names: dict[Principal, str] = field(default_factory=dict)  # of every principal that was met
    inactive: set[Principal] = field(default_factory=set)
    unreadable: set[Principal] = field(default_factory=set)  # groups


def read(connector: ConnectorWithRights[Any], named: Iterable[Principal]) -> Directory:
    directory = Directory(names={each: each.id for each in named})
    waiting = sorted(each for each in directory.names if each.kind == "group")
    while waiting:
        waiting += _add_group(directory, connector, waiting.pop())
    if ids := sorted(each.id for each in directory.names if each.kind == "user"):
        with _unless_outage():
            _add_people(directory, connector, ids)
    return directory


@contextmanager
def _unless_outage() -> Iterator[None]:
    """Whoever cannot be looked up gets nothing, and what was taken from others still takes effect."""
    try:
        yield
    except ServiceError as error:
        if error.is_outage:
            raise


def _add_group(directory: Directory, connector: ConnectorWithRights[Any], group: Principal) -> list[Principal]:
    """Returns the groups in it that were not met before."""
    members: Collection[Principal] = ()
    directory.unreadable.add(group)
    with _unless_outage():
        directory.names[group], members = connector.group(group.id)
        directory.unreadable.remove(group)
    new = {each: each.id for each in members if each not in directory.names}
    directory.names |= new
    for member in members:
        directory.counts_as[member].add(group)
    return [each for each in new if each.kind == "group"]


def _add_people(directory: Directory, connector: ConnectorWithRights[Any], ids: list[str]) -> None:
    for person in connector.people(ids):
        if (account := Principal.user(person.id)) not in directory.names:
            continue
        addresses = sorted(Principal.mail(each) for each in person.addresses if "@" in each)
        directory.names[account] = " ".join(
            [person.name, *(f"<{each.id}>" for each in addresses), f"({person.id})"]
        ).strip()
        if not person.is_active:
            directory.inactive.add(account)
            directory.counts_as.pop(account, None)
        for address in addresses if person.is_active else ():
            directory.counts_as[address].add(account)
