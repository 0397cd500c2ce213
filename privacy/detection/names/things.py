"""Names that stand for a thing, not for the person whom it is named after."""

import re

from privacy.detection.names.runs import Run

_BODIES = (
    "Inc|LLC|Ltd|Corp|Group|Company|Bank|University|College|School|Hospital|Foundation|Institute|Museum|Library|Award"
    "|Prize|Act|Day|Cent(?:er|re)|Theat(?:er|re)|Stadium|Airport|County|Park|Street|Avenue|Road|Square|Boulevard|Highway"
)
# Whoever has or found one of these, it is not theirs as a desk or a test result is.
_DISCOVERIES = (
    "disease|syndrome|palsy|lymphoma|sarcoma|theorem|lemma|law|paradox|razor|principle|constant|equation|conjecture"
    "|inequality|effect|reflex|man(?:oe|e)uv(?:re|er)"
)
_INVENTIONS = (
    "catheter|forceps|tube|valve|engine|burner|counter|dish|flask|wrench|screw(?:driver)?|scale|curve|diagram|chart"
    "|distribution|algorithm|transform|filter|coefficient|method|technique|procedure"
)
_AFTER = re.compile(
    rf"(?:'s?)? (?:{_BODIES}|(?:{_DISCOVERIES})(?:e?s)?(?! firm| practice| degree| school))\b"
    rf"| (?:{_INVENTIONS})(?:e?s)?\b"
)
_ONE_OF_A_KIND = re.compile(r"\b[Aa]n? $")
_NOUN = re.compile(r" (?!(?:who|from|in|at|on|of|and|or|is|was|has|had|to|family)\b)[a-z]{3,}(?<!ed)\b")


def names_a_thing(text: str, name: Run) -> bool:
    """As in `Ford Foundation`, `Crohn's disease` and `an Allen key`."""
    start, end = name[0].start, name[-1].end
    one_of_a_kind = len(name) == 1 and _ONE_OF_A_KIND.search(text, max(0, start - 4), start) and _NOUN.match(text, end)
    return bool(one_of_a_kind or _AFTER.match(text, end))
