//! Which sites may show the widget.

use axum::{
    extract::{Request, State},
    handler::Handler,
    http::{HeaderValue, Method, StatusCode, header},
    response::{IntoResponse, Response},
    routing::{MethodRouter, any},
};
use stepwell_lang::Widget;

use crate::{
    problem::{Problem, Result},
    routes::service::not_taken,
    server::App,
};

pub(super) fn configured(app: &App) -> Result<Widget> {
    let off = "The chat widget is off. Add `channels.widget` to stepwell.yaml.";
    app.runtime
        .live()
        .project
        .settings
        .channels
        .widget
        .clone()
        .ok_or_else(|| Problem::new(StatusCode::UNAUTHORIZED, off))
}

/// Refuses other sites before the route sees them, and lets the allowed ones read its answers (CORS).
pub(super) fn guard(route: MethodRouter<App>) -> MethodRouter<App> {
    let route = route.options(preflight).fallback(async |method: Method| not_taken(&method));
    any(move |State(app): State<App>, request: Request| async move {
        let origin = allowed_origin(&configured(&app)?, &request)?;
        let mut response = Handler::call(route, request, app).await;
        let headers = response.headers_mut();
        headers.extend(origin.map(|origin| (header::ACCESS_CONTROL_ALLOW_ORIGIN, origin)));
        headers.insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue::from_static("retry-after"));
        headers.insert(header::VARY, HeaderValue::from_static("origin"));
        headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
        Ok::<_, Problem>(response)
    })
}

fn allowed_origin(widget: &Widget, request: &Request) -> Result<Option<HeaderValue>> {
    match request.headers().get(header::ORIGIN) {
        Some(origin) if widget.origins.iter().any(|allowed| origin == as_browsers_write(allowed)) => {
            Ok(Some(origin.clone()))
        }
        // A browser names no origin when a page reads from its own.
        None if request.method() == Method::GET => Ok(None),
        _ => {
            let detail = "This site may not show the chat. Add its address to `channels.widget.origins`.";
            Err(Problem::new(StatusCode::FORBIDDEN, detail))
        }
    }
}

fn as_browsers_write(origin: &str) -> &str {
    origin.strip_suffix(if origin.starts_with("https:") { ":443" } else { ":80" }).unwrap_or(origin)
}

async fn preflight() -> Response {
    let headers = [
        (header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST"),
        (header::ACCESS_CONTROL_ALLOW_HEADERS, "authorization, content-type"),
        (header::ACCESS_CONTROL_MAX_AGE, "7200"),
    ];
    (StatusCode::NO_CONTENT, headers).into_response()
}
