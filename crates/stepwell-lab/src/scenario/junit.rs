//! Reports in the XML that CI services show as tests.

use super::Report;

/// One suite for each file, whose reports must stand together.
pub fn junit(reports: &[Report]) -> String {
    let counts = |reports: &[Report]| {
        format!(r#"tests="{}" failures="{}""#, reports.len(), reports.iter().filter(|report| !report.passed).count())
    };
    let mut xml = format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {}>\n", counts(reports));
    for suite in reports.chunk_by(|first, second| first.file == second.file) {
        xml += &format!("  <testsuite name=\"{}\" {}>\n", escaped(&suite[0].file), counts(suite));
        xml.extend(suite.iter().map(case));
        xml += "  </testsuite>\n";
    }
    xml + "</testsuites>\n"
}

fn case(report: &Report) -> String {
    let (name, file) = (escaped(&report.name), escaped(&report.file));
    let head = format!(r#"    <testcase name="{name}" classname="{file}" file="{file}""#);
    let Some(first) = report.failures.first() else { return head + "/>\n" };
    let (line, message, all) = (first.line, escaped(&first.message), escaped(&report.to_string()));
    format!("{head} line=\"{line}\">\n      <failure message=\"{message}\">{all}</failure>\n    </testcase>\n")
}

/// XML has no way to write most control characters.
fn escaped(text: &str) -> String {
    let is_unwritable = |c: char| (c.is_control() && !matches!(c, '\n' | '\t')) || matches!(c, '\u{fffe}' | '\u{ffff}');
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;");
    text.replace(is_unwritable, "\u{fffd}")
}
