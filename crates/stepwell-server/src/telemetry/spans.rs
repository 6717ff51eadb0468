//! OpenTelemetry spans, sent over OTLP/HTTP as the standard `OTEL_*` variables say.

use std::{
    collections::HashMap,
    env,
    sync::atomic::{AtomicBool, Ordering},
};

use axum::http::{HeaderMap, StatusCode};
use opentelemetry::{
    propagation::TextMapPropagator,
    trace::{Status, TracerProvider},
};
use opentelemetry_sdk::{
    Resource,
    error::OTelSdkResult,
    propagation::TraceContextPropagator,
    trace::{SdkTracerProvider, SpanData, SpanExporter},
};
use tracing::{Level, Span, Subscriber};
use tracing_opentelemetry::OpenTelemetrySpanExt;
use tracing_subscriber::{Layer, filter::filter_fn, registry::LookupSpan};

const NAME: &str = "stepwell";

/// Dropping it sends the spans that are left.
pub struct Spans(SdkTracerProvider);

impl Spans {
    /// None unless the environment asks for spans. An error is a sentence that repeats no variable's value.
    pub fn from_environment() -> Result<Option<Self>, &'static str> {
        let for_traces = |name: &str| {
            setting(&format!("OTEL_EXPORTER_OTLP_TRACES_{name}")).or(setting(&format!("OTEL_EXPORTER_OTLP_{name}")))
        };
        let is_wanted = match setting("OTEL_TRACES_EXPORTER") {
            Some(exporters) => exporters.split(',').any(|exporter| exporter.trim() == "otlp"),
            None => for_traces("ENDPOINT").is_some(),
        };
        if !is_wanted || setting("OTEL_SDK_DISABLED").as_deref() == Some("true") {
            return Ok(None);
        }
        if for_traces("PROTOCOL").is_some_and(|protocol| protocol != "http/protobuf") {
            return Err("No spans are sent: Stepwell needs OTEL_EXPORTER_OTLP_PROTOCOL to be http/protobuf.");
        }
        // The exporter makes its own client, which needs the cryptography that this installs.
        drop(stepwell_net::client());
        let exporter = opentelemetry_otlp::SpanExporter::builder().with_http().build();
        let exporter = exporter
            .map_err(|_| "No spans are sent. Check the OTEL_EXPORTER_OTLP_* endpoint, and leave compression off.")?;
        let is_named = setting("OTEL_SERVICE_NAME").is_some()
            || setting("OTEL_RESOURCE_ATTRIBUTES").is_some_and(|attributes| attributes.contains("service.name"));
        let resource = if is_named { Resource::builder() } else { Resource::builder().with_service_name(NAME) };
        let provider = SdkTracerProvider::builder().with_resource(resource.build());
        Ok(Some(Self(provider.with_batch_exporter(Watched { exporter, is_failing: false.into() }).build())))
    }

    /// It takes Stepwell's own spans, and no log line.
    pub fn layer<S: Subscriber + for<'a> LookupSpan<'a>>(&self) -> impl Layer<S> + use<S> {
        let layer = tracing_opentelemetry::layer().with_tracer(self.0.tracer(NAME));
        let own = filter_fn(|it| it.is_span() && it.target().starts_with(NAME)).with_max_level_hint(Level::DEBUG);
        layer
            .with_location(false)
            .with_threads(false)
            .with_target(false)
            .with_tracked_inactivity(false)
            .with_filter(own)
    }
}

impl Drop for Spans {
    fn drop(&mut self) {
        _ = self.0.shutdown();
    }
}

fn setting(name: &str) -> Option<String> {
    env::var(name).ok().map(|value| value.trim().to_lowercase()).filter(|value| !value.is_empty())
}

/// Says so when the collector stops taking spans. The exporter's own error may quote its address and headers.
#[derive(Debug)]
struct Watched {
    exporter: opentelemetry_otlp::SpanExporter,
    is_failing: AtomicBool,
}

impl SpanExporter for Watched {
    async fn export(&self, batch: Vec<SpanData>) -> OTelSdkResult {
        let sent = self.exporter.export(batch).await;
        if !self.is_failing.swap(sent.is_err(), Ordering::Relaxed) && sent.is_err() {
            tracing::warn!("Spans are being lost, because the collector does not take them.");
        }
        sent
    }

    fn set_resource(&mut self, resource: &Resource) {
        self.exporter.set_resource(resource);
    }
}

/// It joins the caller's trace, if the request names one.
pub(super) fn of_request(method: &'static str, route: &str, headers: &HeaderMap) -> Span {
    let span = tracing::info_span!(
        "request",
        otel.name = format!("{method} {route}"),
        otel.kind = "server",
        http.request.method = method,
        http.route = route,
    );
    if !span.is_disabled() {
        let header = |name: &str| Some((name.to_owned(), headers.get(name)?.to_str().ok()?.to_owned()));
        let given: HashMap<String, String> = ["traceparent", "tracestate"].into_iter().filter_map(header).collect();
        _ = span.set_parent(TraceContextPropagator::new().extract(&given));
    }
    span
}

pub(super) fn answered(span: &Span, status: StatusCode) {
    span.set_attribute("http.response.status_code", i64::from(status.as_u16()));
    if status.is_server_error() {
        span.set_status(Status::error(""));
    }
}
