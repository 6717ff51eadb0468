//! Step blocks and their settings, put together as checklists.

use indexmap::IndexMap;

use super::{
    Assembly, Body,
    matter::{ChecklistSettings, Matter, StepSettings},
    order,
    pills::add,
    scan::Section,
};
use crate::{
    Checklist, ChecklistId, ChecklistStep, Completion, DEFAULT_ATTEMPTS, Pills, Predicate, Segment, Span, StepId,
    ToolName, closest, did_you_mean, text::slug,
};

const MOST_STEPS: usize = 200;
const MOST_SETTINGS: usize = 1000;

/// A step as its block has it.
pub(super) struct Written {
    pub id: StepId,
    pub span: Span,
    pub title: String,
    pub text: String,
    pub pills: Pills,
    pub hidden: bool,
}

/// A checklist's name, where it begins, and what is in it.
type Named<'n> = (&'n str, Span, Body);

fn is_same(a: &str, b: &str) -> bool {
    slug(a, "-") == slug(b, "-")
}

impl Assembly<'_> {
    pub(super) fn written_step(self, block: &Section) -> (Written, Body) {
        let mut inner = self.body(&block.pieces, false);
        let text = match inner.prompt.pop() {
            Some(Segment::Text(text)) => text,
            _ => String::new(),
        };
        let (id, title) = (slug(block.name, "-").into(), block.name.to_owned());
        (
            Written {
                id,
                span: block.span.clone(),
                title,
                text,
                pills: std::mem::take(&mut inner.pills),
                hidden: false,
            },
            inner,
        )
    }

    pub(super) fn checklists<'n>(
        self,
        agent: &'n str,
        mut bodies: Vec<Named<'n>>,
        matter: &Matter,
    ) -> IndexMap<ChecklistId, Checklist> {
        if let Some(StepSettings { id: (_, span), .. }) = matter.steps.get(MOST_SETTINGS) {
            self.reader
                .report
                .error(span.clone(), format!("A prompt can have settings for at most {MOST_SETTINGS} steps."))
                .fix("Move a part into a subagent.");
            return IndexMap::new();
        }
        for settings in matter.steps.iter().rev() {
            self.place_if_hidden(agent, settings, &mut bodies);
        }
        for ChecklistSettings { name: (name, span), .. } in &matter.procedures {
            if !bodies.iter().any(|(written, ..)| is_same(written, name)) {
                self.report_unused_settings(name, span, &bodies);
            }
        }
        let build = |(name, span, body): Named| (name.into(), self.checklist(agent, name, span, body, matter));
        bodies.into_iter().map(build).collect()
    }

    fn report_unused_settings(self, name: &str, span: &Span, bodies: &[Named]) {
        let message = format!("These settings are for `{name}`, but this prompt has no procedure of that name.");
        let report = self.reader.report;
        match (did_you_mean(name, bodies.iter().map(|(name, ..)| *name)), self.company.checklists.get(name)) {
            (_, Some(file)) => {
                report.error(span.clone(), message).fix(format!("Move them to {file}, where it is written."))
            }
            (Some(fix), _) => report.error(span.clone(), message).fix(fix),
            _ => report.warning(span.clone(), message).fix(format!("Remove them, or add `{{{{#procedure {name}}}}}`.")),
        }
    }

    /// Settings whose block was deleted still enforce, as the first step of a checklist.
    fn place_if_hidden<'n>(self, agent: &'n str, settings: &StepSettings, bodies: &mut Vec<Named<'n>>) {
        let (report, (id, span)) = (self.reader.report, &settings.id);
        let is_meant = |name: &str| settings.procedure.as_ref().is_none_or(|(meant, _)| is_same(meant, name));
        if let Some((meant, at)) =
            settings.procedure.as_ref().filter(|_| !bodies.iter().any(|(name, ..)| is_meant(name)))
        {
            let problem = report.error(at.clone(), format!("This prompt has no procedure named `{meant}`."));
            return problem.suggest(meant, bodies.iter().map(|(name, ..)| *name), "Name one of its sections.");
        }
        let steps = bodies.iter().filter(|(name, ..)| is_meant(name)).flat_map(|(.., body)| &body.steps);
        let (wanted, written): (_, Vec<&str>) =
            (slug(id, "-"), steps.filter(|step| !step.hidden).map(|step| step.id.as_str()).collect());
        if written.contains(&wanted.as_str()) {
            return;
        }
        report
            .warning(
                span.clone(),
                format!("`{id}` is a hidden step: it has settings but no block in the prompt. It still enforces."),
            )
            .suggest(id, written, "Remove these settings, or put the step's block back.");
        if bodies.is_empty() {
            bodies.push((agent, span.clone(), Body::default()));
        }
        let mut title = slug(id, " ");
        if let Some(first) = title.get_mut(..1) {
            first.make_ascii_uppercase();
        }
        let step = Written {
            id: wanted.into(),
            span: span.clone(),
            title,
            text: String::new(),
            pills: Pills::default(),
            hidden: true,
        };
        if let Some((.., body)) = bodies.iter_mut().find(|(name, ..)| is_meant(name)) {
            body.steps.insert(0, step);
        }
    }

    fn checklist(self, agent: &str, name: &str, span: Span, mut body: Body, matter: &Matter) -> Checklist {
        let report = self.reader.report;
        let own =
            matter.procedures.iter().find(|settings| is_same(&settings.name.0, name)).cloned().unwrap_or_default();
        if body.steps.is_empty() {
            report
                .warning(span.clone(), format!("The procedure `{name}` is empty: with no steps, it enforces nothing."))
                .fix("Add a `{{#step Title}}` block to it.");
        } else if body.steps.len() > MOST_STEPS {
            report
                .error(span.clone(), format!("A checklist can have at most {MOST_STEPS} steps."))
                .fix("Split it into several procedures.");
            body.steps.clear();
        }
        let is_here =
            |settings: &&StepSettings| settings.procedure.as_ref().is_none_or(|(meant, _)| is_same(meant, name));
        let by_id: IndexMap<String, &StepSettings> =
            matter.steps.iter().filter(is_here).map(|step| (slug(&step.id.0, "-"), step)).collect();
        let (unset, mut steps, mut settings) = (StepSettings::default(), IndexMap::new(), Vec::new());
        for written in body.steps {
            if steps.contains_key(&written.id) {
                report
                    .error(
                        written.span,
                        format!("This step is a duplicate: another already has the id `{}`.", written.id),
                    )
                    .fix("Give each step its own title, or remove one of the two.");
                continue;
            }
            let its_own = by_id.get(written.id.as_str()).copied().unwrap_or(&unset);
            steps.insert(written.id.clone(), self.step(written, its_own));
            settings.push(its_own);
        }
        order::settle(&mut steps, &settings, report);
        let checklist = Checklist {
            id: name.into(),
            agent: agent.into(),
            span,
            description: own.description,
            applies_when: own.applies_when.map(|(predicate, _)| predicate),
            enabled: own.enabled.unwrap_or(true),
            checker: own.checker.unwrap_or(true) && !matter.checker_is_off,
            prompt: body.prompt,
            pills: body.pills,
            steps,
        };
        self.refuse_unjudged(&checklist);
        checklist
    }

    fn step(self, written: Written, settings: &StepSettings) -> ChecklistStep {
        let done_when = settings.done_when.clone().map_or_else(|| automatic(&written), |(completion, _)| completion);
        let mut tools = written.pills.tools;
        let awaited = match &done_when {
            Completion::Tool(awaited) => awaited.as_slice(),
            Completion::Accepted(tool) => std::slice::from_ref(tool),
            _ => &[],
        };
        for tool in awaited {
            if let Some((_, span)) = settings.done_when.as_ref().filter(|_| !self.is_offered(tool)) {
                self.refuse_unoffered(tool, span);
            }
            add(&mut tools, tool.clone());
        }
        if let Some((true, span)) = settings.irreversible.as_ref().filter(|_| tools.is_empty() && !written.hidden) {
            self.reader
                .report
                .error(span.clone(), format!("The step `{}` is irreversible, but offers no tool to lock.", written.id))
                .fix("Put the tool's pill, `{{TOOL:name}}`, in the step's block.");
        }
        let is_locked = |tool: &&ToolName| {
            settings.irreversible.as_ref().map_or_else(|| self.reader.project.is_write(tool), |(locked, _)| *locked)
        };
        ChecklistStep {
            id: written.id,
            span: written.span,
            title: written.title,
            text: written.text,
            locks: tools.iter().filter(is_locked).cloned().collect(),
            tools,
            done_when,
            applies_when: settings.applies_when.clone().map(|(predicate, _)| predicate),
            requires: Vec::new(),
            allow_when_late: settings.allow_when_late,
            attempts: settings.attempts.unwrap_or(DEFAULT_ATTEMPTS),
            on_empty: settings.on_empty.clone(),
            hidden: written.hidden,
        }
    }

    fn refuse_unoffered(self, tool: &str, span: &Span) {
        let report = self.reader.report;
        let fix = closest(tool, self.company.offered.iter().copied()).map_or_else(
            || format!("Put `{{{{TOOL:{tool}}}}}` in the step's block."),
            |offered| format!("Did you mean `{offered}`?"),
        );
        report
            .error(report.find(span, tool), format!("This step waits for `{tool}`, which is not offered by any pill."))
            .fix(fix);
    }

    fn refuse_unjudged(self, checklist: &Checklist) {
        let is_judged = |predicate: Option<&Predicate>| matches!(predicate, Some(Predicate::Language(_)));
        let refuse = |span: &Span, name: &str| {
            self.reader
                .report
                .error(span.clone(), format!("Only the checker can judge `{name}`, but the checker is switched off."))
                .fix("Remove `checker: false`, or use a rule or a tool for its `done_when` and `applies_when`.");
        };
        if checklist.checker || !checklist.enabled {
            return;
        }
        if is_judged(checklist.applies_when.as_ref()) {
            refuse(&checklist.span, &checklist.id);
        }
        for step in checklist.steps.values() {
            if is_judged(step.applies_when.as_ref())
                || matches!(step.done_when, Completion::Holds(Predicate::Language(_)))
            {
                refuse(&step.span, &step.id);
            }
        }
    }
}

fn automatic(step: &Written) -> Completion {
    match (step.pills.tools.as_slice(), step.pills.components.as_slice()) {
        ([tool], _) => Completion::Tool(vec![tool.clone()]),
        ([], [component]) => Completion::Component(component.clone()),
        _ if step.text.is_empty() => Completion::Holds(Predicate::Language(step.title.clone())),
        _ => Completion::Holds(Predicate::Language(format!("{}: {}", step.title, step.text))),
    }
}
