"""A specialist decides: it calls tools until it can answer. The harness gives it its model, tools and check."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import BaseModel, JsonValue, ValidationError, create_model

from agent.citations.checking import Checked
from agent.citations.numbers import figures
from agent.llm import Model, Reply, ToolCall
from agent.llm.calls import REPAIRS
from agent.llm.replies import complaints, dumped, json_object
from agent.specialists import prompts
from agent.specialists.context import Context
from agent.specialists.specs import AgentSpec
from agent.tools.tool import ToolError, model_of
from agent.tools.toolbox import Toolbox
from ragtrail.common.errors import ModelError
from ragtrail.common.text.scrubbed import EMPTY, ScrubbedText, derived, phrase, trusted
from ragtrail.results.questions import Status
from retrieval.passages import Passage

_SEARCH = re.compile(r"\W*(?:NO_ANSWER\W*)?SEARCH[:：]\s*(\S.*)")
_SIGNALS: dict[str, Status] = {"NEEDS_HUMAN": "needs_human", "NO_ANSWER": "refused"}


@dataclass(frozen=True, slots=True)
class Outcome:
    """Only an `answered` outcome has a text: nothing unchecked is shown."""

    status: Status
    text: ScrubbedText = EMPTY
    citations: Sequence[Passage] = ()
    result: dict[str, JsonValue] = field(default_factory=dict)
    is_shortened: bool = False  # by the sentences that no source supports


class Written(BaseModel):
    status: Literal["answered", "refused", "needs_human", "failed"] = "answered"
    answer: str = ""


def instructions(spec: AgentSpec, has_tools: bool, may_search: bool) -> ScrubbedText:
    parts = [spec.prompt, prompts.TOOL_RULES if has_tools else "", prompts.SEARCH_AGAIN if may_search else ""]
    if spec.returns:
        parts.append(f"Give your final reply as JSON in this schema:\n{dumped(_schema(spec).model_json_schema())}")
    return trusted("\n".join(filter(None, parts)))


def answer(
    spec: AgentSpec,
    context: Context,
    model: Model,
    tools: Toolbox,
    check: Callable[[str], Checked],
    search: Callable[[str], None] | None = None,
) -> Outcome:
    """An invalid reply is repaired at most twice, and an unsupported one revised once.

    Then it is a ModelError, unless the supported sentences stand alone. `search` adds sources to the context, once.
    """
    shortened = None
    repairs, revisions, tool_failed = REPAIRS, 1, False
    while True:
        offered = tools.schemas if model.allowance.steps_left > 1 else []  # the last step must bring an answer
        reply = model.chat(context.messages, offered, as_json=bool(spec.returns) and not offered)
        reply.require_given()
        context.add(reply.message())
        if reply.calls:
            tool_failed = False
            for call in reply.calls:
                model.allowance.require_step()
                tool_failed |= not _call(call, context, tools)
            continue
        if wanted := _SEARCH.match(reply.text):
            if search is None or not model.allowance.steps_left:
                return Outcome("refused")
            search(wanted[1])
            search = None
            continue
        try:
            written = _read(spec, reply)
        except ValueError as error:
            if (repairs := repairs - 1) < 0:
                raise ModelError("invalid", "The language model's reply stayed invalid after two repairs.") from None
            repair = phrase("That is invalid: {}. Reply again.", derived(str(error), reply.text))
            context.add({"role": "user", "content": repair})
            continue
        if written.status != "answered":
            return Outcome("failed" if tool_failed and written.status == "refused" else written.status)
        checked, result = check(written.answer), written.model_dump(by_alias=True).get("result") or {}
        if not (problems := checked.problems + _invented(result, context)):
            return Outcome("answered", derived(checked.text, reply.text), checked.citations, result)
        if checked.text and not spec.returns:
            shortened = Outcome("answered", derived(checked.text, reply.text), checked.citations, is_shortened=True)
        if (revisions := revisions - 1) < 0:
            if shortened:
                return shortened
            raise ModelError("unsupported", "The language model's answer did not match its sources.")
        context.add({"role": "user", "content": prompts.revision(derived("; ".join(problems[:3]), reply.text))})


def _call(call: ToolCall, context: Context, tools: Toolbox) -> bool:
    try:
        shown = context.numbered(tools.call(call))
        ok, result = True, derived(dumped({"ok": True, "result": shown}), shown)
    except ToolError as error:
        ok, result = False, trusted(dumped({"ok": False, "error": error.fault}))
    context.add({"role": "tool", "tool_call_id": call.id, "content": result}, counted=ok)
    return ok


def _schema(spec: AgentSpec) -> type[Written]:
    if not spec.returns:
        return Written
    result: Any = model_of("Result", spec.returns)
    return create_model("Reply", __base__=Written, result=(result | None, None))


def _read(spec: AgentSpec, reply: Reply[ScrubbedText]) -> Written:
    """Plain text is an answer too, unless the agent must return a typed result."""
    if reply.cut_off:
        raise ValueError("it was cut off, so be much briefer")
    found = json_object(reply.text, alone=not spec.returns)
    if found is None or not found.keys() & {"status", "answer"}:
        found = {"answer": reply.text}
    if signal := re.search("|".join(_SIGNALS), str(found.get("answer"))):
        return Written(status=_SIGNALS[signal[0]])
    try:
        written = _schema(spec).model_validate(found)
    except ValidationError as error:
        raise ValueError(complaints(error)) from None
    if written.status == "answered" and not written.answer.strip():
        raise ValueError("the answer is empty")
    if written.status == "answered" and spec.returns and found.get("result") is None:
        raise ValueError("it must be a JSON object with `answer` and `result`")
    return written


def _invented(result: dict[str, JsonValue], context: Context) -> list[str]:
    """The next agent of a chain takes the result for a fact."""
    if not result:
        return []
    known = figures("\n".join([context.question, *(f"{each.label}\n{each.text}" for each in context.sources)]))
    invented = (name for name, value in result.items() if figures(str(value), certain=True) - known)
    return [f"no source has the result's {name}" for name in invented]
