//! "If" sentences as branches.

use stepwell_lang::Project;

use super::{
    Draft,
    sentence::{Branch, Edit},
};
use crate::{
    Kind,
    text::{is_action, is_prohibition, leading_condition, pattern},
};

const OTHERWISE: &str = "Otherwise";
const OTHERWISE_IF: &str = "Otherwise, if";

impl Draft {
    pub(super) fn propose_branches(&mut self, project: &Project) {
        for index in self.steps() {
            let text = self.sentences[index].text.clone();
            let has_body = |branch: &Branch| {
                !branch.body.is_empty()
                    || self.sentences.get(index + 1).is_some_and(|it| it.depth > self.sentences[index].depth)
            };
            let Some(mut branch) = read(&text).or_else(|| self.case(index)).filter(has_body) else { continue };
            if super::safeguards::is_threshold(&text, project) {
                continue;
            }
            let earlier = self.sibling(index, (0..index).rev()).map(|it| &self.sentences[it]);
            let earlier = earlier.filter(|earlier| earlier.branch().is_some_and(|it| it.keyword != OTHERWISE));
            if earlier.is_some() && branch.keyword == "If" && self.ends_in_otherwise(index) {
                branch.keyword = OTHERWISE_IF.to_owned();
            }
            let is_alternative = branch.keyword != "If";
            if is_alternative && earlier.is_none() {
                continue;
            }
            let needs =
                earlier.filter(|_| is_alternative).and_then(|it| it.change(|edit| matches!(edit, Edit::Branch(_))));
            if text.starts_with(&format!("{}:", format!("{} {}", branch.keyword, branch.condition).trim_end())) {
                self.sentences[index].written_branch = Some(branch);
            } else {
                let why = "Make this a branch, so that what is under it happens only in this case.";
                self.propose(index, Kind::Branch, why, Edit::Branch(branch), needs.into_iter().collect());
            }
        }
    }

    /// A line that names a case, for the lines under it: "For gold members" or "Gift orders:".
    fn case(&self, index: usize) -> Option<Branch> {
        let is_label = |at: usize| {
            let text = &self.sentences[at].text;
            pattern!(r"^\w+( \w+){0,3} (?i:members|customers|guests|users|orders|items|accounts):$").is_match(text)
                && !is_action(text)
        };
        let text = self.sentences[index].text.trim_end_matches(':');
        let (keyword, condition) = match pattern!("^(?:(For) |If |When )([^,.@:]+)$").captures(text) {
            Some(_) if text.starts_with("For all other") => (OTHERWISE, String::new()),
            Some(found) if found.get(1).is_none() => ("If", found[2].to_owned()),
            Some(found) if !pattern!("^(example|instance|each|every|reference)").is_match(&found[2]) => {
                ("If", format!("it is for {}", &found[2]))
            }
            None if is_label(index) => ("If", format!("it is for {text}")),
            _ => return None,
        };
        Some(Branch { keyword: keyword.into(), condition, body: String::new() })
    }

    /// The first of `others` at the same depth, unless the list has ended before it.
    fn sibling(&self, index: usize, mut others: impl Iterator<Item = usize>) -> Option<usize> {
        let depth = self.sentences[index].depth;
        others.find(|it| self.sentences[*it].depth <= depth).filter(|it| self.sentences[*it].depth == depth)
    }

    /// After a run of "if"s, "otherwise" means none of them, and not just not the last.
    fn ends_in_otherwise(&self, index: usize) -> bool {
        let later = std::iter::successors(Some(index), |at| self.sibling(*at, at + 1..self.sentences.len()));
        later.map_while(|at| read(&self.sentences[at].text)).any(|branch| branch.keyword == OTHERWISE)
    }
}

fn read(text: &str) -> Option<Branch> {
    let branch = |keyword: &str, condition: &str, body: &str| {
        let branch = Branch { keyword: keyword.into(), condition: condition.into(), body: body.into() };
        (!condition.contains(['@', ':']) && condition != "so").then_some(branch)
    };
    if let Some(word) = pattern!("^(?i:otherwise|else|if not|in all other cases)(?:[,:] ?|$)|^Otherwise ").find(text) {
        let rest = &text[word.end()..];
        return match leading_condition(rest) {
            Some((condition, body)) => branch(OTHERWISE_IF, condition, body),
            None => branch(OTHERWISE, "", rest),
        };
    }
    if let Some((condition, body)) = leading_condition(text) {
        // "When you are done, …" says at what time, and not whether.
        let is_time = text.starts_with("When ") && !body.is_empty();
        return branch("If", condition, body).filter(|_| !is_time);
    }
    let (_, [body, condition]) = pattern!(r"^([^,;]+?),? (?:only )?if ([^,;]+?)\.?$").captures(text)?.extract();
    let means_whether =
        pattern!(r"(?i)\b(ask|check|see|know|confirm|determine|find|verify|note|record|tell|even|as)\b");
    let is_clear =
        is_action(body) && !is_prohibition(body) && !means_whether.is_match(body) && condition.split(' ').count() > 2;
    branch("If", condition, &format!("{body}.")).filter(|_| is_clear)
}
