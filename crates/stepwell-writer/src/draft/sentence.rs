//! One sentence of the SOP, and what the changes make of it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use stepwell_lang::{Project, Tool, mentions};

use crate::text::{capitalised, pattern};

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) enum Role {
    #[default]
    Step,
    Heading,
    /// What the SOP says of itself before the steps.
    Intro,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Sentence {
    pub text: String,
    pub role: Role,
    pub depth: usize,
    /// It begins an item of a list, or stands for one in prose.
    pub opens: bool,
    /// The marker before it, such as `2.1` or `b)`.
    pub marker: String,
    /// Set where the author has already written it as a branch.
    pub written_branch: Option<Branch>,
    /// Each with the id of its change.
    pub edits: Vec<(usize, Edit)>,
    /// The changes, here or at another sentence, that enforce the safeguard that it states.
    pub enforced_by: Vec<usize>,
    pub is_enforced_as_written: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Branch {
    /// `If`, `Otherwise, if` or `Otherwise`.
    pub keyword: String,
    pub condition: String,
    pub body: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) enum Edit {
    Branch(Branch),
    Rule(String),
    Reword { from: String, to: String },
    Limit { tool: String, bracket: String },
    Prefix(String),
    LineBefore(String),
    LineAfter(String),
}

impl Sentence {
    pub fn is_step(&self) -> bool {
        self.role == Role::Step
    }

    pub fn change(&self, is_it: impl Fn(&Edit) -> bool) -> Option<usize> {
        self.edits.iter().find(|(_, edit)| is_it(edit)).map(|(id, _)| *id)
    }

    /// The change that names this tool here.
    pub fn tool_change(&self, tool: &str, project: &Project) -> Option<usize> {
        let names_it = |text: &str| mentions(text, project).iter().any(|(name, _)| *name == tool);
        self.change(|edit| matches!(edit, Edit::Reword { to, .. } if names_it(to)))
    }

    pub fn branch(&self) -> Option<&Branch> {
        self.branch_with(&|_| true)
    }

    fn branch_with(&self, is_on: &dyn Fn(usize) -> bool) -> Option<&Branch> {
        let proposed = self.edits.iter().find_map(|(id, edit)| match edit {
            Edit::Branch(branch) if is_on(*id) => Some(branch),
            _ => None,
        });
        proposed.or(self.written_branch.as_ref())
    }

    pub fn condition(&self) -> Option<&str> {
        self.branch().map(|branch| branch.condition.as_str())
    }

    /// The author's words, less a branch's condition.
    pub fn body(&self) -> &str {
        self.branch().map_or(&self.text, |branch| &branch.body)
    }

    /// The tools that it names once every change is made.
    pub fn tools<'p>(&self, project: &'p Project) -> Vec<&'p Tool> {
        mentions(&self.shown(), project).into_iter().filter_map(|(name, _)| project.tools.get(name)).collect()
    }

    pub fn writes(&self, project: &Project) -> bool {
        self.tools(project).iter().any(|tool| tool.writes)
    }

    /// With every change proposed so far.
    pub fn shown(&self) -> String {
        let lines = self.lines(&|_| true).into_iter().map(|(depth, line)| "  ".repeat(depth) + &line);
        lines.collect::<Vec<_>>().join("\n")
    }

    /// Each line, with how far it stands under the first.
    pub fn lines(&self, is_on: &dyn Fn(usize) -> bool) -> Vec<(usize, String)> {
        let branch = self.branch_with(is_on);
        let mut head = branch.map(|branch| format!("{} {}", branch.keyword, branch.condition).trim_end().to_owned());
        let mut body = branch.map_or(&self.text, |branch| &branch.body).clone();
        for (_, edit) in self.edits.iter().filter(|(id, _)| is_on(*id)) {
            match edit {
                Edit::Branch(_) => {}
                Edit::Rule(rule) => head = branch.map(|branch| format!("{} `{rule}`", branch.keyword)),
                Edit::Reword { from, to } => body = body.replacen(from, to, 1),
                Edit::Limit { tool, bracket } => {
                    body = body.replacen(&format!("@{tool}"), &format!("@{tool} {bracket}"), 1)
                }
                Edit::Prefix(prefix) => body = format!("{prefix}{}.", body.trim_end_matches(['.', ':'])),
                Edit::LineBefore(line) => body = format!("{line}\n{body}"),
                Edit::LineAfter(line) => body = format!("{body}\n{line}"),
            }
        }
        let depth = usize::from(head.is_some());
        let cased = |line: &str| if depth > 0 { capitalised(line) } else { line.to_owned() };
        let body = body.lines().filter(|line| !line.is_empty()).map(|line| (depth, cased(line)));
        head.map(|head| (0, head + ":")).into_iter().chain(body).collect()
    }

    /// It reads like a safeguard, or had a change that would enforce something, and is left to the model.
    pub fn is_unenforced(&self, accepted: &BTreeSet<usize>) -> bool {
        let is_on = |id| accepted.contains(&id);
        let is_declined = |(id, edit): &(usize, Edit)| !is_on(*id) && !matches!(edit, Edit::Rule(_));
        if self.edits.iter().any(is_declined) || !self.enforced_by.iter().copied().all(is_on) {
            return true;
        }
        let safeguard = pattern!(
            r"(?ix)[$€£]\x20?\d | \d\x20?(%|dollars|euros|pounds|usd|eur|gbp) | \b(approv|authori[sz]|sign[\x20-]off|consent|escalat|eligib)
            | \b(never|unless|must|only\x20(if|when|after|once|for)|(do|may)\x20not|don['’]t|not\x20(allowed|permitted)|at\x20most|limit|maximum)\b
            | \b(within|more\x20than|over|last)\x20\d | \bstep\x20\d | \bskip\b | \bhand(\x20\w+)?[\x20-]?off\b"
        );
        self.enforced_by.is_empty() && !self.is_enforced_as_written && safeguard.is_match(self.body())
    }
}
