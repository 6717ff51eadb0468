//! The engine's behaviour, written as scenarios.

use stepwell_engine::{Conversation, Record, read_batch, write_batch};

use crate::support::{files, play, release};

async fn passes(folder: &str) {
    let files = files(folder);
    let release = release(&files);
    let mut reports = Vec::new();
    for (file, text) in files.iter().filter(|(file, _)| file.starts_with("tests/")) {
        reports.extend(play(&release, file, text).await);
    }
    let failed: Vec<String> = reports.iter().filter(|report| !report.passed).map(ToString::to_string).collect();
    assert!(!reports.is_empty() && failed.is_empty(), "{} of {}:\n{}", failed.len(), reports.len(), failed.join("\n"));
    for report in reports {
        let again: Vec<Record> = serde_json::from_str(&serde_json::to_string(&report.trace).unwrap()).unwrap();
        assert_eq!(again, report.trace);
        // Stores hold batches of both kinds: with every `seq` and `at`, and without those that follow.
        for batch in [serde_json::to_string(&again), write_batch(&again)] {
            assert_eq!(read_batch(&batch.unwrap()).unwrap(), again);
        }
        assert!(!Conversation::restore("again", &again).state().in_turn(), "{}", report.name);
    }
}

#[tokio::test]
async fn flows() {
    passes("tests/projects/rental").await;
}

#[tokio::test]
async fn checklists() {
    passes("tests/projects/desk").await;
}

#[tokio::test]
async fn the_billing_example() {
    passes("../../examples/billing").await;
}

#[tokio::test]
async fn the_helpdesk_example() {
    passes("../../examples/helpdesk").await;
}
