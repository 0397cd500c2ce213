"""Word documents."""

from catalog.settings.sources import ReadLimits
from pipelines.parsers.archive import ZIP, open_archive
from pipelines.parsers.embedded.package import Part
from pipelines.parsers.office.docx import margins
from pipelines.parsers.office.docx.body import Body
from pipelines.parsers.office.docx.styles import Styles
from pipelines.parsers.office.legacy import read_document
from pipelines.parsers.office.margins import with_margins
from pipelines.parsers.structure import blocks
from pipelines.parsers.structure.blocks import Document


def read(data: bytes, limits: ReadLimits) -> Document:
    if not data.startswith(ZIP):
        return read_document(data, limits)
    package = Part(open_archive(data, limits))
    main = package.first("officeDocument")
    styles = Styles(main.first("styles").xml)
    headers, footers = (list(margins.lines(main, styles, kind)) for kind in ("header", "footer"))
    content = list(filter(None, Body(main, styles, limits).read()))
    if not any(isinstance(block, blocks.Heading) for block in content):
        title = package.first("core-properties").xml.findtext("{*}title") or ""
        # Templates leave stale titles behind, so one counts only where the text opens with it.
        if blocks.paragraph(title) in content[:1]:
            content = blocks.titled(title, content)
    return Document(with_margins(content, headers, footers), "docx")
