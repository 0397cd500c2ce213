"""API keys, private keys and passwords."""

import re
from collections.abc import Iterator

from privacy.detection.dictionary import english, is_english
from privacy.detection.finding import Finding
from privacy.detection.layout import Layout

_KEY_SHAPES = (
    r"(?:AKIA|ASIA)[A-Z0-9]{16}",
    r"LTAI[A-Za-z0-9]{12,24}|AKID[A-Za-z0-9]{32}",
    r"(?:gh[pousr]|github_pat|hf|npm|shpat|whsec|[sr]k_live|[sr]k_test)_(?=[a-z_]{0,40}[A-Z0-9])[A-Za-z0-9_]{16,255}",
    r"(?:sk|glpat|xox[abeprs]|xapp|pypi)-(?=[a-z-]{0,40}[A-Z0-9])[A-Za-z0-9_-]{16,255}",
    r"AIza[A-Za-z0-9_-]{35}|ya29\.[A-Za-z0-9_.-]{20,2048}|SG\.[A-Za-z0-9_-]{22}\.[A-Za-z0-9_-]{43}",
    r"eyJ[A-Za-z0-9_-]{8,}+\.[A-Za-z0-9_-]{8,}+\.[A-Za-z0-9_-]*+",
    r"(?<=hooks\.slack\.com/services/)[A-Za-z0-9/]{20,80}",
)
_KEY = re.compile(rf"(?<![A-Za-z0-9_-])(?:{'|'.join(_KEY_SHAPES)})")
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:\s|\\n)*+(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\n]{1,80}|[A-Za-z0-9+/=]{16,}+))++"
    r"(?:(?:(?:\s|\\n)*+[A-Za-z0-9+/=.]++){0,2}(?:\s|\\n)*+-----END [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----)?"
)
_IN_URL = re.compile(r"://[^\s/:@]{0,64}:([^\s/]{1,128})@(?=[\w\[${])")
_AUTHORISATION = re.compile(r"\b(?:Bearer|Authorization: (?:Basic|Token)) ([A-Za-z0-9._~+/=-]{12,}+)")

_PASSWORD = r"pass(?:word|wd|phrase|code)|(?<![a-z])(?:pwd|pin)|密码|口令"
_TOKEN = r"secret|token|(?:api|access|secret|private|account|license|auth|app)[ _-]?key|密钥|秘钥|令牌"
_VALUE = r"(?:(?P<quote>[\"'`])(?P<quoted>[^\n\"'`|]{3,200})(?P=quote)|[“「]?(?P<bare>[!#-&(-_a-{}~]{3,1024}+))"
_LABELLED = re.compile(
    r"(?=p[awi]|se|to|a[pcu]|pr|li|id|[密口秘令])"  # spares most places the long alternation
    rf"(?:(?P<password>{_PASSWORD}|identified by(?= '))|{_TOKEN})[\"'*`]{{0,2}}"
    rf"(?P<link> {{0,8}}(?::=|=>|[:=])(?:\*\*)? {{0,8}}|(?: for [\w .-]{{1,30}}?)? (?:is"
    rf"|was|to):? | ?(?:[改设置]{{0,2}}为|是):? ?| ?)(?={_VALUE})",
    re.IGNORECASE,
)
_LABEL = re.compile(rf"(?:(?P<password>{_PASSWORD})|{_TOKEN})$")
_CELL_VALUE = re.compile(rf" *+{_VALUE} *+")
_LAST_WORD = re.compile(r"[A-Za-z]{4,64}(?=[.,;!](?![!-~])|[。\n]|$)")
_STAND_IN = re.compile(
    r"[$%]?[<{\[(].*[>}\])]|\$\{?[A-Za-z_]+|\$?\{\{.*|[<\[][A-Za-z_-]+|(.)\1+"
    r"|.*(?:\*{3}|x{4}|\.{3}|\ufffc).*|[A-Za-z_.]+[(\[].*|\w+://.*|[~.]{0,2}/[a-z_./-]+"
    r"|(?:your|my|the|new|old|some)?[_ -]?(?:\w+[_.-])?(?:password|passwd|secret|token|key)(?:[_-]here)?"
    r"|yes|true|false|null|none|n/a|off|required|optional|string|str|text|empty",
    re.IGNORECASE,
)


def secrets(layout: Layout) -> Iterator[Finding]:
    text = layout.text
    for pattern in (_KEY, _PRIVATE_KEY):
        yield from (Finding(*match.span(), "SECRET") for match in pattern.finditer(text))
    yield from (Finding(*each.span(1), "SECRET") for each in _IN_URL.finditer(text) if not _STAND_IN.fullmatch(each[1]))
    for match in _AUTHORISATION.finditer(text):
        if _random(match[1]):
            yield Finding(match.start(1), match.start(1) + len(match[1].rstrip(".")), "SECRET")
    if re.search("pass|pwd|pin|secret|token|key|identified|[密口秘令]", text.lower()):  # far quicker than the search
        yield from _labelled(text)
    for field in layout.fields:
        if (name := _LABEL.search(field.label)) and (cell := _CELL_VALUE.fullmatch(text, field.start, field.end)):
            yield from _value(cell, password=bool(name["password"]), assigned=name.start() == 0)


def _labelled(text: str) -> Iterator[Finding]:
    position = 0
    while match := _LABELLED.search(text, position):
        position = match.end()
        if match["link"] or not text[position - 1].isascii():
            link = match["link"].strip(" *")
            ends_line = text[match.end("bare") : match.end("bare") + 1] in ("", "\n")
            given = link in ("=", ":=", "=>") or (match["quoted"] and link) or (link == ":" and ends_line)
            assigned = bool(given or "identified" in match[0].lower() or (link and _no_prose(match)))
            yield from _value(match, password=bool(match["password"]), assigned=assigned)


def _no_prose(match: re.Match[str]) -> bool:
    """Whether a plain word ends its clause, and stands in a Chinese sentence or is no English word."""
    if not (word := _LAST_WORD.match(match.string, match.end())):
        return False
    return not match["link"].isascii() or not (is_english(word[0]) or word[0].title() in english())


def _value(match: re.Match[str], *, password: bool, assigned: bool) -> Iterator[Finding]:
    """A plain word counts only where it is plainly assigned: in "the password is stored" it is no password."""
    group = "quoted" if match["quoted"] else "bare"
    start, value = match.start(group), match[group]
    if group == "bare":
        if _STAND_IN.fullmatch(value):
            return
        value = re.split(r"[&;,]\w+=|\]\(|</", value)[0].rstrip(".,;:)]}>\\")
    if len(value) < 4 or _STAND_IN.fullmatch(value) or not value.isascii():
        return
    odd = re.search(r"[0-9@#$%^&+]|[!*?].|[a-z][A-Z].*[a-z][A-Z]", value)
    if (assigned or (odd and not re.fullmatch(r"v?\d+(\.\d+)+|\d+-[a-z]+", value))) if password else _random(value):
        yield Finding(start, start + len(value), "SECRET")


def _random(value: str) -> bool:
    mixed = re.search(r"[0-9][A-Za-z]|[A-Za-z_-][0-9]{3}|(?:[a-z][A-Z]+[^A-Z]{0,3}){4}", value)
    return len(value) >= 8 and " " not in value and bool(mixed)
