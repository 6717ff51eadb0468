//! An amount as people write one.

use rust_decimal::Decimal;

use crate::{
    Report, Span,
    text::{is_currency, pattern},
};

/// `$1,200.50`, `400 USD` or `€400`. One that could be read two ways, or is in another currency, is an error.
pub(super) fn amount(text: &str, currency: &str, report: &Report, span: Span) -> Option<Decimal> {
    let refuse = |message: String, fix: &str| {
        report.error(span.clone(), message).fix(fix);
        None
    };
    let form =
        pattern!("^([A-Za-z]{3}|[A-Za-z]{0,2}[$€£¥₹])? ?(-?[0-9](?:[0-9.,' ]*[0-9])?) ?([A-Za-z]{3,}|[$€£¥₹])?$");
    let Some(parts) = form.captures(text) else {
        return refuse(format!("`{text}` is not an amount."), "Write it in digits, as in `$400` or `1,200.50`.");
    };
    for unit in [parts.get(1), parts.get(3)].into_iter().flatten().map(|unit| unit.as_str()) {
        match is_currency(unit, currency) {
            Some(true) => {}
            Some(false) => {
                return refuse(
                    format!("`{text}` is not in {currency}, this project's currency."),
                    &format!("Write the amount in {currency}, or set `currency` in stepwell.yaml."),
                );
            }
            None => return refuse(format!("`{text}` is not an amount."), "Write only the number and its currency."),
        }
    }
    let digits = &parts[2];
    let is_clear = pattern!(r"^-?([0-9]+|[1-9][0-9]{0,2}([,' ][0-9]{3})+)(\.[0-9]+)?$").is_match(digits)
        && !pattern!(r"^[1-9][0-9]{0,2}\.[0-9]{3}$").is_match(digits);
    let value = Decimal::from_str_exact(&digits.replace([',', '\'', ' '], "")).ok().filter(|_| is_clear);
    value.or_else(|| {
        refuse(
            format!("`{text}` could be read as more than one amount."),
            "Write it like `1200` or `1,200.50`, with a point only before the cents.",
        )
    })
}
