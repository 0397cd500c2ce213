"""One request to an OpenAI-compatible server. This module owns the `openai` library."""

import json
import os
import re
from collections.abc import Set
from dataclasses import replace
from functools import lru_cache
from typing import Any

import openai

from agent.llm.replies import Reply, Request, ToolCall, Withheld, dumped, json_object, without_thoughts
from catalog.settings.agents import Llm
from ragtrail.common.environment import expand
from ragtrail.common.providers import Refusal, RequestError, address

#: Optional parts of a request, and how a server's error names each.
_PARTS = {
    "max_tokens": r"max_tokens.{0,40}(not supported|unsupported)|unsupported.{0,40}max_tokens",
    "temperature": "temperature",
    "response_format": "response_format|json.?(mode|object)",
    "tools": r"\btool|function.?call|reasoning_effort",
}
#: How it says that it lacks a part, and did not just fail at it this once.
_LACKS = re.compile(r"unsupported|unrecogni[sz]ed|requires|not (support|implemented|permitted|allowed|enabled)", re.I)
_FILTERED = re.compile(r"content_filter|content_policy_violation|invalid_prompt|data_?inspection_?failed", re.I)
#: What a model lacks if it takes tools only while it does not reason.
_REASONING = "reasoning with tools"
_TOOLS_IN_WORDS = (
    'To call a tool, reply with only {"tool": NAME, "arguments": {...}}; its result follows. The tools are:\n'
)


class Endpoint:
    """Learns from the server's refusals what each model lacks, and does without it from then on."""

    def __init__(self, base_url: str, key: str) -> None:
        url, query, headers = address(base_url, key)
        self._client = openai.OpenAI(
            base_url=url, api_key=key, max_retries=0, default_query=query, default_headers=headers
        )
        self._create = self._client.chat.completions.with_raw_response.create
        self._lacking: dict[str, set[str]] = {}

    def send(self, llm: Llm, model: str, request: Request, seconds: float) -> Reply[str]:
        for_good = self._lacking.get(model, set())
        lacking = for_good | (set() if llm.tool_calling else {"tools"})
        while True:
            body = _body(llm, request, lacking)
            if isinstance(outcome := self._post(llm, model, body, seconds), str):
                self._lacking[model], reply = for_good, _reply(outcome)
                return _with_written_call(reply) if request.tools else reply
            if outcome.status == 400 and _FILTERED.search(outcome.body):
                return Reply("", withheld="filtered")
            refused, is_lasting = _refused(outcome, body.keys(), llm)
            if not refused:
                raise outcome.error("llm", "llm.context_tokens", list(llm.options))
            lacking, for_good = lacking | refused, for_good | refused if is_lasting else for_good

    def _post(self, llm: Llm, model: str, body: dict[str, Any], seconds: float) -> str | Refusal:
        try:
            return self._create(model=model, timeout=seconds, extra_body=llm.options, **body).text
        except openai.APITimeoutError:
            raise TimeoutError from None
        except openai.APIConnectionError:
            raise RequestError("no connection; check llm.base_url") from None
        except openai.APIStatusError as error:
            said = error.response.text.partition("raw=")[0]  # there Ollama goes on with the model's own words
            return Refusal(error.status_code, said, error.response.headers.get("retry-after", ""))


_endpoint = lru_cache(maxsize=8)(Endpoint)


def connect(llm: Llm) -> Endpoint:
    """Local servers want no key, but the client insists on one."""
    key = expand(llm.api_key) if llm.api_key else os.environ.get("OPENAI_API_KEY", "")
    return _endpoint(expand(llm.base_url), key.strip() or "none")


def _body(llm: Llm, request: Request, lacking: set[str]) -> dict[str, Any]:
    tools = [] if "tools" in lacking else [{"type": "function", "function": each} for each in request.tools]
    optional = {
        "temperature": 0,
        "response_format": {"type": "json_object"} if request.as_json else None,
        "tools": tools or None,
        "reasoning_effort": "none" if tools and _REASONING in lacking else None,
    }
    return {
        "messages": _in_words(request) if "tools" in lacking else _signed(request),
        "max_completion_tokens" if "max_tokens" in lacking else "max_tokens": llm.output_tokens,
        **{name: value for name, value in optional.items() if value is not None and name not in lacking},
    }


