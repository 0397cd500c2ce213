"""Calling the model for one task: reserve, send, retry, scrub, record."""

from collections.abc import Sequence
from functools import cached_property
from typing import TypeVar

from pydantic import BaseModel, JsonValue, ValidationError

from agent.answering.steps import Steps
from agent.limits import budgets
from agent.limits.allowance import Allowance, within
from agent.llm import replies
from agent.llm.replies import Reply, Request, ToolCall, ToolSchema, dumped
from catalog.access.identity import Identity
from catalog.agents.breaker import Breaker
from catalog.store import Catalog
from privacy.scrubber import Scrubber
from ragtrail.common.errors import ModelError, UsageError
from ragtrail.common.providers import RequestError, tokens
from ragtrail.common.text.characters import printable
from ragtrail.common.text.scrubbed import ScrubbedText, derived, phrase, trusted
from ragtrail.results.steps import Message, Step

T = TypeVar("T", bound=BaseModel)

REPAIRS = 2
_MOST_TOOL_CALLS = 4


class Model:
    """The model as one task sees it. Make one for each question or passage: it carries the deadline and step limit.

    Every failure is a ModelError.
    """

    def __init__(
        self,
        catalog: Catalog,
        identity: Identity,
        name: str | None = None,
        steps: Steps | None = None,
        allowance: Allowance | None = None,
    ) -> None:
        if catalog.settings.llm is None:
            raise UsageError("This needs a language model; set `llm` in ragtrail.yaml.")
        self._catalog, self._identity, self._llm = catalog, identity, catalog.settings.llm
        self.name, self.steps = name or self._llm.model, steps or Steps()
        self.allowance = allowance or Allowance(catalog.settings.limits)
        self._recorded: list[Message] = []
        self._signatures: dict[str, JsonValue] = {}

    def typed(self, schema: type[T], instructions: ScrubbedText, text: ScrubbedText) -> T:
        """A validated object. A reply that is not one goes back with the reason, at most twice."""
        form = trusted(dumped(schema.model_json_schema()))
        system = phrase("{}\n\nReply with one JSON object that fits this schema:\n{}", instructions, form)
        messages = [Message(role="system", content=system), Message(role="user", content=text)]
        for _ in range(REPAIRS + 1):
            reply = self.chat(messages, as_json=True)
            reply.require_given()
            if (found := replies.json_object(reply.text)) is None:
                problem = "it was cut off, so be briefer" if reply.cut_off else "it holds no JSON object"
            else:
                try:
                    return schema.model_validate(found)
                except ValidationError as error:
                    problem = replies.complaints(error)
            repair = phrase("That is invalid: {}. Send the JSON again.", derived(problem, reply.text))
            messages += [reply.message(), Message(role="user", content=repair)]
        raise ModelError("invalid", "The language model's reply did not fit its schema, even after two repairs.")

    def chat(
        self, messages: Sequence[Message], tools: Sequence[ToolSchema] = (), *, as_json: bool = False
    ) -> Reply[ScrubbedText]:
        """One reply, without its thoughts and scrubbed. The step records the messages that no earlier one has."""
        from agent.llm.retries import retried

        self.allowance.take_step()
        request = Request(messages, tools, as_json, self._signatures)
        breaker = Breaker(self._catalog, "model", self._llm.base_url)
        new = [each for each in messages if not any(each is old for old in self._recorded)]
        self._recorded += new
        with self.steps.step("model", messages=new, tools=[each["name"] for each in tools]) as step:
            try:
                raw = retried(lambda: self._paid_for(request, step), self._llm.retries, breaker, self.allowance)
                reply = self._scrubbed(raw, messages)
            except ModelError as error:
                step["error"] = str(error)
                raise
            step["reply"] = reply.text
            if reply.withheld:
                step["reason"] = reply.withheld
            for call, as_sent in zip(reply.requested, raw.calls, strict=False):
                self._signatures[dumped(call)] = as_sent.signature
            return reply

    def _paid_for(self, request: Request, step: Step) -> Reply[str]:
        from agent.llm.endpoint import connect

        step["attempts"] = step.get("attempts", 0) + 1
        llm, endpoint, prompt = self._llm, connect(self._llm), tokens(dumped([*request.messages, *request.tools]))
        self.allowance.require_time()
        seconds = min(llm.timeout.total_seconds(), self.allowance.seconds_left)
        reservation = budgets.reserve(self._catalog, self._identity, prompt + llm.output_tokens, seconds)
        saving = reservation.share >= self._catalog.settings.limits.cheap_at
        name = step["model"] = llm.cheap_model if saving and llm.cheap_model else self.name
        used = 0
        try:
            reply = within(seconds, lambda: endpoint.send(llm, name, request, seconds))
            calls = {"tool_calls": reply.requested} if reply.calls else {}
            said = dumped({"role": "assistant", "content": reply.text, **calls})
            output = reply.output_tokens or min(tokens(said), llm.output_tokens)
            used = reply.tokens or prompt + output
            step["output_tokens"], step["estimated"] = min(output, used), reply.tokens is None
            return reply
        except TimeoutError:
            used = reservation.tokens  # the server may well finish the reply, and charge for it
            self.allowance.require_time()
            raise RequestError("no reply within llm.timeout") from None
        finally:
            step["tokens"] = step.get("tokens", 0) + used
            budgets.settle(self._catalog, self._identity, reservation, used)

    def _scrubbed(self, reply: Reply[str], messages: Sequence[Message]) -> Reply[ScrubbedText]:
        """What the model copied from its input has passed the scrubber once, or is of a type that its source keeps."""
        given = "\n".join(each["content"] for each in messages).casefold()

        def scrub(text: str) -> ScrubbedText:
            found = self._scrubber.detector.find(text := printable(text), self._scrubber.policy)
            new = [each for each in found if text[each.start : each.end].casefold() not in given]
            return self._scrubber.replace(text, new).text

        def scrub_json(value: JsonValue) -> JsonValue:
            if isinstance(value, dict):
                return {scrub(name): scrub_json(each) for name, each in value.items()}
            if isinstance(value, list):
                return [scrub_json(each) for each in value]
            return scrub(value) if isinstance(value, str) else value

        calls = [
            ToolCall(each.id, scrub(each.name), scrub_json(each.arguments)) for each in reply.calls[:_MOST_TOOL_CALLS]
        ]
        # JSON's escapes would hide a value from the detector, also where the object stands among other words.
        whole, raw = replies.json_object(reply.text, alone=True), reply.text
        if whole is None and "\\" in raw and (inner := replies.json_object(raw)):
            raw = raw[: raw.find("{")] + dumped(scrub_json(inner)) + raw[raw.rfind("}") + 1 :]
        text = scrub(raw) if whole is None else ScrubbedText(dumped(scrub_json(whole)))
        return Reply(text, calls, reply.cut_off, reply.tokens, reply.output_tokens, reply.withheld)

    @cached_property
    def _scrubber(self) -> Scrubber:
        return Scrubber(self._catalog, self._identity.tenant)
