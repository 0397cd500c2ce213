"""A library's files and folders, kept current through Graph's delta."""

from collections.abc import Iterator
from typing import NamedTuple

from pydantic import AwareDatetime

from pipelines.sources.base import State
from pipelines.sources.connecting import ServiceError
from pipelines.sources.connectors.sharepoint.service import Api, GraphReply

_FIELDS = "id,name,size,file,root,deleted,parentReference,sharepointIds,lastModifiedDateTime"


class _Hashes(GraphReply):
    quick_xor_hash: str = ""


class _File(GraphReply):
    hashes: _Hashes = _Hashes()


class _Parent(GraphReply):
    id: str = ""


class _Ids(GraphReply):
    list_item_id: int | None = None


class Item(GraphReply):
    id: str
    name: str = ""
    size: int = 0
    file: _File | None = None
    root: GraphReply | None = None
    deleted: GraphReply | None = None
    parent_reference: _Parent = _Parent()
    sharepoint_ids: _Ids = _Ids()
    last_modified_date_time: AwareDatetime | None = None


class Node(NamedTuple):
    id: str
    parent: str | None  # none at the root
    name: str
    number: int | None  # its id in SharePoint's own API
    stamp: str | None  # only a file has one
    size: int
    modified: str | None


Nodes = dict[str, Node]


def read(graph: Api, drive: str, state: State) -> Nodes:
    """The state changes only after the last page."""
    nodes, link = _since_last_time(graph, state.get(drive)) or _follow(
        graph, {}, f"/drives/{drive}/root/delta", select=_FIELDS, top=1000
    )
    state[drive] = {"link": link, "nodes": list(nodes.values())}
    return nodes


def chains(nodes: Nodes) -> Iterator[list[Node]]:
    """For each node that hangs from the root, the nodes that lead to it, and itself. The root's is empty."""
    children: dict[str | None, list[Node]] = {}
    for node in nodes.values():
        children.setdefault(node.parent, []).append(node)
    waiting: list[tuple[Node, list[Node]]] = [(root, []) for root in children.get(None, ())]
    while waiting:
        node, chain = waiting.pop()
        yield chain
        waiting += [(child, [*chain, child]) for child in children.get(node.id, ())]


def is_whole(nodes: Nodes) -> bool:
    return 0 < len(nodes) == sum(1 for _ in chains(nodes))


def _since_last_time(graph: Api, saved: State | None) -> tuple[Nodes, str] | None:
    if not saved:
        return None
    try:
        nodes, link = _follow(graph, {each[0]: Node(*each) for each in saved["nodes"]}, saved["link"])
    except ServiceError as error:
        if error.status not in {400, 410}:  # the token has expired
            raise
        return None
    # Delta may report a folder as deleted and say nothing of what was in it.
    return (nodes, link) if is_whole(nodes) else None


def _follow(graph: Api, nodes: Nodes, url: str, **query: object) -> tuple[Nodes, str]:
    link = None
    for page in graph.pages(url, Item, **query):
        link = page.delta
        for item in page.value:
            if item.deleted is None:
                nodes[item.id] = _node(item)
            else:
                nodes.pop(item.id, None)
    if not link:
        raise ServiceError("Microsoft Graph ended a listing early")
    return nodes, link


def _node(item: Item) -> Node:
    modified = item.last_modified_date_time.isoformat() if item.last_modified_date_time else None
    # Delta leaves out the cTag, and the eTag changes with more than the content.
    stamp = None if item.file is None else item.file.hashes.quick_xor_hash or f"{modified} {item.size}"
    parent = item.parent_reference.id if item.root is None else None
    return Node(item.id, parent, item.name, item.sharepoint_ids.list_item_id, stamp, item.size, modified)
