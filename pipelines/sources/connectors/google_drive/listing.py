"""Walking a folder."""

from collections.abc import Collection, Iterator

from pipelines.sources.connecting import Entry, Http, ServiceError, gap, left_out
from pipelines.sources.connectors.google_drive import content, files
from pipelines.sources.connectors.google_drive.files import File
from pipelines.sources.connectors.google_drive.rights import Sharing

_FOLDERS_IN_A_QUERY = 40
_SKIPPED = "is, or lies in, one of the source's skip_folders"


class Listing:
    """Paths hold no folders, so each gap is the whole source's."""

    def __init__(self, drive: Http, root: File, skipped: Collection[str]) -> None:
        self._drive, self._root, self._skipped = drive, root, skipped
        self._sharing = Sharing(drive)
        self._seen = {root.id}
        self._waiting: list[File] = []
        self._shortcuts: list[File] = []

    def entries(self) -> Iterator[Entry]:
        yield from self._take(self._root)
        while self._waiting:
            folders, self._waiting = self._waiting[:_FOLDERS_IN_A_QUERY], self._waiting[_FOLDERS_IN_A_QUERY:]
            yield from self._or_gap(self._inside(folders))
        for shortcut in self._shortcuts:
            yield from self._or_gap(self._target(shortcut))

    def _or_gap(self, entries: Iterator[Entry]) -> Iterator[Entry]:
        try:
            yield from entries
        except ServiceError as error:
            if error.is_outage or len(self._seen) == 1:
                raise
            yield gap("", str(error))

    def _inside(self, folders: list[File]) -> Iterator[Entry]:
        for page in files.children(self._drive, folders, self._root.drive_id):
            if page.incomplete_search:
                yield gap("", "Google Drive did not finish its search")
            for file in page.files:
                if file.id not in self._seen:
                    self._seen.add(file.id)
                    yield from self._take(file)

    def _take(self, file: File) -> Iterator[Entry]:
        if file.id in self._skipped:
            yield left_out(content.path(file), _SKIPPED)
        elif file.is_folder and not file.capabilities.can_list_children:
            yield gap("", f"`user` may not open the folder {file.id}; give it access, or add it to `skip_folders`")
        elif file.is_folder:
            self._sharing.note(file)
            self._waiting.append(file)
        elif file.shortcut_details:
            self._shortcuts.append(file)
        elif content.has_content(file):
            yield content.entry(file, self._sharing.rights(file))
        else:
            yield left_out(content.path(file), "a kind of Google file that is not exported")

    def _target(self, shortcut: File) -> Iterator[Entry]:
        """It has its own name and rights, whatever the shortcut's are."""
        details = shortcut.shortcut_details
        if details is None or details.target_id in self._seen:
            return
        target = self._visible(details.target_id, details.target_resource_key)
        if target is None or target.trashed:
            yield left_out(content.path(shortcut), "a shortcut to a file that is gone, or closed to the source's user")
        elif target.is_folder:
            yield left_out(content.path(shortcut), "a shortcut to a folder, which is read only as a source of its own")
        elif self._lies_in_skipped(target):
            yield left_out(content.path(shortcut), _SKIPPED)
        else:
            self._seen.add(target.id)
            target.resource_key = target.resource_key or details.target_resource_key
            yield from self._take(target)

    def _lies_in_skipped(self, file: File | None) -> bool:
        while self._skipped and file and file.parents:
            if file.parents[0] in self._skipped:
                return True
            file = self._visible(file.parents[0])
        return False

    def _visible(self, id: str, key: str | None = None) -> File | None:
        try:
            return files.get(self._drive, id, key)
        except ServiceError as error:
            if error.status != 404:
                raise
            return None
