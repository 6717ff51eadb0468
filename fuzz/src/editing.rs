//! What rewrites an author's file: the editor's blocks, renaming, drafting and annotating.

use futures_util::FutureExt;
use serde_json::{Value, json};
use stepwell_blocks::{Block, Checklists, Format, Named, read_settings, rename, write_settings};

use crate::bundle::unpack;

pub fn round_trip(bundle: &str) -> bool {
    let Some((path, text)) = unpack(bundle).pop_first() else { return false };
    let _ = rename(&path, &text, Named::Procedure, "verify", "check: it");
    let Some(format) = Format::of(&path) else { return settings_round_trip(&text) };
    let Ok(read) = format.read(&text) else { return false };
    let mut blocks: Block = serde_json::from_value(json!(read)).unwrap();
    assert_eq!(format.write(&text, &blocks).as_ref(), Ok(&text), "saving without an edit changed it");
    let _ = Checklists::read(&text).map(|checklists| checklists.outline());
    turn_round(&mut blocks);
    if let Ok(written) = format.write(&text, &blocks) {
        assert!(format.read(&written).is_ok(), "an edit was saved that cannot be opened:\n{written}");
    }
    true
}

fn turn_round(block: &mut Block) {
    for list in block.lists.values_mut() {
        list.reverse();
        list.iter_mut().for_each(turn_round);
    }
}

fn settings_round_trip(text: &str) -> bool {
    let Ok(mut settings) = read_settings(text) else { return false };
    assert_eq!(write_settings(text, &json!(settings)).as_deref(), Ok(text), "saving without an edit changed it");
    settings.insert("name".into(), "a: b".into());
    if let Ok(written) = write_settings(text, &Value::Object(settings)) {
        assert_eq!(read_settings(&written).unwrap()["name"], "a: b");
    }
    true
}

/// The text is an SOP, and also a prompt. With no model to ask, nothing waits.
pub fn draft_and_annotate(text: &str) -> bool {
    let tools = "lookup_order: {parameters: [order_id], http: {url: '${SHOP}/orders'}}\n\
                 issue_refund: {parameters: {amount: number}, http: {method: POST, url: '${SHOP}/refunds'}}";
    let (path, mut sources) = ("agents/main.prompt", [("tools.yaml".to_owned(), tools.to_owned())].into());
    let draft = stepwell_writer::draft(&sources, text, None, None).now_or_never().unwrap();
    let drafted = draft.map(|draft| draft.apply(&sources, &draft.all())).is_ok();
    sources.insert(path.to_owned(), text.to_owned());
    stepwell_writer::annotate(&sources, path, None).now_or_never().unwrap().is_ok() && drafted
}
