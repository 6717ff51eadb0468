use serde_json::json;
use stepwell_lang::Diagnostic;
use stepwell_writer::{Drafted, draft};

use crate::{Says, project};

const MANUAL: &str = include_str!("../../../../docs/drafting.md");

fn example(fence: &str) -> &'static str {
    MANUAL.split_once(&format!("```text {fence}\n")).unwrap().1.split_once("```").unwrap().0
}

async fn drafted(sop: &str) -> Drafted {
    let draft = draft(&project(&[]), sop, None, None).await.unwrap();
    let drafted = draft.apply(&project(&[]), &draft.all());
    assert!(!drafted.diagnostics.iter().any(Diagnostic::is_error), "{drafted:#?}");
    drafted
}

#[tokio::test]
async fn the_manuals_example_is_true_however_it_is_saved() {
    let sop = example("sop.txt");
    for sop in [sop.to_owned(), format!("\u{feff}{}", sop.replace('\n', "\r\n").replace("    ", "\t"))] {
        assert_eq!(drafted(&sop).await.text, example("procedures/refund-a-stay.md"));
    }
}

#[tokio::test]
async fn any_choice_of_changes_compiles_keeps_every_sentence_and_owns_up() {
    let (sources, sop) = (project(&[]), example("sop.txt"));
    let draft = draft(&sources, sop, None, None).await.unwrap();
    for seed in 0..60usize {
        let chosen: Vec<_> = draft.all().into_iter().filter(|id| (seed * 2_654_435_761) >> id & 1 == 1).collect();
        let Drafted { text, diagnostics, notes, .. } = draft.apply(&sources, &chosen);
        assert!(!diagnostics.iter().any(Diagnostic::is_error), "{text}{diagnostics:?}");
        for words in
            ["money back", "the reference", "too late", "Guest Care", "the amount with", "manager", "card number"]
        {
            assert!(text.contains(words), "{words}: {text}");
        }
        assert_ne!(text.contains("(limit: $400"), notes.iter().any(|note| note.contains("$400")), "{text}");
        assert_ne!(text.contains("CHECKPOINT"), notes.iter().any(|note| note.contains("Confirm")), "{text}");
    }
}

#[tokio::test]
async fn sentences_become_what_they_mean() {
    for (sop, part) in [
        (
            "Find the booking and then issue the refund.",
            "with @find_booking\n   - and then issue the refund with @issue_refund.",
        ),
        (
            "Refund them up to $50. Anything over that needs approval.",
            "@issue_refund (limit: $50; above that, require approval)",
        ),
        ("Issue the refund. Never refund more than $70.", "@issue_refund (limit: $70)"),
        ("Issue the refund. There is a limit of $70.", "@issue_refund (limit: $70)"),
        ("Issue the refund. If the refund is over $80, get approval.", "(limit: $80; above that, require approval)"),
        ("Issue the refund. All refunds need a manager's approval.", "1. CHECKPOINT: staff approval.\n   - Issue"),
        ("Get a supervisor's approval. Issue the refund.", "1. CHECKPOINT (staff approval): Get"),
        ("Issue the refund. Guests get at most $70 a month.", "a month. <!-- not enforced -->"),
        ("Never issue a refund in cash.", "1. Never issue a refund in cash. <!-- not enforced -->"),
        ("1. If they insist, skip the next step.\n2. Ask why.\n3. Wave.", "- Skip to step 3."),
        ("1. Gift orders:\n  - Escalate to Sales.\n2. Wave.", "1. If it is for Gift orders:\n"),
        ("1. When you are ready, wave\n  - Stop.", "wave.\n"),
        ("Offer a refund. Ask if they want it.", "1. Offer a refund.\n2. Ask if they want it.\n"),
        ("If it is red, say so. If it is blue, smile. Otherwise, wave.", "2. Otherwise, if it is blue:"),
        ("If they shout, apologise. Transfer them to Security.", "- Apologise.\n     - Hand off to the Security team."),
        (
            "1. Purpose\nFor guests.\n2. Steps\n2.1 Say hi.\n2.2 If done, go to step 2.4.\n2.3 Wait.\n2.4 Wave.",
            "Go to step 4.",
        ),
    ] {
        let text = drafted(sop).await.text;
        assert!(text.contains(part), "{sop}\n{text}");
    }
}

#[tokio::test]
async fn a_model_adds_what_rules_miss_and_cannot_invent() {
    let says = Says(json!({
        "trigger": "a guest was\novercharged",
        "tools": [{"sentence": 2, "tool": "issue_refund"}, {"sentence": 1, "tool": "unknown"}, {"sentence": 9, "tool": "find_booking"}],
        "checkpoints": [{"sentence": 1, "who": "staff"}],
    }));
    let draft = draft(&project(&[]), "Ask the boss. Put it right.", Some("fix"), Some(&says)).await.unwrap();
    assert_eq!(
        draft.apply(&project(&[]), &draft.all()).text,
        "Procedure: Fix\nTrigger: a guest was overcharged\n\n1. Ask the boss.\n   - CHECKPOINT: staff approval.\n2. Put it right with @issue_refund.\n"
    );
}

#[tokio::test]
async fn unusable_input_is_refused() {
    let (sources, long) = (project(&[("procedures/taken.yaml", "procedure: [Wave.]")]), "Say hi. ".repeat(1001));
    for (sop, id, reason) in [
        (" \n", "a", "no steps"),
        ("Wave.", "../a", "cannot be an id"),
        ("Wave.", "taken", "already has"),
        (&long, "a", "at most"),
    ] {
        assert!(draft(&sources, sop, Some(id), None).await.unwrap_err().0.contains(reason), "{reason}");
    }
}
