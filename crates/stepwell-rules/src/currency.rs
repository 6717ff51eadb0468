//! How currencies are written.

use rust_decimal::Decimal;

use crate::number::round;

const SYMBOLS: &[(&str, &str)] = &[
    ("USD", "$"),
    ("EUR", "€"),
    ("GBP", "£"),
    ("JPY", "¥"),
    ("AUD", "A$"),
    ("BRL", "R$"),
    ("CAD", "CA$"),
    ("CNY", "CN¥"),
    ("HKD", "HK$"),
    ("ILS", "₪"),
    ("INR", "₹"),
    ("KRW", "₩"),
    ("MXN", "MX$"),
    ("NGN", "₦"),
    ("NZD", "NZ$"),
    ("PHP", "₱"),
    ("SGD", "S$"),
    ("THB", "฿"),
    ("TRY", "₺"),
    ("TWD", "NT$"),
    ("UAH", "₴"),
    ("VND", "₫"),
];
const NO_MINOR_UNIT: &[&str] =
    &["BIF", "CLP", "DJF", "GNF", "ISK", "JPY", "KMF", "KRW", "PYG", "RWF", "UGX", "VND", "VUV", "XAF", "XOF", "XPF"];
const THOUSANDTHS: &[&str] = &["BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND"];
const DECIMAL_POINT: &[&str] = &[
    "AED", "AUD", "CAD", "CNY", "GBP", "HKD", "ILS", "INR", "JPY", "KRW", "MXN", "MYR", "NGN", "NZD", "PHP", "SAR",
    "SGD", "THB", "TWD", "USD",
];
const OTHER_CODES: &[&str] = &["ARS", "CHF", "COP", "CZK", "DKK", "HUF", "IDR", "NOK", "PLN", "RON", "SEK", "ZAR"];

/// `$1,234.50`. A currency without a symbol of its own is named by its code: `CHF 12.00`.
pub fn money(amount: Decimal, currency: &str) -> String {
    let code = currency.trim().to_ascii_uppercase();
    let places = minor_digits(&code);
    let rounded = round(amount, places as u32).normalize();
    let digits = rounded.abs().to_string();
    let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));

    let mut text = String::from(if rounded < Decimal::ZERO { "-" } else { "" });
    match SYMBOLS.iter().find(|(known, _)| *known == code) {
        Some((_, symbol)) => text.push_str(symbol),
        None => text.extend([&code, " "]),
    }
    for (place, digit) in whole.chars().enumerate() {
        if place > 0 && (whole.len() - place).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    if places > 0 { format!("{text}.{fraction:0<places$}") } else { text }
}

fn minor_digits(code: &str) -> usize {
    if NO_MINOR_UNIT.contains(&code) {
        0
    } else if THOUSANDTHS.contains(&code) {
        3
    } else {
        2
    }
}

/// The code of the currency that a symbol or code names.
pub(crate) fn named_by(mark: &str) -> Option<&'static str> {
    let by_symbol = SYMBOLS.iter().find(|(code, symbol)| *symbol == mark || code.eq_ignore_ascii_case(mark));
    let mut codes = [NO_MINOR_UNIT, THOUSANDTHS, DECIMAL_POINT, OTHER_CODES].into_iter().flatten();
    by_symbol.map(|(code, _)| code).or_else(|| codes.find(|code| code.eq_ignore_ascii_case(mark))).copied()
}

/// Whether `1,200` of this currency can be taken for twelve hundred.
pub(crate) fn uses_decimal_point(code: &str) -> bool {
    DECIMAL_POINT.iter().any(|known| known.eq_ignore_ascii_case(code))
}
