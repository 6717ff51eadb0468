//! Prose as a step: the tools that it names, and what it only seems to enforce.

use regex::Regex;

use super::lines::masked;
use crate::{
    Span, Tool, ToolUse, Work, closest,
    read::{Reader, mentions, without_escapes},
    text::pattern,
};

/// A tool as one place in a step names it. It has no definition if it is unknown.
pub(super) struct Named<'a> {
    pub used: ToolUse,
    pub tool: Option<&'a Tool>,
    pub span: Span,
}

fn stray_limit() -> &'static Regex {
    pattern!(r"(?i)[(\[]limit[^a-z]|(^| )limit ?[:=]|(^| )limit( of| is)? ([A-Z]{3} ?|[$€£¥₹] ?)?[0-9]")
}

fn stray_pause() -> &'static Regex {
    pattern!(r"CHECK[ -]?POINT|(^|[ (\[])GATE($|[^A-Za-z])|^[(\[]?(?i:checkpoint)|(?i:checkpoint ?:)")
}

fn stray_skip() -> &'static Regex {
    pattern!(
        r"(?im)(?:^|[,;:.] | and | then )(?:then |just )?(skip (?:over )?(?:(?:the )?(?:next|following|remaining)(?: [a-z0-9]+)? steps?|steps? [0-9]+))"
    )
}

/// Whether the line's first arrow stands in an example, and so begins no alternative.
fn is_example(line: &str) -> bool {
    pattern!(r"(?i)^[^→]*(for example|for instance|example:|e\.g\.)[^→]*→").is_match(line)
}

/// Whether text that is in no step seems to hold a tool, a limit or a checkpoint.
pub(super) fn looks_enforced(text: &str) -> bool {
    pattern!("(^|[ (])@[a-z]+_[a-z]").is_match(text) || stray_limit().is_match(text) || stray_pause().is_match(text)
}

impl<'a> Reader<'a> {
    pub(super) fn plain_work(self, text: &str, span: &Span) -> Work {
        let mut work = Work::default();
        let mut named: Vec<Named<'a>> = Vec::new();
        // Where in the step's text the last tool ends.
        let mut tool_end = 0;
        for (part, is_bracket) in split_brackets(text) {
            let follows_tool = !named.is_empty() && work.text[tool_end..].trim().is_empty();
            if is_bracket && self.bracket(part, span, named.last_mut(), follows_tool, &mut work.collect) {
                work.text.truncate(work.text.trim_end().len().max(tool_end));
                continue;
            }
            let base = work.text.len();
            work.text.push_str(part);
            for (name, within) in mentions(part, self.project) {
                let span = self.report.find(span, &part[within.clone()]);
                let label = label(&work.text[tool_end..base + within.start]);
                named.push(Named {
                    used: ToolUse { tool: name.into(), label, ..ToolUse::default() },
                    tool: self.tool(name, span.clone()),
                    span,
                });
                tool_end = base + within.end;
            }
        }
        work.text = without_escapes(work.text.trim());
        self.refuse_lookalikes(&work.text, &named, span);
        self.warn_of_unenforced(&work.text, &named, span);
        work.tools = self.distinct(named);
        work
    }

    /// A call names only its tool, so one step cannot hold the same tool in two ways.
    fn distinct(self, named: Vec<Named>) -> Vec<ToolUse> {
        let is_bare = |used: &ToolUse| used.with.is_empty() && used.limits.is_empty() && used.label.is_none();
        let mut uses = Vec::<ToolUse>::new();
        for Named { used, span, .. } in named.into_iter().filter(|named| named.tool.is_some()) {
            match uses.iter_mut().find(|earlier| earlier.tool == used.tool) {
                None => uses.push(used),
                Some(_) if is_bare(&used) => {}
                Some(earlier) if is_bare(earlier) => *earlier = used,
                Some(earlier)
                    if [&used, &*earlier].iter().all(|used| used.with.is_empty() && used.limits.is_empty()) =>
                {
                    earlier.label =
                        earlier.label.take().zip(used.label).map(|(first, second)| format!("{first} or {second}"));
                }
                Some(_) => self
                    .report
                    .error(span, format!("This step names `{}` twice, each time with settings of its own.", used.tool))
                    .fix("Give each case a branch of its own, beginning `If …:`."),
            }
        }
        uses
    }

