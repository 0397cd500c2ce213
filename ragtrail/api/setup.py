"""What works before there is a knowledge base to open: adding a source, fetching models, trying the scrubber."""

import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import JsonValue

from ragtrail.common.cores import cores
from ragtrail.common.environment import find_home
from ragtrail.common.text.characters import printable
from ragtrail.results.documents.sources import AddedSource, ReadyModel, ReadyModels, ScrubPreview

if TYPE_CHECKING:
    from catalog.store import Catalog

Folder = str | PathLike[str] | None


def add(
    location: str,
    folder: Folder = None,
    *,
    name: str | None = None,
    tenant: str | None = None,
    owner: str | None = None,
    readers: Sequence[str] = (),
    options: Mapping[str, JsonValue] | None = None,
    check: bool = True,
) -> AddedSource:
    """Add a source to the ragtrail.yaml in `folder`, creating the file if need be. `check` tests a URL first."""
    from pipelines.sources import adding

    home, own = find_home(folder), options or {}
    return adding.add(home, location, name=name, tenant=tenant, owner=owner, readers=readers, options=own, check=check)


def fetch_models(folder: Folder = None) -> ReadyModels:
    """Download and tune the local models now, so that this machine can work offline."""
    from multiprocessing.pool import ThreadPool

    from catalog.settings import Settings, file
    from inference import runtime

    home = find_home(folder)
    settings = file.load(home) if (home / file.FILE_NAME).exists() else Settings()
    names = settings.models
    wanted: list[tuple[runtime.Task, object]] = [
        ("embed", names.embedder),
        ("embed", names.english_embedder),
        ("rerank", names.reranker),
        ("tag", names.names),
        ("entail", names.entailment),
        ("entail", names.matcher),
        ("entail", names.judge),
    ]

    def ready(name: str, task: runtime.Task) -> ReadyModel:
        return ReadyModel(model=name, task=task, folder=str(runtime.prepare(name, task)))

    local = [partial(copy_context().run, ready, name, task) for task, name in wanted if isinstance(name, str)]
    # One downloads while the other is tuned. Unlike an executor's, these threads do not hold up Ctrl-C.
    with ThreadPool(2) as threads:
        return ReadyModels(models=list(threads.imap(lambda job: job(), local)))


def scrub(
    texts: Sequence[str], folder: Folder = None, *, source: str | None = None, tenant: str | None = None
) -> Iterator[ScrubPreview]:
    """What the scrubber makes of each text, in order. Nothing is stored."""
    from privacy.scrubber import Scrubber

    with _any_catalog(find_home(folder)) as catalog, ThreadPoolExecutor(cores()) as threads:
        if source:
            chosen = catalog.settings.source(source)
            scrubber = Scrubber(catalog, chosen.tenant, chosen.pii)
        else:
            scrubber = Scrubber(catalog, catalog.settings.choose_tenant(tenant))
        for scrubbed in (map if len(texts) == 1 else threads.map)(scrubber.scrub, map(printable, texts)):
            yield ScrubPreview.model_validate(scrubbed)


@contextmanager
def _any_catalog(home: Path) -> Iterator["Catalog"]:
    """The knowledge base's catalog, or a throwaway one, so that trying the scrubber leaves nothing behind."""
    from catalog.settings.file import FILE_NAME, STATE_FOLDER
    from catalog.store import Catalog

    with tempfile.TemporaryDirectory() as scratch:
        if not (home / STATE_FOLDER).exists():
            (Path(scratch) / FILE_NAME).touch()
            if (home / FILE_NAME).exists():
                shutil.copy(home / FILE_NAME, scratch)
            home = Path(scratch)
        with Catalog(home) as catalog:
            yield catalog
