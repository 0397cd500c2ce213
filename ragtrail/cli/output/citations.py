"""How a passage and an answer look in a terminal."""

from typing import TYPE_CHECKING

from ragtrail.channels import wording
from ragtrail.cli.output import terminal

if TYPE_CHECKING:
    from ragtrail.results.governance.audit import RemovedPassage
    from ragtrail.results.questions import Answer, Origin

_STATUS_STYLES = {"answered": "", "refused": "yellow", "needs_human": "yellow", "failed": "red"}


def place(passage: "Origin | RemovedPassage") -> list[tuple[str, str]]:
    """The document, and the heading and page if it has them."""
    from ragtrail.results.questions import Origin, Passage

    where = ""
    if isinstance(passage, Passage):
        where += f" › {passage.display_heading}" if passage.display_heading else ""
        where += f", page {passage.page}" if passage.page else ""
    return [(passage.display_document if isinstance(passage, Origin) else passage.document, "bold"), (where, "")]


def draw_reference(label: str, passage: "Origin") -> None:
    terminal.line((f"{label} ", "cyan"), *place(passage))
    facts = f"owner {passage.owner} · version {passage.version} · modified {terminal.age(passage.modified)}"
    link = f" · {passage.url}" if passage.url else ""
    terminal.line((facts + link, "dim"), (" · stale" if passage.stale else "", "yellow"), indent=len(label) + 1)


def draw_answer(answer: "Answer", question: str) -> None:
    terminal.line((answer.answer, _STATUS_STYLES[answer.status]))
    if verified := wording.verification(answer, question):
        terminal.line((verified, "green"))
    terminal.line()
    for number, passage in enumerate(answer.citations, 1):
        draw_reference(f"[{number}]", passage)
    if answer.closest:
        _draw_closest(answer, question)
    if confidence := wording.confidence(answer, question):
        terminal.line(confidence)
    terminal.line((f"Trail: ragtrail audit {answer.id}", "dim"))


def _draw_closest(answer: "Answer", question: str) -> None:
    """Beside an answer they are only named; in place of one, they are all that the asker has."""
    title = wording.closest_title(answer, question)
    if answer.status != "refused":
        terminal.line((title, "dim"))
        for where in dict.fromkeys("".join(text for text, _ in place(each)) for each in answer.closest):
            terminal.line((where, "dim"), indent=2)
        return
    terminal.line((title, "bold"))
    for passage in answer.closest:
        draw_reference("*", passage)
        terminal.line(wording.whole_text(passage), indent=2)
        terminal.line()
    terminal.line((wording.whom_to_ask(answer.closest[0], question), "yellow"))
