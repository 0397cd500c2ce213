"""Step three: parse and scrub. They share a step so that no raw text is stored between steps."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from itertools import accumulate
from urllib.parse import unquote

import sqlalchemy as sa

from catalog.database import insert_new
from catalog.erasures import records
from catalog.erasures.mentions import Mentions
from catalog.schema.knowledge import Counts, batch_files, readings
from pipelines.batch import Batch, WorkFile
from pipelines.indexing import erased_people
from pipelines.indexing.contents import Content
from pipelines.parsers import Parsed, ParserPool, UnreadableError
from pipelines.steps.fetching import fetch, identify, problem, with_style_sheets
from privacy.scrubber import Scrubbed, Scrubber
from ragtrail.common import progress
from ragtrail.common.cores import cores
from ragtrail.common.errors import RagtrailError
from ragtrail.common.text import grids
from ragtrail.common.text.grids import Grid

_SHORTEST_PERSONAL = 6  # digits

#: Saves one file's outcome in a transaction, and returns what to count.
Save = Callable[[sa.Connection], Counter[str]]


def run(batch: Batch, *share: sa.ColumnElement[bool]) -> Counts:
    """`share` limits the work to some of the files, so that several workers can divide a batch."""
    unread = [batch_files.c.reading.is_not(None), ~sa.exists().where(readings.c.id == batch_files.c.reading), *share]
    counts: Counter[str] = Counter()
    with (
        progress.task("Reading and scrubbing", batch.count(*unread)) as advance,
        ParserPool(batch.rules.source.limits) as pool,
        ThreadPoolExecutor(min(cores(), 8)) as threads,
    ):
        for group in batch.files(*unread, size=32):
            distinct = sorted({file.reading: file for file in group}.values(), key=lambda file: -file.size)
            counts += _read_and_save(batch, pool, threads, distinct)
            advance(len(group))
    return {"read": counts.pop("read", 0), "unreadable": counts.pop("unreadable", 0), "values": dict(counts)}


def _read_and_save(
    batch: Batch, pool: ParserPool, threads: ThreadPoolExecutor, files: Sequence[WorkFile]
) -> Counter[str]:
    while True:
        erased = records.subjects(batch.catalog.keys, batch.catalog, batch.tenant)
        work = [threads.submit(copy_context().run, _read, batch, pool, erased, file) for file in files]
        try:
            saves = [each.result() for each in work]
        finally:
            for each in work:
                each.cancel()
        with batch.catalog.write() as db:
            if records.still_all(db, batch.tenant, erased):
                return sum((save(db) for save in saves), Counter[str]())


def _read(batch: Batch, pool: ParserPool, erased: Mentions, file: WorkFile) -> Save:
    progress.checkpoint()
    try:
        path, data = fetch(batch, file)
    except UnreadableError as error:
        return partial(_save_problem, batch, batch_files.c.document == file.document, error)
    identity = identify(batch, path, data)  # again, because the file may have changed since it was hashed
    try:
        parsed = pool.parse(path, with_style_sheets(batch, path, data))
        content = _scrub(batch, parsed)
    except UnreadableError as error:
        same = batch_files.c.reading == identity["reading"]
        return partial(_save_problem, batch, same | (batch_files.c.document == file.document), error)
    if erased and (changed := erased_people.of(content, erased).changed).findings:
        content = content.changed(changed)
    row = content.row(batch.catalog.keys, batch.tenant)
    url = _sealed_link(batch, parsed.url) if parsed.url and not erased.occur_in(parsed.url) else None
    described = {"content": row.id, "modified": parsed.modified, "url": url, "warning": parsed.warning}

    def save(db: sa.Connection) -> Counter[str]:
        batch.note(db, file.document, **identity)
        if not db.scalar(sa.select(sa.exists().where(batch.mine, batch_files.c.reading == identity["reading"]))):
            return Counter()  # erasing a document takes it off the work list
        content.store(batch.catalog.keys, db, row)
        insert_new(db, readings, [{"id": identity["reading"], **described}])
        return Counter(read=1) + Counter(row.pii)

    return save


def _sealed_link(batch: Batch, url: str) -> bytes:
    """The link, then a line for each type of personal data in it, by which to judge who may see it."""
    return batch.catalog.keys.seal("\n".join([url, *types_in_link(batch.scrubber, url)]))


def types_in_link(scrubber: Scrubber, url: str) -> list[str]:
    found = scrubber.detector.find_file_name(unquote(url).partition("://")[2], scrubber.policy)
    return sorted({each.type for each in found})


def _scrub(batch: Batch, parsed: Parsed) -> Content:
    scrubber = batch.scrubber
    try:
        scrubbed = scrubber.scrub(parsed.text)
        left = scrubbed.findings and scrubber.detector.find_patterns(scrubbed.text, scrubber.policy)
        cells = parsed.grids and _scrubbed_grids(scrubber, parsed.grids, scrubbed)
    except (RagtrailError, sa.exc.SQLAlchemyError):
        raise
    except Exception as error:  # its message may quote the text
        raise UnreadableError(f"held back: the scrubber failed ({type(error).__name__})", retry=True) from None
    if left:
        raise UnreadableError(f"held back: personal data is left after scrubbing ({left[0].type})")
    pages = [scrubbed.shift(page) for page in parsed.pages]
    return Content(scrubbed.text, parsed.format, pages, scrubbed.originals, cells)


def _scrubbed_grids(scrubber: Scrubber, parsed: Sequence[Grid], scrubbed: Scrubbed) -> Sequence[Grid]:
    """A number format can hide a phone or card number from the text, so such values are looked at by themselves."""
    found, text = grids.shifted(parsed, scrubbed), scrubbed.text
    unseen = {
        f"{text[slice(*label)]}: {value}": value
        for label, (start, end, value) in grids.values(found)
        if len(value) >= _SHORTEST_PERSONAL and "." not in value and value != text[start:end]
    }
    ends, values = list(accumulate(len(line) + 2 for line in unseen)), list(unseen.values())
    findings = scrubber.detector.find_patterns("\n\n".join(unseen), scrubber.policy) if unseen else []
    return grids.without_values(found, {values[bisect_right(ends, each.end)] for each in findings})


def _save_problem(
    batch: Batch, files: sa.ColumnElement[bool], error: UnreadableError, db: sa.Connection
) -> Counter[str]:
    noted = db.execute(sa.update(batch_files).where(batch.mine, files).values(problem(error)))
    return Counter(unreadable=noted.rowcount)
