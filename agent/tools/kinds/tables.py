"""The typed tool over the tables that an agent is granted."""

from agent.llm.replies import dumped
from agent.questions.task import Task
from agent.specialists.context import Source
from agent.specialists.specs import BUILT_IN_TOOL_VERSION
from agent.tables.querying import query
from agent.tools.kinds.declared import as_text
from agent.tools.tool import Tool, ToolError
from catalog.tables.declaration import declared
from privacy import vault
from ragtrail.common.text.scrubbed import ScrubbedText


def tool(task: Task) -> Tool:
    described = []
    for name, granted in _grants(task).items():
        table = task.catalog.settings.tables[name]
        fields = (
            " ".join(filter(None, [f"{field} ({each.type})", each.description]))
            for field, each in table.fields.items()
            if granted is None or field in granted
        )
        described.append(" ".join(filter(None, [f"Table {name}.", table.description, f"Fields: {', '.join(fields)}."])))
    purpose = " ".join(["Filter, count or total the rows of a table.", *described])
    return Tool("query_table", BUILT_IN_TOOL_VERSION, purpose, "questions about prose", query.TableQuery)


def run(task: Task, asked: query.TableQuery) -> list[Source]:
    typed = asked.model_copy(update={"where": as_typed(task, asked.where)})
    result, passages = query.run(task.catalog, task.identity, typed, granted_fields(task, asked.table))
    task.shown |= {name: value for passage in passages for name, value in passage.shown.items()}
    facts = {name: value for name, value in result.items() if name != "rows" and (value or name == "matched")}
    text = task.masked(as_text(facts | {"row": [dumped(row) for row in result["rows"]]}))
    return [Source.of_tool("query_table", asked.model_dump(exclude_defaults=True), ScrubbedText(text), passages)]


def granted_fields(task: Task, table: str) -> tuple[str, ...] | None:
    """The grant stands apart from the agent's sources, which would open every field to a search."""
    if table not in (grants := _grants(task)):
        raise ToolError("denied", "There is no such table for this agent.")
    return grants[table]


def _grants(task: Task) -> dict[str, tuple[str, ...] | None]:
    """Those that the asker may know of; none stands for every field."""
    known = declared(task.catalog, task.identity)
    return {name: None if "all" in fields else fields for name, fields in task.agent.tables.items() if name in known}


def as_typed(task: Task, where: list[query.Filter]) -> list[query.Filter]:
    """Filters match the asker's own spelling also where the source keeps a type. It stays in memory."""
    typed = (vault.restore(each.value, task.typed) if isinstance(each.value, str) else each.value for each in where)
    return [each.model_copy(update={"value": value}) for each, value in zip(where, typed, strict=True)]
