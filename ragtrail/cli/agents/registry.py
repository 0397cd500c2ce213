"""The `agents` commands: list, show, compare, promote, roll back, retire and resume."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from ragtrail.cli.commands import Commands, UserCommand, with_shared_options
from ragtrail.cli.output import terminal
from ragtrail.common.errors import UsageError

if TYPE_CHECKING:
    from ragtrail.results.agents.registry import Agent, AgentComparison, AgentHistory, AgentList, AgentVersion

app = Commands(name="agents", invoke_without_command=True)

Name = Annotated[str, typer.Argument(help="As `ragtrail agents` lists it.")]
Version = Annotated[int | None, typer.Argument(parser=lambda text: int(text.lstrip("vV")), metavar="[VERSION]")]

_STATE_STYLES = {"in service": "green", "candidate": "yellow", "retired": "red", "idle": "dim"}


@app.callback()
@with_shared_options
def agents(command: UserCommand, context: typer.Context) -> None:
    """List the agents with their versions and rights; compare, promote, roll back or retire them."""
    if context.invoked_subcommand:
        if command.tenant or command.user or command.as_json:  # else it would act as the operator, whatever --as says
            raise UsageError(f"Put the options after `{context.invoked_subcommand}`.")
        return
    command.emit(command.client.agents(), _draw_agents)


def _draw_agents(result: "AgentList") -> None:
    has_tenants = len({each.tenant for each in result.agents}) > 1
    for number, agent in enumerate(result.agents):
        if number:
            terminal.line()
        _draw_agent(agent, f" ({agent.tenant})" if has_tenants else "")


def _draw_agent(agent: "Agent", where: str = "") -> None:
    state = (agent.environment, "green") if agent.in_service else ("retired", "red")
    waiting = f"  candidate: v{agent.candidate}" if agent.candidate else ""
    terminal.line((agent.name, "bold"), where, f"  v{agent.version}  ", state, (waiting, "yellow"))
    users = [agent.users, *([] if "everyone" in agent.also_open_to else [agent.also_open_to])]
    facts = {
        "owner": agent.owner,
        "model": agent.model or "none",
        "users": " if also ".join(dict.fromkeys(", ".join(each) for each in users)),
        "sources": "the asker's" if agent.sources is None else ", ".join(agent.sources) or "none",
        "tables": ", ".join(f"{name} ({', '.join(fields)})" for name, fields in agent.tables.items()),
        "tools": ", ".join(f"{name} v{version}" for name, version in agent.skills.items()),
    }
    terminal.line(agent.purpose, indent=2)
    terminal.line("; ".join(f"{name}: {value}" for name, value in facts.items() if value), indent=2)
    dates = {name: moment for name, moment in agent if isinstance(moment, datetime)}
    terminal.line(("; ".join(f"{name} {moment:%Y-%m-%d}" for name, moment in dates.items()), "dim"), indent=2)


def _draw_history(agent: "AgentHistory") -> None:
    _draw_agent(agent)
    headers = ["Version", "State", "Model", "Created", "Evaluation", "Promoted"]
    terminal.line()
    terminal.console().print(terminal.table(headers, map(_row, agent.versions)))


def _row(row: "AgentVersion") -> list[object]:
    state, evaluation = (row.state, _STATE_STYLES[row.state]), {None: "", True: "passed", False: "failed"}[row.passed]
    promoted = row.promoted and terminal.age(row.promoted)
    return [row.version, state, row.model, terminal.age(row.created), evaluation, promoted]


def _draw_changes(result: "AgentComparison") -> None:
    terminal.line((result.agent, "bold"), f" v{result.old} to v{result.new}")
    for change in result.changes:
        terminal.line(change.field)
        for line in change.diff:
            terminal.line((line, "red" if line.startswith("-") else "green"), indent=2)
    if not result.changes:
        terminal.line("There is no difference.")


@app.command()
def show(command: UserCommand, agent: Name) -> None:
    """List an agent's versions."""
    command.emit(command.client.agent(agent), _draw_history)


@app.command()
def compare(command: UserCommand, agent: Name, old: Version = None, new: Version = None) -> None:
    """Show what differs between two versions: by default, the one in service and the latest edit."""
    command.emit(command.client.compare_agent(agent, old, new), _draw_changes)


@app.command()
def promote(command: UserCommand, agent: Name, version: Version = None) -> None:
    """Hold a version in production. It must have passed `ragtrail eval`."""
    command.emit(command.client.promote_agent(agent, version), _draw_history)


@app.command()
def rollback(command: UserCommand, agent: Name, version: Version = None) -> None:
    """Put an earlier version back in service."""
    command.emit(command.client.roll_back_agent(agent, version), _draw_history)


@app.command()
def retire(command: UserCommand, agent: Name, version: Version = None) -> None:
    """Take an agent out of service, or one version of it for good."""
    command.emit(command.client.retire_agent(agent, version), _draw_history)


@app.command()
def resume(command: UserCommand, agent: Name) -> None:
    """Bring back a retired agent, or let one that was only rolled back follow ragtrail.yaml again."""
    command.emit(command.client.resume_agent(agent), _draw_history)
