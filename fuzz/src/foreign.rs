//! Files that other programs wrote: OpenAPI documents and transcripts.

use std::sync::LazyLock;

use jiff::{Timestamp, tz::TimeZone};
use stepwell_audit::{Auditor, Options, Transcript};
use stepwell_import::{append, from_openapi};
use stepwell_lang::compile;
use tokio::runtime::{Builder, Runtime};

use crate::seeds;

pub fn import(text: &str) -> bool {
    let Ok(catalogue) = from_openapi(text, None) else { return false };
    let imported = append("", &catalogue, &[]).unwrap_or_else(|refusal| panic!("nothing was imported: {refusal}"));
    let compiled = compile(&[("tools.yaml".to_owned(), imported.text.clone())].into());
    let error = compiled.diagnostics.iter().find(|found| found.is_error() && found.file == "tools.yaml");
    assert_eq!(error, None, "an imported tool is broken:\n{}", imported.text);
    assert_eq!(compiled.project.tools.len(), imported.added.len(), "{imported}");
    !imported.added.is_empty()
}

/// Without `look_up` and a checker, an audit calls nothing.
static AUDITOR: LazyLock<(Auditor, Runtime)> = LazyLock::new(|| {
    let tokio = Builder::new_current_thread().enable_all().build().unwrap();
    let options = Options { now: Timestamp::constant(1_806_000_000, 0), checker: None, look_up: false };
    let project = compile(&seeds::project("examples/shop")).project;
    (tokio.block_on(async { Auditor::new(&project, options).unwrap() }), tokio)
});

pub fn audit(line: &str) -> bool {
    let Ok(Some(transcript)) = Transcript::parse(1, line.as_bytes(), &TimeZone::UTC) else { return false };
    let (auditor, tokio) = &*AUDITOR;
    !tokio.block_on(auditor.audit(&transcript)).unwrap().is_empty()
}
