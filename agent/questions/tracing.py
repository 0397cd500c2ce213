"""Exporting a question's steps as OpenTelemetry spans. This module owns that library."""

import time
from contextvars import ContextVar
from functools import cache

from opentelemetry.context import Context
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.sdk.trace.id_generator import RandomIdGenerator
from opentelemetry.trace import set_span_in_context

from agent.answering.steps import Steps

# A collector has no reader lists, so it gets no text from questions, documents or models.
_NAMES = {"agent", "agent_version", "prompt_version", "model", "category"}
_FIGURES = {"tokens", "attempts", "hits", "claims", "ok"}
_trace: ContextVar[int] = ContextVar("trace")


class _AnswerIds(RandomIdGenerator):
    def generate_trace_id(self) -> int:
        return _trace.get()


def export(endpoint: str, trace: str, steps: Steps, facts: dict[str, str]) -> None:
    """Queue one span for the question and one for each step. They are sent in the background."""
    tracer = provider(endpoint).get_tracer("ragtrail")
    _trace.set(int(trace, 16))
    attributes = {f"ragtrail.{name}": value for name, value in facts.items()}
    began = min(steps.starts.values(), default=None)
    # With an empty context, a span that the host program has open does not become the parent.
    root = tracer.start_span("ask", Context(), attributes=attributes, start_time=began)
    for step in list(steps.taken):
        start = steps.starts.get(id(step)) or time.time_ns()
        span = tracer.start_span(step["step"], set_span_in_context(root), start_time=start)
        for name, value in step.items():
            if name in _NAMES | _FIGURES and isinstance(value, str | int):
                span.set_attribute(f"ragtrail.{name}", value)
        span.end(start + int(step["ms"] * 1e6))
    root.end()


@cache
def provider(endpoint: str) -> TracerProvider:
    """Never the global one, which would export a host program's spans too."""
    own = TracerProvider(resource=Resource.create({"service.name": "ragtrail"}), id_generator=_AnswerIds())
    own.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(endpoint, timeout=3)))
    return own
