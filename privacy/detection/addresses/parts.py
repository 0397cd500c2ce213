"""The parts of an address in an alphabetic script, as patterns. Every repetition is bounded."""

import re

from privacy.detection.dictionary import CALENDAR, PRODUCTS, is_english


def _any_of(words: str) -> str:
    return f"(?i:{'|'.join(sorted(words.split(), key=len, reverse=True))})"


def _kinds(whole: str, shortened: str) -> str:
    return rf"(?:{_any_of(whole)}(?![\w'-])|{_any_of(shortened)}(?:\.|(?![\w'-])))"


CAPITAL = f"[{''.join(filter(str.isupper, map(chr, (*range(0x41, 0x500), *range(0x1E00, 0x1F00)))))}]"
WORD = (
    r"(?!(?i:and|at|from|is|of|on|to)\b)"
    rf"(?:(?:[dl]'|[ae]l-)?{CAPITAL}[^\W\d_]{{0,30}}+(?:['-][^\W\d_]{{1,24}}+){{0,3}}+|[0-9]{{1,3}}(?:st|nd|rd|th))(?!\w)"
)
_PARTICLE = (
    "(?:d[aeiou][lsnr]?|dell[ae]|degli|dei|l[aeo]s?|van|von|am|an|im|op|upon|sur|y|e|i|bei|ob|na|nad|pod|pri|[uvz]e?)"
)
_SHORTENED = rf"(?:{CAPITAL}[^\W\d]?|Col|Gen|Prof|Sta|Sto)\. ?"
_NAME_WORD = rf"(?:{_PARTICLE} ){{0,2}}(?:{_SHORTENED}){{0,2}}{WORD}"
#: The name of a street, a building or a town.
NAME = rf"{_NAME_WORD}(?: {_NAME_WORD}){{0,4}}"
#: Streets are named after days too: `Avenida 9 de Julio`.
DAY = rf"[0-9]{{1,2}}\.? (?=de |{CAPITAL})"

#: English kinds of street, which follow the name: those that mean nothing else, and those that do.
PLAIN_KIND = _kinds(
    "street avenue road boulevard lane terrace parkway highway crescent alley mews quay wharf esplanade broadway",
    "st ave rd blvd ln pkwy hwy cres",
)
VAGUE_KIND = _kinds(
    """drive court place square close way circle plaza gardens trail grove row walk rise hill heights park green parade
    view ridge loop crossing estate gate yard mall pike path pass point run bend cove hollow end vale wynd circus""",
    "dr ct pl sq cir",
)
#: Kinds that stand before the name, as in the Romance and Slavic languages and Greek.
KIND_BEFORE = _kinds(
    """rue avenue boulevard allée chemin impasse quai cours route place chaussée via viale corso piazza piazzale vicolo
    largo strada calle avenida paseo plaza camino carrera carretera carrer ronda rua travessa praça estrada alameda
    rúa avinguda passeig pasaje callejón glorieta rambla piazzetta salita contrada πλατεία
    aleea ulica aleja plac osiedle náměstí třída trg bulevardul calea улица проспект οδός λεωφόρος jalan c/""",
    "r av ave avda bd ul al pl os nám str ул пр вул λεωφ",
)
#: Kinds that end the name or follow it, before the house number, as in the Germanic languages, Finnish and Hungarian.
ENDING = _any_of(
    """straße strasse str\\. weg platz gasse allee damm ufer brücke straat laan plein gracht kade singel dijk dreef
    steeg gatan vägen gränd stigen torget gade vej vænget gata veien vegen vegur braut stræti katu tie kuja polku"""
)
KIND_AFTER = _kinds(
    """utca út útja tér körút ulica cesta námestie náměstí iela gatvė tänav tee caddesi sokak sokağı bulvarı gate vei
    ring põik puiestee""",
    "u krt mnt cad sok sk",
)

