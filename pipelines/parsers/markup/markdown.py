"""Markdown, with its front matter."""

import re

from catalog.settings.sources import ReadLimits
from pipelines.parsers.dates import moment
from pipelines.parsers.decoding import decode
from pipelines.parsers.markup.markdown_blocks import markdown_blocks
from pipelines.parsers.normalise import characters
from pipelines.parsers.structure import blocks
from pipelines.parsers.structure.blocks import Block, Document

_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(.{0,20000}?)\n(?:\1|\.\.\.)[ \t]*(?:\n|\Z)", re.S)
_SETTING = re.compile(r"(?m)^([\w.-]+) *[:=](.*)")
_DATE_KEYS = ("lastmod", "last_modified", "last_modified_at", "last_updated", "updated", "modified", "date")
_URL_KEYS = ("url", "canonical_url", "source_url", "permalink", "link", "source")
_SUMMARY_KEYS = ("description", "summary")
# These become part of the text, under one label each, so that readers and answers can tell whether it is in force.
_VALIDITY_KEYS = {
    "Effective": ("effective", "effectivedate", "effectivefrom", "validfrom", "生效日期", "施行日期"),
    "Expires": ("expires", "expiry", "expirydate", "expirationdate", "validuntil", "validto", "失效日期", "有效期至"),
    "Supersedes": ("supersedes", "replaces", "替代", "取代"),
    "Superseded by": ("supersededby", "replacedby"),
    "Amends": ("amends",),
}
_NOT_IN_FORCE = (
    "draft",
    "expired",
    "superseded",
    "obsolete",
    "deprecated",
    "archived",
    "withdrawn",
    "已废止",
    "已失效",
)


def read(data: bytes, limits: ReadLimits) -> Document:
    matter, text = _front_matter(characters(decode(data)))
    body = markdown_blocks(text, matter)
    summary = next((matter[key] for key in _SUMMARY_KEYS if isinstance(matter.get(key), str)), "")
    body = blocks.titled(str(matter.get("title") or ""), body)
    top = 1 if body and isinstance(body[0], blocks.Heading) else 0
    body[top:top] = [each for each in (blocks.paragraph(summary), _validity(matter)) if each not in body]
    dates = (moment(str(matter[key])) for key in _DATE_KEYS if key in matter)
    urls = (str(matter[key]) for key in _URL_KEYS if re.fullmatch(r"https?://\S+", str(matter.get(key))))
    return Document(body, "markdown", next(filter(None, dates), None), next(urls, None))


def _validity(matter: dict[str, str]) -> Block:
    values = {re.sub("[-_]", "", key): value for key, value in matter.items() if value not in ("null", "~", "false")}
    fields = [(label, values[key]) for label, keys in _VALIDITY_KEYS.items() for key in keys if key in values]
    states = [values.get("status", ""), values.get("状态", ""), *(key for key in values if values[key] == "true")]
    fields += [("Status", each) for each in states if each.lower() in _NOT_IN_FORCE]
    return blocks.lines(f"{label}: {value}" for label, value in fields if value.strip())


def _front_matter(text: str) -> tuple[dict[str, str], str]:
    match = _FRONT_MATTER.match(text)
    if not match or not _SETTING.match(re.sub(r"(?m)^#.*", "", match[2]).lstrip()):
        return {}, text
    # Only plain top-level values matter, and people write many that YAML refuses, such as `title: Pay: 2025`.
    folded = re.sub(r"(?: [>|][-+]?)?\n[ \t]+", " ", match[2])
    return {key.lower(): _unquoted(value.strip()) for key, value in _SETTING.findall(folded)}, text[match.end() :]


def _unquoted(value: str) -> str:
    if quoted := re.fullmatch(r"""(["'])(.*)\1(?: +#.*)?""", value):
        return quoted[2].replace("''", "'").replace('\\"', '"')
    return value.partition(" #")[0].rstrip()
