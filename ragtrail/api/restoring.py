"""Restoring a backup, which needs no knowledge base to be there."""

from os import PathLike
from pathlib import Path

from ragtrail.api.packages import refuse_namesakes
from ragtrail.common.environment import find_home
from ragtrail.results.governance.upkeep import Restored


def restore(
    file: str | PathLike[str],
    folder: str | PathLike[str] | None = None,
    *,
    overwrite: bool = False,
    without_erasure_record: bool = False,
) -> Restored:
    """Bring back a backup into an empty folder or, with `overwrite`, over a knowledge base. Erasures still hold."""
    refuse_namesakes()
    from governance.backup import restoring

    home = find_home(folder)
    return restoring.restore(home, Path(file), overwrite=overwrite, without_erasure_record=without_erasure_record)
