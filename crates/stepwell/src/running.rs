//! Putting a store, the models and a release together.

mod database;

use std::sync::Arc;

use stepwell_lang::Project;
use stepwell_model::{Model, Models};
use stepwell_runtime::Runtime;

pub use database::{Database, address};

use crate::{local::ThisMachine, output};

/// Nothing is downloaded or loaded until a turn needs it.
pub fn models() -> Arc<dyn Model> {
    Arc::new(Models::new(Arc::new(ThisMachine::default())))
}

pub fn name_model(project: &Project) {
    let model = Models::describe(project);
    output::aside(format_args!("Model: {}.", model.text));
    if model.embedded {
        output::aside(
            "It is small, and meant for trying Stepwell. For real customers, set `models` in stepwell.yaml, \
             or ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY.",
        );
    }
}

/// Gets the download and the loading done before the first message. Steps that need no model work without one.
pub async fn warm(runtime: &Runtime) {
    let project = runtime.live().project;
    if Models::describe(&project).embedded {
        output::aside("Getting the model ready. The first time, this downloads it.");
    }
    if let Err(error) = runtime.parts().model.warm(&project).await {
        output::aside(format_args!(
            "warning: The model is not ready, so a turn that needs it may go to staff. {error}"
        ));
    }
}
