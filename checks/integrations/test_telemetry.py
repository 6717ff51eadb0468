"""Prometheus' own parser reads the metrics, and OpenTelemetry's own messages the spans."""

import json
from typing import Any

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from prometheus_client.openmetrics.parser import text_string_to_metric_families
from rig import Received, Rig

TRACE, PARENT = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
MESSAGES = "/v1/conversations/{id}/messages"


class Telemetry(Rig):
    models = 'models: {agent: {provider: openai, model: mock, base_url: "${OUTSIDE}/model", retries: 0}}\n'
    serves_at_once = False
    model_status = collector_status = 200

    def answer(self, request: Received) -> tuple[int, Any]:
        if request.path.startswith("/model"):
            choices = [{"message": {"content": '{"say": "Anything else?"}'}, "finish_reason": "stop"}]
            return self.model_status, {"choices": choices, "usage": {"prompt_tokens": 600, "completion_tokens": 40}}
        return (self.collector_status, {}) if request.path == "/v1/traces" else super().answer(request)

    def converse(self) -> None:
        """A question, a refund, and a turn of the model's."""
        self.api("/v1/conversations", {"id": "c-1"})
        for text in ["My lamp came broken", "yes", "And my other lamp?"]:
            answer = self.call(MESSAGES.format(id="c-1"), {"text": text}, {"traceparent": f"00-{TRACE}-{PARENT}-01"})
            self.assertEqual(answer.status, 200)

    def metric(self, name: str, **labels: str) -> float:
        families = text_string_to_metric_families(self.call("/metrics").body.decode())
        samples = [sample for family in families for sample in family.samples if sample.name == name]
        return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())

    def test_metrics_count_what_happened(self) -> None:
        self.serve()
        self.assertEqual(self.call("/metrics", headers={"Authorization": ""}).status, 401)
        self.converse()
        asked = len(self.sent_to("/chat/completions"))
        self.model_status = 500
        self.api(MESSAGES.format(id="c-1"), {"text": "Hello?"})
        self.assertGreater(asked, 0)
        for name, labels, value in [
            ("http_requests_total", {"route": MESSAGES, "method": "POST", "status": "200"}, 4),
            ("http_request_duration_seconds_count", {"route": MESSAGES}, 4),
            ("turn_duration_seconds_count", {}, 4),
            ("turns_total", {"status": "awaiting_confirmation"}, 1),
            ("tool_calls_total", {"outcome": "success"}, 1),
            ("model_calls_total", {"model": "mock"}, asked),
            ("model_input_tokens_total", {}, 600 * asked),
            ("model_output_tokens_total", {}, 40 * asked),
            ("model_failures_total", {}, 1),
            ("escalations_total", {}, 1),
        ]:
            self.assertEqual(self.metric(f"stepwell_{name}", **labels), value, name)
        self.assertGreater(self.metric("process_resident_memory_bytes"), 1e6)

    def test_no_label_comes_from_a_request(self) -> None:
        self.serve()
        self.call("/made-up")
        self.call("/v1/conversations/made-up")
        self.call("/v1/conversations", method="MADE-UP")
        self.assertNotIn(b"made-up", self.call("/metrics").body.lower())
        self.assertEqual(self.metric("stepwell_http_requests_total", route="other"), 1)

    def test_every_line_of_the_log_is_json_and_names_its_conversation(self) -> None:
        self.serve(STEPWELL_LOG_FORMAT="json")
        self.converse()
        self.stop()
        lines = [json.loads(line) for line in self.log().splitlines()]
        for message, count in [("a turn ended", 3), ("a request was answered", 3)]:
            about = [line for line in lines if line["message"] == message and line.get("conversation") == "c-1"]
            self.assertEqual(len([line for line in about if "ms" in line]), count, lines)

    def spans(self) -> list[Any]:
        exports = [ExportTraceServiceRequest.FromString(request.body) for request in self.sent_to("/v1/traces")]
        resources = [resource for export in exports for resource in export.resource_spans]
        for resource in resources:
            self.assertIn(
                ("service.name", "stepwell"), [(it.key, it.value.string_value) for it in resource.resource.attributes]
            )
        return [span for resource in resources for scope in resource.scope_spans for span in scope.spans]

    def test_spans_join_the_callers_trace_and_are_sent_before_a_stop(self) -> None:
        self.serve(OTEL_EXPORTER_OTLP_ENDPOINT=self.outside, OTEL_EXPORTER_OTLP_HEADERS="x-team=support")
        self.converse()
        self.stop()
        joined = [span for span in self.spans() if span.trace_id.hex() == TRACE]
        names = {span.span_id.hex(): span.name for span in joined} | {PARENT: "caller"}
        self.assertEqual(
            {(names[span.parent_span_id.hex()], span.name) for span in joined},
            {("caller", f"POST {MESSAGES}"), (f"POST {MESSAGES}", "turn")}
            | {("turn", name) for name in ["model", "tool", "commit"]},
        )
        self.assertEqual(self.sent_to("/v1/traces")[0].headers["x-team"], "support")

    def test_spans_can_be_switched_off_or_sampled(self) -> None:
        for off in [
            {"OTEL_SDK_DISABLED": "true"},
            {"OTEL_TRACES_EXPORTER": "none"},
            {"OTEL_TRACES_SAMPLER": "always_off"},
        ]:
            self.serve(OTEL_EXPORTER_OTLP_ENDPOINT=self.outside, **off)
            self.api("/v1/conversations", {})
            self.stop()
            self.assertEqual(self.spans(), [], off)

    def test_a_collector_that_refuses_is_logged_and_holds_up_no_turn(self) -> None:
        self.collector_status = 401
        self.serve(OTEL_EXPORTER_OTLP_ENDPOINT=self.outside)
        self.converse()
        self.stop()
        self.assertEqual(self.log().count("Spans are being lost"), 1)
