use serde_json::json;
use stepwell_net::secrets::{SecretError, expand_with, redact, redact_result};

fn expand(template: &str, value: &str) -> Result<String, SecretError> {
    expand_with(template, |name| (name == "X").then(|| value.to_owned()))
}

#[test]
fn a_name_is_filled_in_once() {
    assert_eq!(expand("a ${X} $X {X} ${X}", "${Y}\n").unwrap(), "a ${Y} $X {X} ${Y}");
    assert_eq!(expand("${OTHER}", "1"), Err(SecretError::Missing("OTHER".to_owned())));
    assert_eq!(expand("${X}", " "), Err(SecretError::Missing("X".to_owned())));
    for malformed in ["${X", "${}", "${X:-1}"] {
        assert_eq!(expand(malformed, "1"), Err(SecretError::Malformed));
    }
}

#[test]
fn errors_lose_every_value_and_results_only_credentials() {
    for (template, value, text, as_error, as_result) in [
        ("${X}", "sk-71c2aa", "bad sk-71c2aa!", "bad ${X}!", "bad ${X}!"),
        ("${X}", "Bearer t0k3n-b", "bad t0k3n-b", "bad ${X}", "bad ${X}"),
        ("${X}", "a+b/c=de", "?key=a%2Bb%2Fc%3Dde", "?key=${X}", "?key=${X}"),
        ("${X}", "e+f/g=hi", "e f/g=hi e%2bf/g%253Dhi", "${X} ${X}", "${X} ${X}"),
        ("${X}", "j+k/l\"m", r#"j\u002Bk\/l\\\"m"#, "${X}", "${X}"),
        ("${X}", "n&o/p'qé", "n&amp;o&#x2F;p&#039;q%C3%A9", "${X}", "${X}"),
        ("${X}", "r%2Fs%2Ftu", "r/s/tu", "${X}", "${X}"),
        ("Basic ${X}", "bWU6b3Blbi1zZXNhbWU=", "me:open-sesame", "me:${X}", "me:${X}"),
        ("https://me:${X}@e.example/", "rosebud", "Basic bWU6cm9zZWJ1ZA==", "Basic ${LOGIN}", "Basic ${LOGIN}"),
        ("${X}", "https://me:xanadu@f.example", "Basic bWU6eGFuYWR1", "Basic ${X}", "Basic ${X}"),
        ("${X}", "8080", "order 8080", "order 8080", "order 8080"),
        ("${X}/o", "https://a.example/v1", "https://a.example/v1/t", "${X}/t", "https://a.example/v1/t"),
        ("https://${X}.example/", "lumen-shop", "at lumen-shop", "at ${X}", "at lumen-shop"),
        ("https://me:${X}@b.example/", "hunter-22", "hunter-22", "${X}", "${X}"),
        ("${X}", "https://me:swordfish@c.example", "swordfish", "${X}", "${X}"),
        ("${X}", "https://d.example/hook/0123456789abcdef", "/0123456789abcdef", "/${X}", "/${X}"),
    ] {
        expand(template, value).unwrap();
        assert_eq!(redact(text), as_error);
        let mut result = json!({text: [text]});
        redact_result(&mut result);
        assert_eq!(result, json!({as_result: [as_result]}));
    }
}

#[test]
fn a_key_of_digits_is_removed_where_it_comes_back_as_a_number() {
    expand("${X}", "73019284").unwrap();
    let mut result = json!([73_019_284, 173_019_284]);
    redact_result(&mut result);
    assert_eq!(result, json!(["${X}", 173_019_284]));
}
