"""Who may read a file. Drive lists what a file inherits among its own permissions."""

from datetime import UTC, datetime

from pipelines.sources.connecting import EVERYONE, Http, Principal, Rights, ServiceError, any_of
from pipelines.sources.connectors.google_drive import directory
from pipelines.sources.connectors.google_drive.files import PERMISSION_FIELDS, File, Permission, address, key_headers
from pipelines.sources.connectors.google_drive.service import Page, pages

_READING = {"owner", "organizer", "fileOrganizer", "writer", "commenter", "reader"}


class _Permissions(Page):
    permissions: tuple[Permission, ...] = ()


class Sharing:
    """As it is during one listing. The files of a shared drive that inherit from one place are asked for once."""

    def __init__(self, drive: Http) -> None:
        self._drive = drive
        self._inherits_from: dict[str, str] = {}
        self._known: dict[tuple[str, frozenset[str] | None], Rights | None] = {}

    def note(self, folder: File) -> None:
        """Before anything in it."""
        self._inherits_from[folder.id] = self._origin(folder)

    def rights(self, file: File) -> Rights | None:
        if file.permissions:
            return _rights(file.permissions)
        if (key := (self._origin(file), file.permission_ids)) not in self._known:
            try:
                self._known[key] = _rights(permissions(self._drive, file))
            except ServiceError as error:
                if error.is_outage:
                    raise
                if error.status == 404:  # it has just been deleted, which says nothing of the others
                    return None
                self._known[key] = None
        return self._known[key]

    def _origin(self, file: File) -> str:
        if file.has_augmented_permissions is not False or file.inherited_permissions_disabled or not file.parents:
            return file.id
        return self._inherits_from.get(file.parents[0], file.id)


def permissions(drive: Http, file: File) -> list[Permission]:
    params = {"fields": f"nextPageToken,permissions({PERMISSION_FIELDS})", "pageSize": 100, "supportsAllDrives": True}
    headers = key_headers((file.id, file.resource_key))
    found = pages(drive, f"{address(file.id)}/permissions", _Permissions, params, headers=headers)
    if not (listed := [each for page in found for each in page.permissions]):  # it would hold `user` at least
        raise ServiceError("Google Drive does not show who may read a file", 403)
    return listed


def _rights(permissions: list[Permission]) -> Rights:
    return (any_of("its sharing in Google Drive", filter(None, map(_reader, permissions))),)


def _reader(permission: Permission) -> Principal | None:
    has_ended = permission.expiration_time is not None and permission.expiration_time <= datetime.now(UTC)
    if permission.role not in _READING or permission.view or permission.deleted or has_ended:
        return None
    if permission.type in {"user", "group"}:
        return directory.principal(permission.type, permission.email_address)
    if not permission.allow_file_discovery:  # only for those who have the link
        return None
    if permission.type == "domain":
        return directory.principal("domain", permission.domain)
    return EVERYONE if permission.type == "anyone" else None
