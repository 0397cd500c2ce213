"""The `feedback` command."""

from typing import Annotated, Literal

import typer

from ragtrail.cli.commands import Commands, UserCommand

app = Commands()


@app.command()
def feedback(
    command: UserCommand,
    answer_id: Annotated[str, typer.Argument(help="The id that `ragtrail ask` printed.")],
    rating: Annotated[Literal["good", "bad"], typer.Argument(case_sensitive=False)],
    comment: Annotated[str, typer.Option(help="Kept scrubbed. Auditors see it, and owners without your name.")] = "",
) -> None:
    """Rate an answer."""
    rated = command.client.feedback(answer_id, rating, comment)
    command.emit(rated, f"Rated {rated.answer} {rated.rating}.")
