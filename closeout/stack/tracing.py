"""One OpenTelemetry trace for each episode, whichever processes take part in it.

The trace's id is the workflow's run id, and its root span's id is a part of that. So every process can
attach spans to the trace with nothing passed along, and no kill can split it in two.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime
from uuid import UUID

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.sdk.trace.id_generator import RandomIdGenerator

_tracer = trace.get_tracer("closeout")
_root: ContextVar[trace.SpanContext | None] = ContextVar("root", default=None)


class _RootIds(RandomIdGenerator):
    def generate_trace_id(self) -> int:
        return root.trace_id if (root := _root.get()) else super().generate_trace_id()

    def generate_span_id(self) -> int:
        return root.span_id if (root := _root.get()) else super().generate_span_id()


def configure(service: str) -> None:
    """Export over OTLP/HTTP if the standard settings name an endpoint. Otherwise nothing is dialled."""
    settings = ("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
    if not any(map(os.environ.get, settings)) or os.environ.get("OTEL_TRACES_EXPORTER") == "none":
        return
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter

    resource = Resource.create({} if "OTEL_SERVICE_NAME" in os.environ else {"service.name": service})
    provider = TracerProvider(resource=resource, id_generator=_RootIds())
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    trace.set_tracer_provider(provider)


def _root_of(run_id: str) -> trace.SpanContext:
    number = UUID(run_id).int
    sampled = trace.TraceFlags(trace.TraceFlags.SAMPLED)
    return trace.SpanContext(number, number & (2**64 - 1), is_remote=True, trace_flags=sampled)


@contextmanager
def span(run_id: str, name: str, attributes: dict[str, str | int]) -> Iterator[trace.Span]:
    parent = trace.set_span_in_context(trace.NonRecordingSpan(_root_of(run_id)))
    with _tracer.start_as_current_span(name, parent, attributes=attributes) as started:
        yield started


def close_trace(run_id: str, started_at: datetime, attributes: dict[str, str | int]) -> None:
    """Emit the workflow's own span, which is the root."""
    reset = _root.set(_root_of(run_id))
    start_ns = int(started_at.timestamp() * 1e9)
    _tracer.start_span("Episode", Context(), attributes=attributes, start_time=start_ns).end()
    _root.reset(reset)
