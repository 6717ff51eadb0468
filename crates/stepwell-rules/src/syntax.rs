//! From text to CEL's tree, with plain words for the slips that authors make.

use std::ops::Range;

use cel::parser::pratt_parser::{Lexer, Token, TokenKind as Kind};
use cel::{IdedExpr, ParseErrors, parser::PrattParser};

use crate::SyntaxError;
use crate::error::excerpt;

const MAX_LENGTH: usize = 16 * 1024;
const MAX_BRACKETS: u16 = 32;
/// The parser recurses on chains such as `a ? b : c ? …` without counting, so their links are counted here.
const MAX_OPERATORS: usize = 500;

/// CEL expands these while parsing, and then refuses `has(x)` and `has(a["b"])`. In capitals they stay plain calls.
pub(crate) const MACROS: [&str; 7] = ["has", "all", "exists", "exists_one", "existsOne", "map", "filter"];

pub(crate) fn parse(source: &str) -> Result<IdedExpr, SyntaxError> {
    if source.len() > MAX_LENGTH {
        return Err(SyntaxError::too_complex());
    }
    let mut text = with_plain_spaces(source);
    let tokens: Vec<Token> = tokens(&text).collect();
    check_size(&tokens)?;
    for (index, token) in tokens.iter().enumerate() {
        let follows_dot = index > 0 && tokens[index - 1].kind == Kind::TokDot;
        let next = tokens.get(index + 1).map(|next| next.kind);
        let span = span_of(source, token);
        if let Some(error) = slip(token.kind, &source[span.clone()], follows_dot, next) {
            return Err(error.at(span));
        }
        if next == Some(Kind::TokLeftParen) && MACROS.contains(&&source[span.clone()]) {
            text[span].make_ascii_uppercase();
        }
    }
    let parser = PrattParser::new().max_recursion_depth(MAX_BRACKETS);
    parser.parse(&text).map_err(|errors| explain(source, &tokens, &errors))
}

/// Where `name` is first called.
pub(crate) fn find_call(source: &str, name: &str) -> Option<Range<usize>> {
    let pairs = tokens(source).zip(tokens(source).skip(1));
    let mut called = pairs.filter(|(_, next)| next.kind == Kind::TokLeftParen).map(|(token, _)| token.start..token.end);
    called.find(|span| source.get(span.clone()) == Some(name))
}

