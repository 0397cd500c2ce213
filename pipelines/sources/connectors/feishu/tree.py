"""Spaces and their nodes."""

from collections.abc import Iterator
from typing import NamedTuple

from pipelines.sources.connecting import ServiceError
from pipelines.sources.connectors.feishu.api import Api, One, Page, Reply


class Space(Reply):
    space_id: str
    name: str = ""
    visibility: str = ""


class Node(Reply):
    space_id: str
    node_token: str
    node_type: str
    obj_token: str
    obj_type: str
    obj_edit_time: int
    title: str = ""
    parent_node_token: str = ""
    has_child: bool = False
    owner: str = ""

    @property
    def is_shortcut(self) -> bool:
        return self.node_type == "shortcut"


class Tree(NamedTuple):
    nodes: list[Node]  # each after its parent
    failure: str | None  # why some are missing


def spaces(api: Api) -> Iterator[Space]:
    return api.all_of("/wiki/v2/spaces", Page[Space])


def space(api: Api, id: str) -> Space:
    return api.one(f"/wiki/v2/spaces/{id}", One[Space])


def node(api: Api, token: str) -> Node:
    return api.one("/wiki/v2/spaces/get_node", One[Node], token=token)


def children(api: Api, space_id: str, parent: Node | None) -> Iterator[Node]:
    below = {"parent_node_token": parent.node_token} if parent else {}
    for child in api.all_of(f"/wiki/v2/spaces/{space_id}/nodes", Page[Node], **below):
        # What is shown below a shortcut may be its original's children, which live elsewhere.
        if not (parent and parent.is_shortcut) or child.parent_node_token == parent.node_token:
            yield child.model_copy(update=below)  # without a parent, it would get the space's readers


def ancestors(api: Api, of: Node) -> list[Node]:
    """From the top down, as far as the app may see them."""
    found: dict[str, Node] = {}
    while of.parent_node_token and of.parent_node_token not in found:
        try:
            found[of.parent_node_token] = of = node(api, of.parent_node_token)
        except ServiceError as error:
            if error.is_outage:
                raise
            break
    return list(reversed(found.values()))


def walk(api: Api, space_id: str, top: Node | None) -> Tree:
    found, waiting, failure = {top.node_token: top} if top else {}, [top], None
    while waiting:
        try:
            for child in children(api, space_id, waiting.pop()):
                if found.setdefault(child.node_token, child) is child and child.has_child:
                    waiting.append(child)
        except ServiceError as error:
            if error.is_outage:
                raise
            failure = str(error)
    return Tree(list(found.values()), failure)
