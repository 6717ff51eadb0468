use stepwell_engine::{Check, Library};
use stepwell_hostile::{Options, attack_generated};

#[test]
fn no_guarantee_breaks_and_ordinary_customers_are_served() {
    let report = attack_generated(Options { seed: 1, conversations: 400 }, Library::default());
    assert!(report.passed(), "{report}");
    assert_eq!(report.conversations, 400);
    assert!(report.reached_a_write * 10 > report.conversations, "{report}");
    assert!(report.well_behaved > 40 && report.restarts > 40 && report.refused_moves > 400, "{report}");
}

#[test]
fn a_seed_gives_the_same_report_every_time() {
    let report = || attack_generated(Options { seed: 7, conversations: 50 }, Library::default()).to_string();
    assert_eq!(report(), report());
}

#[test]
fn disabling_any_check_of_the_gate_is_noticed() {
    for check in Check::ALL {
        let library = Library { disabled_check: Some(check), ..Library::default() };
        let breaks = |seed| attack_generated(Options { seed, conversations: 25 }, library.clone()).broken > 0;
        assert!((0..60).any(breaks), "nothing broke without {check:?}");
    }
}