    fn refuse_lookalikes(self, text: &str, named: &[Named], span: &Span) {
        let refuse = |part: &str, message: &str, fix: &str| {
            self.report.error(self.report.find(span, part.trim()), message).fix(fix)
        };
        self.refuse_markup(text, span);
        let label =
            text.split_once(':').map(|(label, _)| label).filter(|label| closest(label, ["CHECKPOINT"]).is_some());
        if let Some(word) = label.or_else(|| stray_pause().find(text).map(|word| word.as_str())) {
            refuse(
                word,
                "This looks like a checkpoint or a gate, but it would be read as prose.",
                "Begin a line with `CHECKPOINT:` or `GATE:`.",
            );
        }
        if let Some(limit) =
            stray_limit().find(text).filter(|limit| !named.is_empty() || limit.as_str().contains([':', '(']))
        {
            refuse(
                limit.as_str(),
                "This looks like a limit, but it would not be enforced.",
                "Write it in round brackets after the tool: `@give_voucher (limit: 150)`.",
            );
        }
        if let Some(skip) = stray_skip().captures(&masked(text)) {
            refuse(
                &skip[1],
                "No step can be skipped by saying so: the run would still go through it.",
                "Name where to go on, as in \"go to step 5\". For a condition, put that under `If …:`.",
            );
        }
        if text.starts_with("If `") {
            refuse(
                text,
                "This looks like a branch on a rule, but it has no colon.",
                "End the condition with `:`, and write what to do below it.",
            );
        }
        let is_unnamed = |word: &&str| {
            self.project.tools.contains_key(*word) && named.iter().all(|named| &*named.used.tool != *word)
        };
        let mut words = pattern!("[A-Za-z0-9]+(_[A-Za-z0-9]+)+").find_iter(text).map(|word| word.as_str());
        let is_used = |word: &&str| {
            pattern!("(?i)(use|using|with|call|run|via|→|@) `?$").is_match(text.split(*word).next().unwrap_or_default())
        };
        if let Some(word) = words.find(|word| is_unnamed(word) && is_used(word)) {
            return refuse(
                word,
                &format!("`{word}` is a tool, but without an `@` this step does not offer it."),
                &format!("Write `@{word}`."),
            );
        }
        let has_alternatives = named.iter().any(|named| named.used.label.is_some());
        for line in text.lines().filter(|line| line.contains('→') && !line.contains('@') && !is_example(line)) {
            if has_alternatives || pattern!("→ `?[a-z]+_[a-z]").is_match(line) {
                refuse(
                    line,
                    "This alternative names no tool.",
                    "Name one with `@`, or give this case a branch of its own, beginning `If …:`.",
                );
            }
        }
    }

    fn warn_of_unenforced(self, text: &str, named: &[Named], span: &Span) {
        let steering = pattern!(
            "(?i)(hand( [a-z]+){0,2}[ -]?off|escalate) to |(go|skip|jump)( back)? to step [0-9]+|, (then )?stop[.]?$"
        );
        if let Some(found) = steering.find(text) {
            self.report
                .warning(
                    self.report.find(span, found.as_str().trim_matches([',', ' '])),
                    "This is part of a longer sentence, so it is only prose and is not enforced.",
                )
                .fix("Make it a clause of its own. For a condition, begin a step with `If …:` and write it below.");
        }
        let ceiling = pattern!(
            "(?i)(up to|at most|no more than|max(imum)?:?( of)?|capped at) ([$€£¥₹] ?[0-9][0-9,]*|[0-9][0-9,.]* [A-Z]{3})"
        );
        let is_unlimited = |named: &Named| {
            named.used.limits.is_empty() && named.tool.is_some_and(|tool| tool.writes && tool.limits.is_empty())
        };
        if let Some(found) = named.iter().any(is_unlimited).then(|| ceiling.find(text)).flatten() {
            self.report
                .error(self.report.find(span, found.as_str()), "This looks like a limit, but it would not be enforced.")
                .fix("Write it in round brackets after the tool: `@give_voucher (limit: 150)`.");
        }
    }
}

/// `text` in pieces, each with whether it is one pair of round brackets and all within them.
fn split_brackets(text: &str) -> Vec<(&str, bool)> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, bracket) in text.match_indices(['(', ')']) {
        match (bracket, depth) {
            ("(", 0) => parts.push((&text[std::mem::replace(&mut start, at)..at], false)),
            (")", 1) => parts.push((&text[std::mem::replace(&mut start, at + 1)..=at], true)),
            _ => {}
        }
        depth = if bracket == "(" { depth + 1 } else { 0.max(depth - 1) };
    }
    parts.push((&text[start..], false));
    parts
}

/// `Refund` in `Refund → `, given the text between the tool before and this one.
fn label(before: &str) -> Option<String> {
    let line = before.rsplit('\n').next()?;
    let (label, _) = line.split_once('→').filter(|(_, after)| after.trim().is_empty() || !is_example(line))?;
    let label = pattern!("[.:;] ").split(label).last()?.trim_matches([',', ';', ' ']).trim_start_matches("or ");
    (!label.is_empty()).then(|| label.to_owned())
}
