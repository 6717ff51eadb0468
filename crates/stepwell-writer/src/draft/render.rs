//! The file as a whole: its headers, its numbers and its indentation.

use std::collections::BTreeSet;

use super::{
    Draft,
    sentence::{Edit, Role, Sentence},
};
use crate::{
    Kind,
    text::{capitalised, marker, pattern},
};

const UNENFORCED: &str = " <!-- not enforced -->";

impl Draft {
    pub(super) fn propose_title(&mut self, advised: &str) {
        let title = self.title.clone().unwrap_or_else(|| capitalised(&self.id.replace(['-', '_'], " ")));
        let mut after = format!("Procedure: {title}");
        if !self.headers.iter().any(|header| header.to_lowercase().starts_with("trigger")) {
            let advised = advised.split_whitespace().collect::<Vec<_>>().join(" ");
            let trigger = self.stated_trigger().or(Some(advised).filter(|advised| !advised.is_empty()));
            after += &format!("\nTrigger: {}", trigger.unwrap_or_else(|| format!("the customer asks about: {title}")));
        }
        let before = self.title.clone().unwrap_or_default();
        self.add_change(Kind::Title, "Name the procedure, and say when it starts.", (before, after), Vec::new());
    }

    fn stated_trigger(&self) -> Option<String> {
        let form = pattern!(
            r"(?i)^(?:.*\b(?:use|used|follow|applies|apply)\b.{0,30}? (?:when|whenever|if) |when to use: )(.+?)\.?$|^((?:the |a )?customer (?:wants|asks|needs) .+?)\.?$"
        );
        let mut opening = self.sentences.iter().filter(|sentence| sentence.role != Role::Heading).enumerate();
        opening.find_map(|(index, sentence)| {
            let found = form.captures(&sentence.text).filter(|_| index == 0 || sentence.role == Role::Intro)?;
            Some(found.get(1).or(found.get(2))?.as_str().to_owned())
        })
    }

    pub(super) fn propose_numbering(&mut self) {
        let firsts: Vec<&Sentence> = self.sentences.iter().filter(|sentence| has_number(sentence)).collect();
        let labels: Vec<String> = firsts.iter().map(|first| label(&first.marker)).collect();
        if firsts.iter().zip(1..).any(|(first, number)| first.marker != format!("{number}.")) {
            let shown = |marker: &str, first: &Sentence| {
                let start = &first.text[..first.text.floor_char_boundary(60)];
                format!("{marker} {start}{}", if start.len() < first.text.len() { "…" } else { "" }).trim().to_owned()
            };
            let before: Vec<_> = firsts.iter().map(|first| shown(&first.marker, first)).collect();
            let after: Vec<_> =
                firsts.iter().zip(1..).map(|(first, number)| shown(&format!("{number}."), first)).collect();
            let texts = (before.join("\n"), after.join("\n"));
            self.add_change(Kind::Numbering, "Number the steps in order.", texts, Vec::new());
        }
        for index in self.steps() {
            self.propose_jump(index, &labels);
        }
    }

    fn propose_jump(&mut self, index: usize, labels: &[String]) {
        let text = self.sentences[index].text.clone();
        let Some(found) = pattern!(r"(?i)\b(?:to|at|with) (step|section) (\d+(?:\.\d+)*)").captures(&text) else {
            return;
        };
        let numbers: Vec<_> =
            labels.iter().zip(1..).filter(|(label, _)| **label == found[2]).map(|(_, it)| it).collect();
        let [number] = numbers[..] else {
            return self
                .notes
                .push(format!("Check which step is meant here, as the numbers may have moved: \"{text}\""));
        };
        let (from, to) = (format!("{} {}", &found[1], &found[2]), format!("step {number}"));
        // Where such a jump is only prose, `check` warns of it.
        self.sentences[index].is_enforced_as_written = !super::safeguards::has_safeguard(&text);
        if !from.eq_ignore_ascii_case(&to) {
            self.propose(
                index,
                Kind::Jump,
                "Refer to the step by its new number.",
                Edit::Reword { from, to },
                Vec::new(),
            );
        }
    }

