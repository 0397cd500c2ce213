"""Commands that take a question: search, ask and chat."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import ragtrail
from ragtrail.channels import wording
from ragtrail.cli.commands import Command, Commands, UserCommand
from ragtrail.cli.options import Entry, File, Reveal, Sources, entries
from ragtrail.cli.output import citations, terminal
from ragtrail.common.environment import find_home
from ragtrail.common.errors import RateLimitedError, TooLargeError, UnavailableError, UsageError
from ragtrail.common.text.questions import checked, checked_wordings

if TYPE_CHECKING:
    from ragtrail.api.client import Client
    from ragtrail.results.questions import Answer, Hits

app = Commands()

Question = Annotated[str | None, typer.Argument()]
Also = Annotated[list[str] | None, typer.Option(metavar="TEXT", help="Another wording, searched together with it.")]
Session = Annotated[str | None, typer.Option(metavar="ID", help="Go on with this conversation.")]
Agent = Annotated[
    str | None, typer.Option(metavar="NAME", help="Ask this agent, instead of letting the router choose.")
]
_EXCERPT = 320


@app.command()
def search(
    command: UserCommand,
    question: Question = None,
    file: File = None,
    also: Also = None,
    limit: Annotated[int, typer.Option("-k", help="How many hits.")] = 10,
    rerank: Annotated[bool, typer.Option("--rerank", help="Order the hits with the slower, better model.")] = False,
    sources: Sources = None,
    reveal: Reveal = False,
) -> None:
    """Find the passages that best match a question."""
    questions = _questions(question, file, also or [])
    with _warmest(command) as client:
        for text, wordings in questions:
            hits = client.search(text, also=wordings, k=limit, rerank=rerank, sources=sources or (), reveal=reveal)
            terminal.emit(hits, command.as_json or file is not None, _draw_hits)


@app.command()
def ask(
    command: UserCommand,
    question: Question = None,
    file: File = None,
    also: Also = None,
    session: Session = None,
    new_session: Annotated[bool, typer.Option("--new-session", help="Start a conversation, and print its id.")] = False,
    agent: Agent = None,
    sources: Sources = None,
    reveal: Reveal = False,
) -> None:
    """Answer a question, with citations."""
    if session is not None and new_session:
        raise UsageError("Give either --session or --new-session.")
    questions, failed, nothing_indexed = _questions(question, file, also or []), False, False
    with _warmest(command) as client:
        for text, wordings in questions:
            asking = partial(client.ask, text, also=wordings, agent=agent, sources=sources or (), reveal=reveal)
            asking = partial(asking, session=session, new_session=new_session and session is None)
            answer = asking() if file is None else _patiently(asking)
            session, nothing_indexed = answer.session, answer.nothing_indexed
            failed |= answer.status == "failed"
            terminal.emit(answer, command.as_json or file is not None, partial(_draw_answer, question=text))
    if nothing_indexed:
        terminal.console(stderr=True).print("Nothing is indexed yet; run `ragtrail sync`.")
    raise typer.Exit(int(failed))


@app.command()
def chat(
    command: UserCommand, session: Session = None, agent: Agent = None, sources: Sources = None, reveal: Reveal = False
) -> None:
    """Hold a conversation. /new starts another; /quit or Ctrl-D ends it."""
    with _warmest(command) as client:  # reports a wrong user or source before anything is typed
        client.search("hello", k=1, sources=sources or ())
    for text in _typed_lines(prompts=sys.stdin.isatty() and not command.as_json):
        if text == "/new":
            session = None
            continue
        try:
            with _warmest(command) as client:
                asking = partial(client.ask, text, agent=agent, sources=sources or (), reveal=reveal)
                answer = _patiently(partial(asking, session=session, new_session=session is None))
        except (TooLargeError, UnavailableError) as error:
            terminal.fail(str(error), as_json=command.as_json)
            continue
        session = answer.session
        command.emit(answer, partial(citations.draw_answer, question=text))
    if session and not command.as_json:
        terminal.line((f"Go on with: ragtrail chat --session {session}", "dim"))


def _typed_lines(*, prompts: bool) -> Iterator[str]:
    if prompts:
        with suppress(ImportError):
            import_module("readline")  # gives `input` line editing and a history
    with suppress(EOFError):
        while (text := input("\n> " if prompts else "").strip()) not in {"/quit", "/exit"}:
            if text:
                yield text


def _questions(given: str | None, file: Path | None, also: list[str]) -> list[tuple[str, list[str]]]:
    """Each with its other wordings, and all checked before any is asked."""
    if also and file:
        raise UsageError('With --file, give the other wordings in each line: {"text": "...", "also": ["..."]}.')
    found, questions = entries(given, file, "a question"), []
    for number, entry in enumerate(found, 1):
        try:
            checked(entry.text)
            questions.append((entry.text, checked_wordings(also or _wordings_in(entry))))
        except UsageError as error:
            raise UsageError(f"Question {number}: {error}") if len(found) > 1 else error from None
    return questions


def _wordings_in(entry: Entry) -> Sequence[str]:
    if not isinstance(entry.also, list | tuple) or not all(isinstance(each, str) for each in entry.also):
        raise UsageError("`also` must be a list of texts.")
    return entry.also


@contextmanager
def _warmest(command: Command) -> Iterator["Client"]:
    """A running server, whose models are loaded, or else this process."""
    from ragtrail.api.client import Client
    from ragtrail.api.forwarding import CommandTransport
    from ragtrail.api.remote import Remote

    with ExitStack() as stack:
        if transport := CommandTransport.find(find_home(), command.caller):
            client = stack.enter_context(Client(Remote(transport)))
        else:
            client = stack.enter_context(ragtrail.open()).as_caller(command.caller)
        client.me()  # a wrong user is an error even where there is no question
        yield client


def _patiently(asking: Callable[[], "Answer"]) -> "Answer":
    while True:
        try:
            return asking()
        except RateLimitedError as error:
            terminal.console(stderr=True).print(f"Waiting {error.retry_after} s for the rate limit.")
            time.sleep(error.retry_after)


def _draw_answer(answer: "Answer", question: str) -> None:
    citations.draw_answer(answer, question)
    if answer.session:
        terminal.line((f"Follow up with: --session {answer.session}", "dim"))


def _draw_hits(result: "Hits") -> None:
    for number, hit in enumerate(result.hits, 1):
        citations.draw_reference(label := f"{number}.", hit)
        words = " ".join(wording.whole_text(hit).split())
        terminal.line(words[:_EXCERPT] + "…" * (len(words) > _EXCERPT), indent=len(label) + 1)
        terminal.line()
    if not result.hits:
        terminal.line(("No passages found. `ragtrail status` shows what is indexed.", "yellow"))
