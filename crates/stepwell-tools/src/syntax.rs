//! Finds Python that cannot run, without running it.

use serde_json::Map;
use stepwell_lang::{Diagnostic, Project};

use crate::python::{Python, PythonError, Snippet};

/// An error for each piece of the project's code that does not parse, or does not end in an expression.
pub async fn check_code(project: &Project) -> Vec<Diagnostic> {
    let (python, names, mut diagnostics) = (Python::default(), Map::new(), Vec::new());
    for written in &project.code {
        let (source, file, span) = (written.code.source(), &written.file, written.span.clone());
        let snippet = Snippet { source, names: &names, now: 0, zone: "UTC", calls: Vec::new() };
        match python.parse(&snippet).await {
            Ok(()) => {}
            Err(PythonError::Raised(cause)) => {
                let error = Diagnostic::error(file, span, format!("This Python cannot run: {cause}"));
                diagnostics.push(error.fix("Correct it. Its last statement must be an expression."));
            }
            Err(other) => {
                diagnostics.push(Diagnostic::warning(file, span, format!("The Python was not checked. {other}")));
                break;
            }
        }
    }
    diagnostics
}
