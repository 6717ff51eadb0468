//! Amounts as limits, and confirmations and approvals as checkpoints.

use stepwell_lang::{Project, Tool, amount_parameter};

use super::{Draft, advised::Advice, sentence::Edit, tools::objects};
use crate::{
    Kind,
    text::{is_action, is_prohibition, pattern, stem, words},
};

fn amounts(text: &str) -> Vec<&str> {
    let amount = pattern!(r"[$€£] ?\d(?:[\d,.]*\d)?\b|\b\d(?:[\d,.]*\d)? ?(?i:dollars|euros|pounds|usd|eur|gbp)\b");
    amount.find_iter(text).map(|found| found.as_str()).collect()
}

fn needs_staff(text: &str) -> bool {
    let waived = pattern!(
        r"(?i)\b(no|not (need|require)|n['’]t (need|require))( \S+){0,2} (approval|sign[ -]?off)|approval is not"
    );
    let approval = pattern!(
        r"(?i)\b(approval|approves?|approved by|be approved|signs?[ -]?off|signed off|authori[sz]ation|authori[sz]ed by)\b"
    );
    let by_customer =
        pattern!(r"(?i)\b(customer|caller|guest|their)(['’]s)?( must| to)? (approv|authori)|\b(from|by) the customer");
    approval.is_match(text) && !waived.is_match(text) && !by_customer.is_match(text)
}

