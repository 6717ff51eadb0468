use stepwell_words::{identifier_key, occurs, same_identifier};

use crate::check;

#[test]
fn identifiers_occur_whole_whatever_their_case_and_punctuation() {
    let table = [
        (("A-1001", "it's a 1001"), true),
        (("A-1001", "a1001"), true),
        (("A-1001", "see #A-1001."), true),
        (("1001", "no1001"), true),
        (("1001", "10 01"), true),
        (("1001", "21001 or 1001"), true),
        (("1001", "１００１"), true),
        (("AB12", "订单AB12号"), true),
        (("zoë_7", "ZOE\u{308} 7"), true),
        (("100", "1001"), false),
        (("1001", "21001"), false),
        (("A-1001", "extra 1001"), false),
        (("--", "a -- b"), false),
        (("", ""), false),
    ];
    check(table, |(identifier, text)| occurs(identifier, text));
}

#[test]
fn identifiers_compare_by_their_normal_form() {
    assert_eq!(identifier_key(" #Ab-10_01 "), "ab1001");
    assert!(same_identifier("#W-17", "w17"));
    assert!(!same_identifier("W17", "W170"));
    assert!(!same_identifier("#", "-"));
}
