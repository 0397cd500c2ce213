"""Exporting spans to a collector."""

import subprocess
import sys

from tests.agent.specialists.test_harness import LEAVE


def test_spans_carry_the_answers_trace_and_no_text(acme, model, monkeypatch):
    from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.trace import get_tracer_provider

    from agent.questions import tracing
    from tests.agent.shop import Shop

    model.script("Ten days [1]")
    with Shop() as collector:
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url)
        with TracerProvider().get_tracer("host").start_as_current_span("the host program's"):
            answer = acme.ask(LEAVE, "bo")
        tracing.provider(f"{collector.url}/v1/traces").force_flush()
    body = b"".join(each.body for each in collector.requests)
    spans = [
        span for each in ExportTraceServiceRequest.FromString(body).resource_spans for span in each.scope_spans[0].spans
    ]
    assert {"ask", "search", "model"} <= {span.name for span in spans}
    assert {span.trace_id.hex() for span in spans} == {answer["trace"]}
    assert b"leave" not in body and b"host program" not in body
    (root,) = (span for span in spans if not span.parent_span_id)
    assert {span.parent_span_id for span in spans if span is not root} == {root.span_id}
    assert b"ragtrail.tokens" in body and not isinstance(get_tracer_provider(), TracerProvider)


def test_quoting_imports_no_client_library(acme, shop):
    code = "import sys; from ragtrail import cli; status = cli.run(sys.argv[1:]); "
    code += "assert not {'openai', 'opentelemetry', 'agent.specialists.harness'} & sys.modules.keys(); sys.exit(status)"
    environment = acme.environment | {"OTEL_EXPORTER_OTLP_ENDPOINT": shop.url}
    done = subprocess.run(
        [sys.executable, "-c", code, "ask", LEAVE, "--tenant", "acme"], env=environment, capture_output=True
    )
    assert done.returncode == 0 and b"ten days" in done.stdout, done.stderr
