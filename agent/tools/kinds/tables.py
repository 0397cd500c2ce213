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
    """The grant stands apart from the agent's sources, which would open every field to a search."""
    grants = _grants(task)
    if asked.table not in grants:
        raise ToolError("denied", "There is no such table for this agent.")
    result, passages = query.run(task.catalog, task.identity, _as_typed(task, asked), grants[asked.table])
    task.shown |= {name: value for passage in passages for name, value in passage.shown.items()}
    facts = {name: value for name, value in result.items() if name != "rows" and (value or name == "matched")}
    text = task.masked(as_text(facts | {"row": [dumped(row) for row in result["rows"]]}))
    return [Source.of_tool("query_table", asked.model_dump(exclude_defaults=True), ScrubbedText(text), passages)]


def _grants(task: Task) -> dict[str, tuple[str, ...] | None]:
    """Those that the asker may know of; none stands for every field."""
    known = declared(task.catalog, task.identity)
    return {name: None if "all" in fields else fields for name, fields in task.agent.tables.items() if name in known}


def _as_typed(task: Task, asked: query.TableQuery) -> query.TableQuery:
    """Filters match the asker's own spelling also where the source keeps a type. It stays in memory."""
    where = [
        each.model_copy(update={"value": vault.restore(each.value, task.typed)})
        if isinstance(each.value, str)
        else each
        for each in asked.where
    ]
    return asked.model_copy(update={"where": where})
