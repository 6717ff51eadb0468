//! What stands above the steps.

use super::{lines::Line, work::looks_enforced};
use crate::{Span, Starts, closest, flow::Draft, read::Reader, text::slug};

const HEADERS: [&str; 7] = ["Procedure", "Trigger", "Description", "Examples", "Audience", "Starts", "Once"];

struct Header {
    key: &'static str,
    span: Span,
    /// One for each line.
    values: Vec<String>,
}

fn split(text: &str) -> Option<(&'static str, &str)> {
    let (key, value) = text.split_once(':')?;
    let key = match key.trim().to_lowercase().as_str() {
        "name" | "title" => "Procedure",
        "example" => "Examples",
        "triggers" => "Trigger",
        key => HEADERS.into_iter().find(|header| header.eq_ignore_ascii_case(key))?,
    };
    Some((key, value.trim()))
}

pub(super) fn is_header(text: &str) -> bool {
    split(text).is_some()
}

impl Reader<'_> {
    pub(super) fn headers(self, lines: &[Line], draft: &mut Draft) {
        let (headers, mut prose) = self.sort_lines(lines);
        let find = |key| headers.iter().find(|header| header.key == key);
        let text =
            |key| find(key).map(|header| unquoted(&header.values.join(" ")).to_owned()).filter(|text| !text.is_empty());
        let has_title = lines.first().is_some_and(|first| prose.first() == Some(&first.text.as_str()));
        let title = has_title.then(|| prose.remove(0).to_owned());
        draft.head.name = text("Procedure").or(title).unwrap_or_else(|| draft.head.id.to_string());
        draft.describe(text("Description").or_else(|| (!prose.is_empty()).then(|| prose.join(" "))), text("Trigger"));
        draft.head.examples = find("Examples").map(|header| examples(&header.values)).unwrap_or_default();
        for header in &headers {
            let value = text(header.key).unwrap_or_default();
            let value = value.trim_end_matches('.');
            let span = self.report.find(&header.span, value);
            match header.key {
                "Audience" => draft.head.audience = self.audience_or_everyone(value.trim_matches('`'), span),
                "Starts" => draft.head.starts = self.starts(value, span).unwrap_or(Starts::Never),
                "Once" => draft.head.once = self.yes_or_no(value, span),
                _ => {}
            }
        }
    }

    /// The headers, each with the lines that it wraps onto, and all other text.
    fn sort_lines(self, lines: &[Line]) -> (Vec<Header>, Vec<&str>) {
        let (mut headers, mut prose) = (Vec::<Header>::new(), Vec::new());
        let mut is_open = false;
        for line in lines {
            let label = line.text.split_once(':').map(|(label, _)| label).filter(|label| label.split(' ').count() <= 2);
            let is_new =
                line.after_blank || line.is_heading || (label.is_some() && line.indent == 0 && line.text_indent == 0);
            if let Some((key, value)) = split(&line.text) {
                if headers.iter().any(|header| header.key == key) {
                    self.report
                        .error(line.span.clone(), format!("`{key}:` is written twice."))
                        .fix("Keep one of the two.");
                    continue;
                }
                headers.push(Header { key, span: line.span.clone(), values: vec![value.to_owned()] });
                is_open = true;
            } else if matches!(slug(&line.text, "").as_str(), "steps" | "procedure") {
                is_open = false;
            } else if let Some(header) =
                headers.last_mut().filter(|_| is_open && !is_new && !looks_enforced(&line.text))
            {
                header.values.push(line.text.clone());
                header.span.end = line.span.end;
            } else {
                self.check_prose(line, label);
                // A label of the author's own, such as `Owner:`, is for readers of the file.
                prose.extend((label.is_none() || line.is_heading).then_some(line.text.as_str()));
                is_open = false;
            }
        }
        (headers, prose)
    }

    fn check_prose(self, line: &Line, label: Option<&str>) {
        if let Some((label, meant)) = label.and_then(|label| Some((label, closest(label, HEADERS)?))) {
            self.report
                .error(self.report.find(&line.span, label), format!("`{label}:` is not a header."))
                .fix(format!("Did you mean `{meant}:`?"));
        } else if looks_enforced(&line.text) {
            self.report
                .error(
                    line.span.clone(),
                    "This looks like a tool, limit or checkpoint, but it is in no step, so it would do nothing.",
                )
                .fix("Move it into a numbered step.");
        }
    }

    fn starts(self, value: &str, span: Span) -> Option<Starts> {
        let value = value.trim_matches(['{', '}']);
        let (word, rest) = value.split_once([' ', ':']).unwrap_or((value, ""));
        let rest = rest.trim().trim_matches('`');
        let starts = match (slug(value, "_").as_str(), word.to_lowercase().as_str()) {
            ("intent", _) => Some(Starts::Intent),
            ("first_message", _) => Some(Starts::FirstMessage),
            ("never", _) => Some(Starts::Never),
            (_, "idle") => stepwell_rules::duration(rest).map(Starts::Idle),
            (_, "event") if !rest.is_empty() => Some(Starts::Event(rest.to_owned())),
            _ => None,
        };
        if starts.is_none() {
            self.report
                .error(span, format!("A procedure cannot start on `{value}`."))
                .fix("Write `intent`, `first message`, `never`, `idle 10m` or `event NAME`.");
        }
        starts
    }

    fn yes_or_no(self, value: &str, span: Span) -> bool {
        super::brackets::boolean(value).unwrap_or_else(|| {
            self.report.error(span, format!("`Once:` cannot be `{value}`.")).fix("Write `yes` or `no`.");
            false
        })
    }
}

fn unquoted(text: &str) -> &str {
    let text = text.trim();
    text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).filter(|inner| !inner.contains('"')).unwrap_or(text)
}

/// One to a line, or several in quotes, or several with `;` between them.
fn examples(lines: &[String]) -> Vec<String> {
    let on_line = |line: &'_ String| -> Vec<String> {
        let parts: Vec<&str> = if line.starts_with('"') {
            line.split('"').skip(1).step_by(2).collect()
        } else {
            line.split(';').collect()
        };
        parts.into_iter().map(|part| part.trim().to_owned()).collect()
    };
    lines.iter().flat_map(on_line).filter(|example| !example.is_empty()).collect()
}
