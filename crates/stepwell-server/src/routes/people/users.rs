//! The people who can sign in.

use axum::{Json, extract::State, http::StatusCode};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use stepwell_store::{UserChange, UserChanged};
use utoipa::ToSchema;

use crate::{
    access::Caller,
    extract::{Body, Id},
    limits,
    page::Page,
    problem::{Problem, Result},
    roles::{Role, word},
    server::App,
};

#[derive(Serialize, ToSchema)]
pub(super) struct User {
    id: i64,
    name: String,
    role: Role,
    #[schema(value_type = String, format = DateTime)]
    created_at: Timestamp,
}

impl From<stepwell_store::User> for User {
    fn from(user: stepwell_store::User) -> Self {
        Self { id: user.number, role: Role::named(&user.role), name: user.name, created_at: user.created_at }
    }
}

/// List the users.
#[utoipa::path(get, path = "/v1/users", operation_id = "list_users", responses((status = OK, body = Page<User>)))]
pub(super) async fn list(State(app): State<App>) -> Result<Json<Page<User>>> {
    Ok(Json(app.store().users().await?.into()))
}

#[derive(Deserialize, ToSchema)]
pub(super) struct NewUser {
    name: String,
    password: String,
    role: Role,
}

/// Add a user.
#[utoipa::path(
    post, path = "/v1/users", operation_id = "add_user", request_body = NewUser,
    responses((status = CREATED, body = User))
)]
pub(super) async fn add(
    State(app): State<App>,
    caller: Caller,
    Body(new): Body<NewUser>,
) -> Result<(StatusCode, Json<User>)> {
    let name = new.name.trim();
    limits::name("name", name)?;
    // The audit log names a key so.
    if name.to_lowercase().starts_with("key ") || name.contains(char::is_control) {
        return Err(Problem::invalid("A name cannot begin with \"key \" or hold control characters."));
    }
    let password = app.passwords.hash(new.password).await?;
    let taken = || Problem::new(StatusCode::CONFLICT, format!("There is a user {name} already."));
    let user = app.store().add_user(name.to_owned(), word(new.role), password, app.now()).await?.ok_or_else(taken)?;
    app.record(&caller, "added the user", &format!("{name} as {}", user.role)).await;
    Ok((StatusCode::CREATED, Json(user.into())))
}

#[derive(Deserialize, ToSchema)]
pub(super) struct Changes {
    role: Option<Role>,
    /// The user's sessions end.
    password: Option<String>,
}

/// Change a user's role or password.
#[utoipa::path(
    patch, path = "/v1/users/{id}", operation_id = "change_user", params(("id" = i64, Path)), request_body = Changes,
    responses((status = NO_CONTENT))
)]
pub(super) async fn change(
    State(app): State<App>,
    caller: Caller,
    Id(id): Id,
    Body(changes): Body<Changes>,
) -> Result<StatusCode> {
    if changes.role.is_none() && changes.password.is_none() {
        return Err(Problem::invalid("Give a `role` or a `password`."));
    }
    let password = match changes.password {
        Some(password) => Some(UserChange::Password(app.passwords.hash(password).await?)),
        None => None,
    };
    for change in changes.role.map(|role| UserChange::Role(word(role))).into_iter().chain(password) {
        apply(&app, &caller, &id, change).await?;
    }
    Ok(StatusCode::NO_CONTENT)
}

/// Remove a user, and end their sessions.
#[utoipa::path(
    delete, path = "/v1/users/{id}", operation_id = "remove_user", params(("id" = i64, Path)),
    responses((status = NO_CONTENT))
)]
pub(super) async fn remove(State(app): State<App>, caller: Caller, Id(id): Id) -> Result<StatusCode> {
    apply(&app, &caller, &id, UserChange::Remove).await.map(|()| StatusCode::NO_CONTENT)
}

async fn apply(app: &App, caller: &Caller, id: &str, change: UserChange) -> Result<()> {
    let action = match &change {
        UserChange::Role(role) => format!("gave the role {role} to"),
        UserChange::Password(_) => "changed the password of".to_owned(),
        UserChange::Remove => "removed the user".to_owned(),
    };
    match app.store().change_user(id.parse().unwrap_or_default(), change).await? {
        UserChanged::Done(user) => {
            app.record(caller, &action, &user.name).await;
            Ok(())
        }
        UserChanged::NoSuchUser => Err(Problem::new(StatusCode::NOT_FOUND, format!("There is no user {id}."))),
        UserChanged::LastAdmin => {
            Err(Problem::new(StatusCode::CONFLICT, "That is the only admin. Make someone else an admin first."))
        }
    }
}
