//! Signing in and out.

use axum::{
    Json,
    extract::State,
    http::{HeaderMap, StatusCode, header},
    response::IntoResponse,
};
use jiff::SignedDuration;
use serde::{Deserialize, Serialize};
use stepwell_store::{SessionHolder, UserChange};
use utoipa::ToSchema;

use crate::{
    access::{COOKIE, Caller, FROM_CONSOLE, holder_of, identify, session_token},
    address::Address,
    extract::Body,
    keys::{hash, new_key},
    problem::{Problem, Result},
    roles::{Permission, Role},
    server::App,
};

const LASTS: SignedDuration = SignedDuration::from_hours(14 * 24);

#[derive(Serialize, ToSchema)]
pub(super) struct Session {
    #[schema(inline)]
    user: Option<SignedIn>,
    /// There is no user yet. An admin's API key signs in, and makes the first.
    first_run: bool,
    project: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct SignedIn {
    name: String,
    /// Null for a key.
    role: Option<Role>,
    permissions: Vec<Permission>,
}

/// Who is signed in, if anyone.
#[utoipa::path(get, path = "/v1/session", operation_id = "read_session", responses((status = OK, body = Session)))]
pub(super) async fn read(State(app): State<App>, address: Address, headers: HeaderMap) -> Result<Json<Session>> {
    let signed_in = |caller: Caller| SignedIn {
        name: caller.name.to_string(),
        role: caller.role,
        permissions: caller.permissions.to_vec(),
    };
    let user = identify(&app, &headers, address).await?.map(signed_in);
    let project = app.runtime.live().project.settings.name.clone().filter(|_| user.is_some());
    Ok(Json(Session { user, first_run: app.store().users().await?.is_empty(), project }))
}

/// A name and a password, or an API key.
#[derive(Deserialize, ToSchema)]
pub(super) struct Credentials {
    name: Option<String>,
    password: Option<String>,
    key: Option<String>,
}

/// Sign in. The session is a cookie.
#[utoipa::path(post, path = "/v1/session", request_body = Credentials, responses((status = NO_CONTENT)))]
pub(super) async fn sign_in(
    State(app): State<App>,
    address: Address,
    headers: HeaderMap,
    Body(given): Body<Credentials>,
) -> Result<impl IntoResponse> {
    refuse_other_sites(&headers)?;
    let holder = match given {
        Credentials { key: Some(key), .. } => {
            let key = hash(key.trim());
            holder_of(&app, key, address).await.map(|_| SessionHolder::Key(key))?
        }
        Credentials { name: Some(name), password: Some(password), .. } => {
            let user = app.store().user_named(name.trim().to_owned()).await?;
            SessionHolder::User(app.passwords.check(name.trim(), user, password, app.now()).await?)
        }
        _ => return Err(Problem::invalid("Give a `name` and a `password`, or a `key`.")),
    };
    open_session(&app, holder, &headers).await
}

/// Sign out.
#[utoipa::path(delete, path = "/v1/session", responses((status = NO_CONTENT)))]
pub(super) async fn sign_out(State(app): State<App>, headers: HeaderMap) -> Result<impl IntoResponse> {
    refuse_other_sites(&headers)?;
    if let Some(token) = session_token(&headers) {
        app.store().close_session(hash(token)).await?;
    }
    Ok(with_cookie("", 0, &headers))
}

#[derive(Deserialize, ToSchema)]
pub(super) struct NewPassword {
    current: String,
    new: String,
}

/// Change your own password. Your other sessions end.
#[utoipa::path(put, path = "/v1/session/password", request_body = NewPassword, responses((status = NO_CONTENT)))]
pub(super) async fn change_password(
    State(app): State<App>,
    caller: Caller,
    headers: HeaderMap,
    Body(given): Body<NewPassword>,
) -> Result<impl IntoResponse> {
    let user = app.store().user_named(caller.name.to_string()).await?.filter(|_| caller.role.is_some());
    let user = app.passwords.check(&caller.name, user, given.current, app.now()).await?;
    app.store().change_user(user.number, UserChange::Password(app.passwords.hash(given.new).await?)).await?;
    app.record(&caller, "changed the password of", &user.name).await;
    open_session(&app, SessionHolder::User(user), &headers).await
}

async fn open_session(app: &App, holder: SessionHolder, headers: &HeaderMap) -> Result<impl IntoResponse + use<>> {
    let (token, now) = (new_key().map_err(Problem::internal)?, app.now());
    app.store().open_session(hash(&token), holder, now, now + LASTS).await?;
    Ok(with_cookie(&token, LASTS.as_secs(), headers))
}

fn with_cookie(token: &str, seconds: i64, headers: &HeaderMap) -> impl IntoResponse + use<> {
    // Stepwell itself speaks plain HTTP, so only the browser knows whether a proxy in front of it does not.
    let is_https = headers.get(header::ORIGIN).is_some_and(|origin| origin.as_bytes().starts_with(b"https://"));
    let secure = if is_https { "; Secure" } else { "" };
    let cookie = format!("{COOKIE}={token}; Path=/; Max-Age={seconds}; HttpOnly; SameSite=Strict{secure}");
    (StatusCode::NO_CONTENT, [(header::SET_COOKIE, cookie)])
}

/// Another site must not sign a visitor in as someone else, or out.
fn refuse_other_sites(headers: &HeaderMap) -> Result<()> {
    if headers.contains_key(header::ORIGIN) && !headers.contains_key(FROM_CONSOLE) {
        return Err(Problem::new(StatusCode::FORBIDDEN, "In a browser, sign in and out through the console."));
    }
    Ok(())
}
