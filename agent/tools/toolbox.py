"""The tools of the agent at work, and the last check of every call."""

from collections.abc import Mapping, Sequence

from pydantic import BaseModel, JsonValue, ValidationError

from agent.limits.allowance import within
from agent.llm import ToolCall
from agent.llm.replies import complaints
from agent.questions.injection import looks_like_instructions
from agent.questions.task import Task
from agent.specialists.context import Source
from agent.tools.approvals import queueing, sharing
from agent.tools.approvals.arguments import RealArguments
from agent.tools.kinds import built_in, declared
from agent.tools.tool import Tool, ToolError, model_of
from catalog.settings.agents import ToolSettings
from privacy import vault
from ragtrail.common.errors import UsageError
from ragtrail.common.text.characters import PLACEHOLDER
from ragtrail.common.text.replacing import replacer
from ragtrail.common.text.scrubbed import ScrubbedText, phrase
from ragtrail.results.governance.review import CallArguments
from retrieval import passages


class Toolbox:
    """Holds only the tools that both the agent and the asker are granted."""

    def __init__(self, task: Task) -> None:
        self._task, self._built_in, self.remembered = task, built_in.offered(task), False
        self._tools = {name: tool for name, (tool, _) in self._built_in.items()} | {
            name: declared.tool(name, settings)
            for name, settings in task.catalog.settings.tools.items()
            if name in task.agent.tools and declared.may_call(settings, task.identity)
        }
        self._settings = task.catalog.settings.tools
        self.schemas = [tool.schema for tool in self._tools.values()]

    def call(self, call: ToolCall) -> Sequence[Source]:
        task = self._task
        with task.steps.step("tool", tool=call.name, arguments=call.arguments) as step:
            try:
                if (tool := self._tools.get(call.name)) is None:
                    raise ToolError("denied", "There is no such tool for this agent and user.")
                step["version"] = tool.version
                sources = self._run(tool, call.arguments)
            except ToolError as error:
                step["ok"], step["error"] = False, error.fault
                task.counts["tool_calls"] += 1
                raise
            except queueing.OpenCall as waiting:
                step["approval"] = waiting.id
                raise
            step["ok"] = True
            if call.name == "python":  # the model may be shown less, or nothing once the deadline has passed
                step["output"] = sources[0].text
        task.counts.update(tool_calls=1, tool_successes=1)
        task.saw(passage for source in sources for passage in source.passages)
        self.remembered |= call.name == "remember"
        return sources

    def _run(self, tool: Tool, given: JsonValue) -> Sequence[Source]:
        task, arguments = self._task, _validated(tool.arguments, given)
        seconds = min(tool.timeout.total_seconds(), task.allowance.seconds_left)
        if settings := self._settings.get(tool.name):
            shown = arguments.model_dump(by_alias=True, exclude_none=True)
            text = self._run_declared(tool.name, settings, shown, seconds)
            if len(sharing.independent(task, shown)) == len(shown):
                task.independent_results.append(text)
            if looks_like_instructions(text):
                task.steps.note("flag", found_in="tool result", tool=tool.name)
            return [Source.of_tool(tool.name, shown, text)]
        try:
            return within(seconds, lambda: self._built_in[tool.name][1](task, arguments))
        except TimeoutError:
            raise ToolError("timeout", "The tool did not answer in time.") from None
        except UsageError as error:
            raise ToolError("invalid_arguments", task.masked(str(error))) from None

    def _run_declared(self, name: str, settings: ToolSettings, shown: CallArguments, seconds: float) -> ScrubbedText:
        task = self._task
        personal = {
            key: value for key, value in shown.items() if settings.parameters[key].personal and isinstance(value, str)
        }
        values = self._originals(" ".join(personal.values()))
        real = shown | {key: vault.restore(value, values) for key, value in personal.items()}
        _validated(model_of(name, settings.parameters), real)
        if settings.needs_approval and task.is_dry_run:
            raise queueing.OpenCall(phrase("none"))
        if settings.needs_approval:
            return queueing.submit(task, name, shown, RealArguments(real, values))
        text = declared.run(task.catalog, task.identity, name, real, seconds, is_rated=not task.is_dry_run)
        return task.scrub(replacer({value: each for each, value in values.items()})(text), settings.show.__contains__)

    def _originals(self, text: str) -> Mapping[str, str]:
        """Only values that the asker typed, or may reveal in a passage of this task."""
        task, wanted = self._task, {match[0] for match in PLACEHOLDER.finditer(text)}
        found = {name: task.typed[name] for name in wanted & task.typed.keys()}
        holding = [each for each in task.passages.values() if each.originals.keys() & (wanted - found.keys())]
        if holding and task.identity.has("pii-reader"):
            for passage in passages.reveal(task.catalog, task.identity, holding, task.trace):
                found = {name: value for name, value in passage.shown.items() if name in wanted} | found
        if wanted - found.keys():
            raise ToolError("denied", "That value may be passed on only if the user types it in this message.")
        return found


def _validated(schema: type[BaseModel], arguments: object) -> BaseModel:
    try:
        return schema.model_validate(arguments)
    except ValidationError as error:
        raise ToolError("invalid_arguments", complaints(error)) from None