HOUSE = (
    r"[0-9]{1,6}(?:[A-Za-z]| (?:bis|ter))?(?:[/-](?:[0-9]{1,5}[A-Za-z]?|[IV]{1,3}|[A-Z])){0,2}(?![\w%]|[.,:/-][0-9])"
)
NUMBER_SIGN = r"(?:(?i:n[or]?|д|č)[.º°:]{1,2} ?|#)"
_DWELLING = _kinds(
    """apartment flat suite unit floor level room building block box appartement bâtiment étage wohnung stock top piso
    puerta andar scala interno piano daire kat bus lokal""",
    "apt ste fl bldg app appt whg ap int bl sc lok lgh кв m",
)
#: A flat, a floor or a staircase.
UNIT = (
    rf"(?:(?:{_DWELLING} ?{NUMBER_SIGN}?|#)(?:[A-Z]?{HOUSE}|[A-Z](?![\w']))"
    rf"|[0-9]{{1,2}}(?:st|nd|rd|th|e|ème|\.) {_DWELLING}|[0-9]{{1,2}}\.? (?:tv|th|mf|OG)\b|[0-9]{{1,2}}/F\b"
    rf"|[0-9]{{1,2}}\.?[ºª°](?: ?(?:[A-Z]\b|[0-9][ºª]|{_kinds('izquierda derecha', 'izq izda dcha esq dto')}))?)"
)
#: Postcodes that look like nothing else: British, Canadian, Irish, Dutch, Portuguese, and a state's with its ZIP code.
PLAIN_POSTCODE = (
    r"(?:[A-Z]{1,2}[0-9][A-Z0-9]? ?[0-9][A-Z]{2}|(?:[A-Z]{2} )?[A-Z][0-9][A-Z] ?[0-9][A-Z][0-9]"
    r"|[A-Z][0-9]{2} [A-Z][A-Z0-9]{3}|[0-9]{4} ?[A-Z]{2}(?=[,\n ] ?[A-Z'])|[0-9]{4}-[0-9]{3}"
    r"|[A-Z]{2},? [0-9]{5}(?:-[0-9]{4})?)(?!\w)"
)
POSTCODE = (
    rf"(?:{PLAIN_POSTCODE}|(?:[A-Z]{{1,2}}-|(?:C\.?P|Τ\.?Κ)\.? )?(?:[0-9]{{5}}-[0-9]{{3,4}}"
    rf"|[0-9]{{2}}-[0-9]{{3}}|[0-9]{{3}} [0-9]{{2}}"
    rf"|[0-9]{{4,6}}|[0-9]{{3}}(?= {CAPITAL}|\n|$)))(?![\w%]|[ .,:/-][0-9]{{2}})"
)
#: What parts two parts: a space, a comma, or the end of a line, which may begin with marks, as a quoted one does.
GAP = r"(?:(?:[ ,\\]{0,4}\n[^\w\n|#(\ufffc]{0,8}){1,2}|,? ?<br> ?| ?,{1,2} {0,2}| [-/] | {1,2})"
YEAR = re.compile(r"(?:19|20)\d\d")
WITH_PLAIN_KIND = re.compile(rf"\w.* {PLAIN_KIND}")
WITH_FOREIGN_KIND = re.compile(rf"(?:...{ENDING}| {KIND_AFTER})$")


def has_kind(name: str) -> bool:
    """Whether a word of it says that it is a street's."""
    return bool(WITH_PLAIN_KIND.match(name) or WITH_FOREIGN_KIND.search(name) or re.match(f"{KIND_BEFORE} ", name))


def is_foreign(name: str) -> bool:
    """Whether a word of it is a proper noun or of another language. Abbreviations, products and months are not."""
    full = (word for word in re.findall(r"[^\W\d_]{3,}", name) if len(word) > 5 or word.istitle())
    return any(not is_english(word) and word.lower() not in PRODUCTS | CALENDAR for word in full)
