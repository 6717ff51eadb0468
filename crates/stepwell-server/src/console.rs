//! The console's files, under a strict content policy, and the chat widget's script.

use axum::{
    Router,
    http::{StatusCode, Uri, header},
    response::{IntoResponse, Redirect, Response},
    routing::get,
};

use crate::{
    keys::new_key,
    problem::{Problem, Result},
    server::App,
};

pub(crate) fn routes() -> Router<App> {
    let start = get(|| async { Redirect::temporary("/console/") });
    Router::new()
        .route("/", start.clone())
        .route("/console", start)
        .route("/console/", get(file))
        .route("/console/{*path}", get(file))
        .route("/widget.js", get(widget))
}

/// Any page may load it. Whether it may then chat is for the widget's routes to say.
async fn widget() -> Result<Response> {
    let script = stepwell_console::file("widget.js").ok_or_else(absent)?;
    let headers = [
        ("content-type", "text/javascript; charset=utf-8"),
        ("cache-control", "public, max-age=600"),
        ("x-content-type-options", "nosniff"),
        ("access-control-allow-origin", "*"),
        ("cross-origin-resource-policy", "cross-origin"),
    ];
    Ok((headers, script).into_response())
}

fn absent() -> Problem {
    Problem::new(StatusCode::NOT_FOUND, "This Stepwell was built without its console.")
}

async fn file(uri: Uri) -> Result<Response> {
    let path = uri.path().trim_start_matches("/console/");
    let kind = match path.rsplit('.').next().unwrap_or_default() {
        "js" => "text/javascript",
        "css" => "text/css",
        "svg" => "image/svg+xml",
        "woff2" => "font/woff2",
        // The page finds the screen for its own address.
        _ => return page(),
    };
    let bytes =
        stepwell_console::file(path).ok_or_else(|| Problem::new(StatusCode::NOT_FOUND, "There is no such file."))?;
    // These names hold a hash of their content.
    let cache = if path.starts_with("assets/") { "public, max-age=31536000, immutable" } else { "no-cache" };
    let headers =
        [(header::CONTENT_TYPE, kind), (header::CACHE_CONTROL, cache), (header::X_CONTENT_TYPE_OPTIONS, "nosniff")];
    Ok((headers, bytes).into_response())
}

fn page() -> Result<Response> {
    let (page, nonce) =
        (stepwell_console::file("index.html").ok_or_else(absent)?, new_key().map_err(Problem::internal)?);
    let policy = format!(
        "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-{nonce}'; img-src 'self' blob: data:; \
         font-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    );
    let headers = [
        (header::CONTENT_TYPE, "text/html; charset=utf-8"),
        (header::CONTENT_SECURITY_POLICY, &policy),
        (header::CACHE_CONTROL, "no-store"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    Ok((headers, String::from_utf8_lossy(&page).replace("STYLE_NONCE", &nonce)).into_response())
}
