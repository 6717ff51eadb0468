use serde_json::json;
use stepwell_router::{Candidate, Ranking, Tuning, tune};

/// Each case is the confidence in `refund`, how much it seems in scope, and the label.
fn tuned(cases: &[(f32, f32, &str)]) -> Tuning {
    let ranking = |&(confidence, in_scope, _): &(f32, f32, &str)| Ranking {
        candidates: vec![
            Candidate { id: "refund".into(), confidence },
            Candidate { id: "track".into(), confidence: 0.0 },
        ],
        in_scope,
    };
    tune(&cases.iter().map(ranking).collect::<Vec<_>>(), &cases.iter().map(|case| case.2).collect::<Vec<_>>())
}

fn mixed() -> Tuning {
    tuned(&[
        (0.92, 1.0, "refund"),
        (0.82, 1.0, "refund"),
        (0.72, 1.0, "track"),
        (0.42, 1.0, "refund"),
        (0.05, 0.05, "refund"),
        (0.52, 0.6, "weather"),
        (0.01, 0.01, "weather"),
    ])
}

#[test]
fn every_kind_of_outcome_is_counted() {
    let tuning = serde_json::to_value(mixed()).unwrap();
    assert_eq!([&tuning["in_scope"], &tuning["out_of_scope"], &tuning["top_1"]], [&json!(5), &json!(2), &json!(0.8)]);
    let halfway = json!({
        "threshold": 0.5, "wrong_starts": 2, "questions": 1, "asked": 0.2, "right": 0.5,
        "out_of_scope_recall": 0.5, "out_of_scope_started": 0.5,
    });
    assert_eq!(tuning["outcomes"][10], halfway);
}

#[test]
fn the_cheapest_threshold_nearest_the_usual_one_is_recommended() {
    assert_eq!(mixed().recommended, 0.75);
    assert_eq!(tuned(&[(0.33, 1.0, "refund")]).recommended, 0.3);
    assert_eq!(tuned(&[(0.99, 1.0, "refund")]).recommended, 0.6);
    assert_eq!(tuned(&[]).recommended, 0.6);
}

#[test]
fn the_table_marks_the_recommendation() {
    let table = mixed().to_string();
    assert!(
        table.contains("     0.75             0          3    40.0%   66.7%      50.0%     0.0%  <- recommended\n")
    );
    assert!(table.contains("`routing: {clarify_below: 0.75}`"));
    assert!(!tuned(&[]).to_string().contains("NaN"));
}
