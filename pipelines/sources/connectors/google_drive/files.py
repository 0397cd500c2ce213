"""Drive's files, and how to find them."""

from collections.abc import Iterator, Sequence
from urllib.parse import quote

from pydantic import AwareDatetime

from pipelines.sources.connecting import Http
from pipelines.sources.connectors.google_drive.service import Page, Reply, pages

NATIVE = "application/vnd.google-apps."
PERMISSION_FIELDS = "type,role,view,emailAddress,domain,allowFileDiscovery,deleted,expirationTime"
_FIELDS = (
    "id,name,mimeType,parents,driveId,resourceKey,trashed,size,md5Checksum,modifiedTime,webViewLink,"
    "shortcutDetails(targetId,targetResourceKey),capabilities(canListChildren),"
    "permissionIds,hasAugmentedPermissions,inheritedPermissionsDisabled"
)


class Permission(Reply):
    type: str = ""
    role: str = ""
    view: str | None = None
    email_address: str = ""
    domain: str = ""
    allow_file_discovery: bool = False
    deleted: bool = False
    expiration_time: AwareDatetime | None = None


class _Shortcut(Reply):
    target_id: str
    target_resource_key: str | None = None


class _Capabilities(Reply):
    can_list_children: bool = False


class File(Reply):
    id: str
    name: str
    mime_type: str
    parents: tuple[str, ...] = ()
    drive_id: str | None = None
    resource_key: str | None = None
    trashed: bool = False
    size: int = 0
    md5_checksum: str | None = None
    modified_time: AwareDatetime | None = None
    web_view_link: str | None = None
    shortcut_details: _Shortcut | None = None
    capabilities: _Capabilities = _Capabilities()
    permissions: list[Permission] | None = None  # never in a shared drive
    permission_ids: frozenset[str] | None = None
    has_augmented_permissions: bool | None = None  # only in a shared drive
    inherited_permissions_disabled: bool = False

    @property
    def is_folder(self) -> bool:
        return self.mime_type == f"{NATIVE}folder"


class Files(Page):
    files: tuple[File, ...] = ()
    incomplete_search: bool = False


def address(id: str) -> str:
    return f"/files/{quote(id, safe='')}"


def key_headers(*files: tuple[str, str | None]) -> dict[str, str]:
    """Without its resource key, a file that is reached through a link is not found."""
    keys = ",".join(f"{id}/{key}" for id, key in files if key)
    return {"X-Goog-Drive-Resource-Keys": keys} if keys else {}


def get(drive: Http, id: str, key: str | None = None) -> File:
    params = {"fields": _FIELDS, "supportsAllDrives": True}
    return drive.get(address(id), File, params=params, headers=key_headers((id, key)))


def children(drive: Http, folders: Sequence[File], shared_drive: str | None) -> Iterator[Files]:
    inside = " or ".join(f"'{each.id}' in parents" for each in folders)
    fields = _FIELDS if shared_drive else f"{_FIELDS},permissions({PERMISSION_FIELDS})"
    params = {
        "q": f"trashed = false and ({inside})",
        "fields": f"nextPageToken,incompleteSearch,files({fields})",
        "pageSize": 1000,
        "supportsAllDrives": True,
        "includeItemsFromAllDrives": True,
    } | ({"corpora": "drive", "driveId": shared_drive} if shared_drive else {})
    return pages(drive, "/files", Files, params, headers=key_headers(*((f.id, f.resource_key) for f in folders)))