/// Where the `}}` that ends a rule begins, passing over any in the rule's own texts and maps.
pub(crate) fn find_closing_braces(text: &str) -> Option<usize> {
    let mut depth = 0_usize;
    for token in tokens(&text[..text.floor_char_boundary(MAX_LENGTH)]) {
        match token.kind {
            Kind::TokLeftBrace => depth += 1,
            Kind::TokRightBrace if depth == 0 && text[token.end..].starts_with('}') => return Some(token.start),
            Kind::TokRightBrace => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    // The rule is broken or ends in a comment. Parsing it will say which.
    text.find("}}")
}

fn tokens(text: &str) -> impl Iterator<Item = Token> {
    let mut lexer = Lexer::new(text);
    std::iter::repeat_with(move || lexer.lex())
        .take_while(|token| token.kind != Kind::TokEnd)
        .filter(|token| !matches!(token.kind, Kind::TokWhitespace | Kind::TokComment))
}

/// The lexer reports a character that it does not know one byte at a time.
fn span_of(text: &str, token: &Token) -> Range<usize> {
    text.floor_char_boundary(token.start)..text.ceil_char_boundary(token.end)
}

/// Pasted text has no-break spaces in it. Each byte becomes a space, which keeps positions true.
fn with_plain_spaces(source: &str) -> String {
    let mut text = source.to_owned();
    for token in tokens(source).filter(|token| token.kind == Kind::TokError) {
        let span = span_of(source, &token);
        if source[span.clone()].chars().all(|c| c.is_whitespace() || c == '\u{feff}' || c == '\u{200b}') {
            text.replace_range(span.clone(), &" ".repeat(span.len()));
        }
    }
    text
}

fn check_size(tokens: &[Token]) -> Result<(), SyntaxError> {
    use Kind::*;
    if tokens.is_empty() {
        return Err(SyntaxError::new("This rule is empty.", "Write a rule, such as `total > 400`."));
    }
    let cannot_nest = [TokIdent, TokString, TokInt, TokFloat, TokTrue, TokFalse, TokNull, TokComma, TokColon, TokError];
    if tokens.iter().filter(|token| !cannot_nest.contains(&token.kind)).count() > MAX_OPERATORS {
        return Err(SyntaxError::too_complex());
    }
    Ok(())
}

fn slip(kind: Kind, word: &str, follows_dot: bool, next: Option<Kind>) -> Option<SyntaxError> {
    use Kind::*;
    let instead = |right: &str| SyntaxError::new(format!("A rule cannot use `{word}`."), format!("Write {right}."));
    Some(match (kind, next) {
        (TokIdent, _) if !follows_dot => instead(match word {
            "and" | "AND" => "`&&`",
            "or" | "OR" => "`||`",
            "not" | "NOT" if next == Some(TokIn) => "`!(item in list)`",
            "not" | "NOT" => "`!`, as in `!(a && b)`",
            "is" => "`==` or `!=`",
            "True" | "TRUE" => "`true`",
            "False" | "FALSE" => "`false`",
            "None" | "NULL" | "Null" | "nil" | "undefined" => "`null`",
            _ => return None,
        }),
        (TokReservedWord, _) if !follows_dot => SyntaxError::new(
            format!("`{word}` is a reserved word in rules."),
            "Give the variable another name. A choice is written `test ? a : b`.",
        ),
        (TokEqual, Some(TokGreater)) => SyntaxError::new("A rule cannot use `=>`.", "Write `>=`."),
        (TokEqual, Some(TokLess)) => SyntaxError::new("A rule cannot use `=<`.", "Write `<=`."),
        (TokEqual, _) => SyntaxError::new("A rule compares with two signs.", "Write `==` or `!=`."),
        (TokLess, Some(TokGreater)) => SyntaxError::new("A rule cannot use `<>`.", "Write `!=`."),
        (TokQuestion, Some(TokDot)) | (TokDot | TokLeftBracket, Some(TokQuestion)) => SyntaxError::new(
            "A rule cannot mark a field as optional with `?`.",
            "Test for it first, as in `has(customer.tier) && customer.tier == \"gold\"`.",
        ),
        (TokLeftBrace, Some(TokLeftBrace)) => SyntaxError::new("A rule needs no `{{ }}` inside it.", "Leave them out."),
        (TokError, _) => match word {
            "&" => instead("`&&`"),
            "|" => instead("`||`"),
            "≥" => instead("`>=`"),
            "≤" => instead("`<=`"),
            "≠" => instead("`!=`"),
            "–" | "—" | "−" => instead("`-`"),
            "“" | "”" | "„" | "‘" | "’" | "«" | "»" => instead("straight quotes: \"text\""),
            "$" | "€" | "£" | "¥" | "₹" => instead("the number or name alone, as in `total > 400`"),
            _ if word.contains(['"', '\'']) => SyntaxError::new("This text has no closing quote.", "Add the quote."),
            _ => SyntaxError::new(format!("A rule cannot use `{}`.", excerpt(word)), "Put text in quotes."),
        },
        _ => return None,
    })
}

fn explain(source: &str, tokens: &[Token], errors: &ParseErrors) -> SyntaxError {
    let Some(error) = errors.errors.first().filter(|error| !error.msg.contains("recursion limit")) else {
        return SyntaxError::too_complex();
    };
    let offsets = error.source_info.as_ref().and_then(|info| info.offset_for(error.expr_id));
    let token = offsets.and_then(|(start, _)| tokens.iter().find(|token| token.start >= start as usize));
    match token {
        Some(token) if token.kind == Kind::TokString && error.msg.contains("unescape") => {
            SyntaxError::new("This text has a `\\` that means nothing.", "Write `\\\\`, or a raw text: r\"\\d+\".")
                .at(span_of(source, token))
        }
        Some(token) => {
            let span = span_of(source, token);
            let message = format!("The rule cannot be read at `{}`.", excerpt(&source[span.clone()]));
            SyntaxError::new(message, "Check the operators, brackets and quotes around it.").at(span)
        }
        None => SyntaxError::new("The rule ends too early.", "Finish it, and close every bracket.")
            .at(tokens.last().map(|last| span_of(source, last))),
    }
}
