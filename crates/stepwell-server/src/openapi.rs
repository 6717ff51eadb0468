//! What the API's description says beyond each route's own words.

use serde::Serialize;
use utoipa::{
    OpenApi, ToSchema,
    openapi::{
        self, Content, Ref, RefOr, Required, ResponseBuilder, Schema,
        path::{Operation, PathItem, Paths},
        security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme},
    },
};

use crate::{
    access::Access,
    problem::{MEDIA_TYPE, Problem},
    roles::word,
};

const SCHEME: &str = "key";

#[derive(OpenApi)]
#[openapi(
    info(title = "Stepwell", description = "Runs support conversations through enforced procedures."),
    components(schemas(Problem, Status))
)]
struct Outline;

pub(crate) fn outline() -> openapi::OpenApi {
    let mut outline = Outline::openapi();
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    outline.components.get_or_insert_default().add_security_scheme(SCHEME, bearer);
    outline
}

/// Adds who may call the routes, and the shape of their errors.
pub(crate) fn complete(paths: &mut Paths, access: Access) {
    let content = Content::new(Some(Ref::from_schema_name("Problem")));
    let problem = ResponseBuilder::new().description("An error.").content(MEDIA_TYPE, content).build();
    let security = match access {
        Access::Anyone => None,
        Access::Known => Some(vec![SecurityRequirement::new(SCHEME, Vec::<String>::new())]),
        Access::With(any) => Some(any.iter().map(|needed| SecurityRequirement::new(SCHEME, [word(needed)])).collect()),
    };
    for item in paths.paths.values_mut() {
        for operation in operations(item) {
            operation.responses.responses.insert("default".to_owned(), problem.clone().into());
            operation.security.clone_from(&security);
        }
    }
}

/// No body stands for `{}`, so a body is optional where all its fields are.
pub(crate) fn with_optional_bodies(mut api: openapi::OpenApi) -> openapi::OpenApi {
    let schemas = api.components.iter().flat_map(|components| &components.schemas);
    let is_optional = |schema: &RefOr<Schema>| matches!(schema, RefOr::T(Schema::Object(it)) if it.required.is_empty());
    let optional: Vec<Content> = schemas
        .filter(|(_, schema)| is_optional(schema))
        .map(|(name, _)| Content::new(Some(Ref::from_schema_name(name))))
        .collect();
    let bodies = api.paths.paths.values_mut().flat_map(operations).filter_map(|it| it.request_body.as_mut());
    for body in bodies {
        if let RefOr::T(body) = body
            && body.content.values().all(|content| matches!(content, RefOr::T(content) if optional.contains(content)))
        {
            body.required = Some(Required::False);
        }
    }
    api
}

fn operations(item: &mut PathItem) -> impl Iterator<Item = &mut Operation> {
    [&mut item.get, &mut item.post, &mut item.put, &mut item.patch, &mut item.delete].into_iter().flatten()
}

/// Where a conversation stands.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[expect(dead_code, reason = "it describes the engine's type, which knows nothing of OpenAPI")]
pub(crate) enum Status {
    Active,
    AwaitingConfirmation,
    AwaitingApproval,
    Waiting,
    Escalated,
    WithStaff,
    Closed,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Reply {
    text: String,
    /// Buttons. To press one, send it as `choice`.
    choices: Option<Vec<String>>,
    /// `{name, args}` of a component to show.
    #[schema(value_type = Option<Object>)]
    component: Option<()>,
}

/// What a turn came to.
#[derive(Serialize, ToSchema)]
pub(crate) struct Receipt {
    replies: Vec<Reply>,
    status: Status,
}

/// One event of a trace. Its other fields depend on its `type`.
#[derive(Serialize, ToSchema)]
pub(crate) struct Event {
    /// Counts from 1, without gaps.
    seq: u64,
    #[schema(format = DateTime)]
    at: String,
    r#type: String,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Standing {
    status: Status,
    procedure: Option<String>,
    step: Option<String>,
    /// The subagent that is talking.
    agent: Option<String>,
    #[schema(value_type = Object)]
    variables: (),
    /// `{checklist, step, mark}` for each step of the agent's checklists.
    #[schema(value_type = Vec<Object>)]
    checklist: (),
    /// How the last procedure ended.
    outcome: Option<String>,
    /// `{team, reason, summary}` while the conversation waits for staff.
    #[schema(value_type = Option<Object>)]
    handoff: Option<()>,
    #[schema(value_type = Object)]
    customer: (),
    channel: String,
}