    /// "Skip the next step" is prose to the language, so the step would run all the same.
    pub(super) fn propose_skip(&mut self, index: usize) {
        let Some(found) = pattern!(r"\b([Ss])kip (?:the )?next step\b").captures(self.sentences[index].body()) else {
            return;
        };
        let number = self.sentences[..=index].iter().filter(|it| has_number(it)).count() + 2;
        let exists = self.sentences.iter().filter(|it| has_number(it)).count() >= number;
        if exists && self.around(index).any(|it| it.branch().is_some()) {
            let edit = Edit::Reword { from: found[0].to_owned(), to: format!("{}kip to step {number}", &found[1]) };
            let id = self.propose(index, Kind::Jump, "Have the engine make this jump.", edit, Vec::new());
            self.sentences[index].enforced_by.push(id);
        }
    }

    pub(super) fn render(&self, accepted: &BTreeSet<usize>) -> String {
        let change = |kind| self.changes.iter().find(|change| change.kind == kind);
        let title =
            change(Kind::Title).filter(|change| accepted.contains(&change.id)).map(|change| change.after.clone());
        let title = title.or_else(|| self.title.as_ref().map(|title| format!("# {title}")));
        let mut page = Page {
            text: title.iter().chain(&self.headers).map(|line| format!("{line}\n")).collect(),
            is_numbered: change(Kind::Numbering).is_none_or(|change| accepted.contains(&change.id)),
            ..Page::default()
        };
        self.sentences.iter().for_each(|sentence| page.add(sentence, accepted));
        page.text.trim_start().to_owned()
    }
}

fn has_number(sentence: &Sentence) -> bool {
    sentence.is_step() && sentence.opens && sentence.depth == 0
}

fn label(written: &str) -> String {
    marker(&format!("{written} ")).map(|marker| marker.label.to_owned()).unwrap_or_default()
}

#[derive(Default)]
struct Page {
    text: String,
    is_numbered: bool,
    number: usize,
    /// The column at which the text of the current step begins.
    margin: usize,
    last_role: Option<Role>,
    /// The depth of the last line, if more prose may follow on it.
    open_at: Option<usize>,
}

impl Page {
    fn add(&mut self, sentence: &Sentence, accepted: &BTreeSet<usize>) {
        if self.last_role.replace(sentence.role) != Some(sentence.role) {
            self.text.push('\n');
        }
        let mark = if sentence.is_unenforced(accepted) { UNENFORCED } else { "" };
        let lines = sentence.lines(&|id| accepted.contains(&id));
        for (index, (under, line)) in lines.iter().enumerate() {
            let depth = sentence.depth + under;
            let is_prose = lines.len() == 1 && mark.is_empty() && !pattern!("[@:]|^(If|When|Otherwise)").is_match(line);
            match sentence.role {
                Role::Heading => self.text += "## ",
                Role::Intro => {}
                Role::Step if index == 0 && has_number(sentence) => self.begin_step(),
                Role::Step if is_prose && !sentence.opens && self.open_at == Some(depth) => {
                    self.text.pop();
                    self.text.push(' ');
                }
                Role::Step => self.text += &format!("{}- ", " ".repeat(self.margin + 2 * depth)),
            }
            // Without its full stop, a whole sentence that begins like a condition would be taken for the head of one.
            let is_whole = pattern!(r"^(When|For|Where|Should)\b.*[,:] .*[^.!?:]$").is_match(line);
            let stop = if is_whole && sentence.is_step() { "." } else { "" };
            self.text += &format!("{line}{stop}{}\n", if index + 1 == lines.len() { mark } else { "" });
            self.open_at = (is_prose && sentence.is_step()).then_some(depth);
        }
    }

    fn begin_step(&mut self) {
        self.number += 1;
        let marker = if self.is_numbered { format!("{}. ", self.number) } else { "- ".to_owned() };
        self.margin = marker.len();
        self.text += &marker;
    }
}
