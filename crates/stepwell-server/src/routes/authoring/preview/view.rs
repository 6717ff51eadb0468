//! All that the preview panel shows.

use axum::Json;
use serde::Serialize;
use serde_json::{Value, json};
use stepwell_engine::{Event, Record, Status, Values};
use stepwell_store::{ApprovalFilter, PageRequest};
use utoipa::ToSchema;

use super::{
    kept::Preview,
    progress::{self, Progress},
};
use crate::{
    problem::Result,
    story::{Sentence, Story},
};

#[derive(Serialize, ToSchema)]
pub(crate) struct PreviewView {
    id: String,
    #[schema(value_type = String)]
    status: Status,
    real_writes: bool,
    /// The trace in sentences. A reply has its `choices` apart.
    #[schema(value_type = Vec<Object>)]
    story: Vec<Line>,
    progress: Vec<Progress>,
    corrections: Vec<String>,
    #[schema(value_type = Object)]
    variables: Values,
    /// The calls that wait for a decision, as `{id, tool, args}`.
    #[schema(value_type = Vec<Object>)]
    approvals: Vec<Value>,
}

#[derive(Serialize)]
struct Line {
    #[serde(flatten)]
    sentence: Sentence,
    choices: Vec<String>,
}

impl Preview {
    pub(super) async fn view(self) -> Result<Json<PreviewView>> {
        let Self { id, runtime, real_writes, .. } = self;
        let (standing, mut trace) = (runtime.standing(&id).await?, runtime.trace(&id, 0).await?);
        let pending = runtime.parts().store.approvals(ApprovalFilter::Pending, PageRequest::default()).await?.items;
        let args = |text: &str| serde_json::from_str::<Value>(text).unwrap_or_default();
        let approvals =
            pending.iter().map(|it| json!({"id": it.id, "tool": it.tool, "args": args(&it.args)})).collect();
        Ok(Json(PreviewView {
            id,
            real_writes,
            approvals,
            progress: progress::of(&runtime.live(), &standing, &trace),
            corrections: trace.iter().filter_map(correction).collect(),
            story: story(&mut trace),
            status: standing.status,
            variables: standing.variables,
        }))
    }
}

fn correction(record: &Record) -> Option<String> {
    match &record.event {
        Event::Corrected { text } | Event::MoveRefused { reason: text, .. } => Some(text.clone()),
        _ => None,
    }
}

fn story(trace: &mut [Record]) -> Vec<Line> {
    let mut story = Story::default();
    let line = |record: &mut Record| {
        let choices = match &mut record.event {
            Event::Replied { reply, .. } => std::mem::take(&mut reply.choices),
            _ => Vec::new(),
        };
        Some(Line { sentence: story.tell(record)?, choices })
    };
    trace.iter_mut().filter_map(line).collect()
}