fn needs_customer(text: &str) -> bool {
    let consent = pattern!(
        r"(?ix)\bconfirm\b.*\bwith\x20(the\x20(customer|caller|guest|client)|them)\b
        | \b(get|obtain|wait\x20for|ask\x20for|without)\b.{0,30}\b(confirmation|consent|agreement|permission|go-ahead|yes)\b(\x20[^nce]|\W*$|,)
        | \b(customer|caller|guest|client|they|them)\x20(must|to|has\x20to)\x20(confirm|agree|approve)\b
        | \b(customer['’]s|their)\x20approval"
    );
    let is_identity =
        pattern!(r"(?i)\b(identity|date of birth|password|(their|the) (full )?(name|email|phone|order number))\b");
    consent.is_match(text) && !is_identity.is_match(text)
}

pub(super) fn has_safeguard(text: &str) -> bool {
    needs_staff(text) || needs_customer(text)
}

fn takes_amount(tool: &Tool) -> bool {
    tool.writes && amount_parameter(&tool.parameters).is_some()
}

/// "If the refund is over $400, get approval" is a limit and no branch: it holds wherever the sentence stands.
pub(super) fn is_threshold(text: &str, project: &Project) -> bool {
    let form = pattern!(
        r"(?i)^if (the|a|any) (\w+ )?(refund|amount|credit|voucher|payment) (is |would be )?(over|above|more than|exceeds) \S+( \w+)?,"
    );
    form.is_match(text) && needs_staff(text) && amounts(text).len() == 1 && project.tools.values().any(takes_amount)
}

impl Draft {
    pub(super) fn propose_limits(&mut self, project: &Project) {
        let ceiling =
            pattern!(r"(?i)\b(up to|at most|(no|not) more than|max(imum)?|capped|limit(ed)?|or less|not exceed)\b");
        let excess = pattern!(r"(?i)\b(over|above|(more|greater|larger|higher) than|exceed\w*|beyond|larger|higher)\b");
        for index in 0..self.sentences.len() {
            let text = self.sentences[index].body().to_owned();
            self.sentences[index].is_enforced_as_written |=
                pattern!(r"^(CHECKPOINT|GATE)\b|@\w+ \(limit:").is_match(&text);
            let [amount] = amounts(&text)[..] else { continue };
            let is_bound =
                ceiling.is_match(&text) || (excess.is_match(&text) && (needs_staff(&text) || is_prohibition(&text)));
            // A limit for a day or a year is set on the tool, where it can count across conversations.
            let is_periodic = pattern!(r"(?i)\b(per|a|each|every) (day|week|month|year)\b").is_match(&text);
            if !is_bound || is_periodic || self.sentences[index].is_enforced_as_written {
                continue;
            }
            let adds_approval = |next: &&super::Sentence| {
                needs_staff(&next.text)
                    && excess.is_match(&next.text)
                    && amounts(&next.text).iter().all(|it| *it == amount)
            };
            let sequel = self.sentences.get(index + 1).filter(adds_approval).map(|_| index + 1);
            let above = if needs_staff(&text) || sequel.is_some() { "; above that, require approval" } else { "" };
            let ids = self.propose_limit(index, &format!("(limit: {amount}{above})"), project);
            [index].into_iter().chain(sequel).for_each(|stating| self.sentences[stating].enforced_by.extend(&ids));
        }
    }

    fn propose_limit(&mut self, index: usize, bracket: &str, project: &Project) -> Vec<usize> {
        let why = format!("Enforce in code: \"{}\"", self.sentences[index].text);
        let mut ids = Vec::new();
        for (target, tool) in self.meant(index, project, takes_amount) {
            let is_same = |edit: &Edit| matches!(edit, Edit::Limit { bracket: other, .. } if other == bracket);
            let (same, needs) =
                (self.sentences[target].change(is_same), self.sentences[target].tool_change(&tool.name, project));
            if same.is_some() || self.sentences[target].shown().contains("(limit:") {
                ids.extend(same);
                continue;
            }
            let edit = Edit::Limit { tool: tool.name.to_string(), bracket: bracket.to_owned() };
            ids.push(self.propose(target, Kind::Limit, &why, edit, needs.into_iter().collect()));
        }
        let stray = pattern!(r"(?i)\blimit(?: ?[:=]|( of| is)? [$€£]?\d)").find(self.sentences[index].body());
        if let Some(from) = stray.filter(|_| !ids.is_empty()).map(|found| found.as_str().to_owned()) {
            let to = format!("{}aximum{}", if from.starts_with('L') { 'M' } else { 'm' }, &from["limit".len()..]);
            let why = "Keep the word \"limit\" for the bracket that enforces it.";
            self.propose(index, Kind::Limit, why, Edit::Reword { from, to }, ids.clone());
        }
        ids
    }

    /// The steps that a safeguard is about: its own, else those whose tool it speaks of, else those of the only such tool.
    fn meant<'p>(&self, index: usize, project: &'p Project, fits: fn(&Tool) -> bool) -> Vec<(usize, &'p Tool)> {
        let tools_at = |at: usize| self.sentences[at].tools(project).into_iter().map(move |tool| (at, tool));
        let all: Vec<_> = self.steps().into_iter().flat_map(tools_at).filter(|(_, tool)| fits(tool)).collect();
        let those = |is_it: &dyn Fn(usize, &Tool) -> bool| {
            all.iter().copied().filter(|(at, tool)| is_it(*at, tool)).collect::<Vec<_>>()
        };
        let own = those(&|at, _| at == index);
        // What is said in a branch does not hold outside it.
        if !own.is_empty() || self.around(index).any(|sentence| sentence.branch().is_some()) {
            return own;
        }
        let said: Vec<String> = words(&self.sentences[index].text).iter().map(|word| stem(word)).collect();
        let is_spoken_of = |tool: &Tool| objects(tool).first().is_some_and(|object| said.contains(object));
        let spoken_of = those(&|_, tool| is_spoken_of(tool));
        let is_only = all.windows(2).all(|pair| pair[0].1.name == pair[1].1.name);
        if spoken_of.is_empty() && is_only && !project.tools.values().any(|it| fits(it) && is_spoken_of(it)) {
            all
        } else {
            spoken_of
        }
    }

    pub(super) fn propose_checkpoints(&mut self, project: &Project, advice: &Advice) {
        for index in 0..self.sentences.len() {
            let sentence = &self.sentences[index];
            let text = sentence.body();
            if sentence.is_enforced_as_written || text.is_empty() {
                continue;
            }
            // Approval above an amount is a limit's job.
            let is_limit = !sentence.enforced_by.is_empty() || !amounts(text).is_empty();
            let staff = (needs_staff(text) || advice.asks(index, "staff")) && !is_limit;
            let who = match (needs_customer(text) || advice.asks(index, "customer"), staff) {
                (true, true) => "customer confirmation and staff approval",
                (true, false) => "customer confirmation",
                (false, true) => "staff approval",
                (false, false) => continue,
            };
            let is_complete = staff || !needs_staff(text);
            let ids = self.propose_checkpoint(index, who, project);
            self.sentences[index].enforced_by.extend(ids.into_iter().filter(|_| is_complete));
        }
    }

    fn propose_checkpoint(&mut self, index: usize, who: &str, project: &Project) -> Vec<usize> {
        let sentence = &self.sentences[index];
        let why = format!("Hold the write until there is {who}: \"{}\"", sentence.text);
        let line = format!("CHECKPOINT: {who}.");
        let is_in_place = sentence.is_step()
            && (is_action(sentence.body()) || sentence.branch().is_some())
            && !sentence.writes(project)
            && self.sentences[index + 1..].iter().any(|later| later.writes(project));
        let edits = if !is_in_place {
            let mut targets: Vec<_> =
                self.meant(index, project, |tool| tool.writes).into_iter().map(|(at, _)| at).collect();
            targets.dedup();
            targets.into_iter().map(|target| (target, Edit::LineBefore(line.clone()))).collect()
        } else if sentence.tools(project).is_empty()
            && has_safeguard(sentence.body())
            && !super::exits::leaves(sentence.body())
        {
            vec![(
                index,
                Edit::Prefix(if who.contains("staff") {
                    format!("CHECKPOINT ({who}): ")
                } else {
                    "CHECKPOINT: ".into()
                }),
            )]
        } else {
            vec![(index, Edit::LineAfter(line))]
        };
        edits.into_iter().map(|(target, edit)| self.propose(target, Kind::Checkpoint, &why, edit, Vec::new())).collect()
    }
}
