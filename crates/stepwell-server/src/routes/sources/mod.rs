//! Sources, their versions, and releases.

mod choice;
mod connections;
mod files;
mod history;
mod import;
mod patch;
mod paths;
mod releases;
mod review;
mod saving;
mod secrets;
mod settings;
mod tools;
mod trial;

pub use import::{ImportError, import};
pub use paths::check_path;
pub(crate) use paths::stem;
pub(crate) use saving::{admit, drafts, shown};
use utoipa_axum::routes;

use super::Table;
use crate::access::{AUTHOR, READ};

/// What these routes keep between requests.
#[derive(Default)]
pub(crate) struct Kept {
    publishing: tokio::sync::Mutex<()>,
    /// Reviews are heavy, so one at a time leaves the other cores to customers.
    reviewing: tokio::sync::Mutex<()>,
}

pub(super) fn table() -> Table {
    vec![
        (READ, || routes!(files::list)),
        (READ, || routes!(files::read)),
        (AUTHOR, || routes!(files::save, files::delete)),
        (READ, || routes!(history::list)),
        (READ, || routes!(history::compare)),
        (AUTHOR, || routes!(history::restore)),
        (READ, || routes!(releases::list)),
        (AUTHOR, || routes!(releases::publish)),
        (AUTHOR, || routes!(review::review)),
        (READ, || routes!(settings::read)),
        (AUTHOR, || routes!(settings::change)),
        (READ, || routes!(tools::list)),
        (AUTHOR, || routes!(tools::switch)),
    ]
}