def _refused(refusal: Refusal, sent: Set[str], llm: Llm) -> tuple[set[str], bool]:
    """The parts to try without, and whether the server says that it lacks them."""
    status, said = refusal.status, refusal.body
    if status not in {400, 404, 422, 500, 501} or refusal.cause:
        return set(), False
    if "tools" in sent and "reasoning_effort" in said and "reasoning_effort" not in {*sent, *llm.options}:
        return {_REASONING}, True
    named = {part for part, words in _PARTS.items() if part in sent and re.search(words, said, re.I)}
    if named and _LACKS.search(said):
        return named, True
    return (named or {"tools", "response_format"} & sent) if status in {400, 422} else set(), False


def _signed(request: Request) -> list[dict[str, object]]:
    """Gemini refuses a conversation whose tool calls do not come back with their thought signatures."""
    messages: list[dict[str, object]] = []
    for message in request.messages:
        calls = [
            {**call, "extra_content": signature} if (signature := request.signatures.get(dumped(call))) else call
            for call in message.get("tool_calls", ())
        ]
        messages.append({**message, "tool_calls": calls} if calls else {**message})
    return messages


def _in_words(request: Request) -> list[dict[str, str]]:
    """The same conversation for a server without tool calling."""
    plain = []
    for message in request.messages:
        role, content = message["role"], str(message["content"])
        if role == "system" and request.tools:
            content += f"\n\n{_TOOLS_IN_WORDS}{dumped(request.tools)}"
        for call in message.get("tool_calls", ()):
            content += f'{{"tool": {dumped(call["function"]["name"])}, "arguments": {call["function"]["arguments"]}}}'
        plain.append({"role": "user" if role == "tool" else role, "content": content})
    return plain


def _reply(body: str) -> Reply[str]:
    try:
        completion = json.loads(body)
        choice, usage = completion["choices"][0], completion.get("usage") or {}
        given, output, total = (int(usage.get(f"{part}_tokens") or 0) for part in ("prompt", "completion", "total"))
        used = max(total, given and given + output)
        empty = Reply("", tokens=max(used, 0) or None, output_tokens=max(output, 0) or None)
        if withheld := _withheld(choice):
            return replace(empty, withheld=withheld)
        calls = [_call(number, each) for number, each in enumerate(choice["message"].get("tool_calls") or ())]
        text = without_thoughts(_text(choice["message"].get("content") or ""))
        return replace(empty, text=text, calls=calls, cut_off=choice.get("finish_reason") == "length")
    except (ValueError, LookupError, TypeError, AttributeError):
        raise RequestError("the reply is no chat completion; check llm.base_url") from None


def _with_written_call(reply: Reply[str]) -> Reply[str]:
    written = json_object(reply.text, alone=True) or {}
    if reply.calls or not isinstance(name := written.get("tool"), str):
        return reply
    return replace(reply, text="", calls=[ToolCall("call_0", name, written.get("arguments") or {})])


def _withheld(choice: dict[str, Any]) -> Withheld | None:
    """A filter may stop a reply halfway, so what came before it is no answer."""
    finish = choice.get("finish_reason") or ""
    if finish.startswith("content_filter"):
        return "filtered"
    return "declined" if finish == "refusal" or choice["message"].get("refusal") else None


def _text(content: str | list[dict[str, Any]]) -> str:
    """Mistral sends a list of parts, with the reasoning among them."""
    return content if isinstance(content, str) else "".join(each["text"] for each in content if each["type"] == "text")


def _call(number: int, call: dict[str, Any]) -> ToolCall:
    arguments = call["function"].get("arguments") or {}
    if isinstance(arguments, str) and (parsed := json_object(arguments)) is not None:
        arguments = parsed
    name = str(call["function"]["name"])
    return ToolCall(str(call.get("id") or f"call_{number}"), name, arguments, call.get("extra_content"))
