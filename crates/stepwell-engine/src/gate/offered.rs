//! Which tools are on offer: the open step's, an earlier step's reads, the agent's, and those allowed at any time.

use stepwell_lang::{Tool, ToolUse, Work};

use crate::{
    Caller, Source,
    turn::{Try, Turn},
};

impl<'t> Turn<'t> {
    /// The step's entry under which the tool is called, with its fixed arguments and limits.
    pub fn use_of(&self, tool: &str) -> Option<&'t ToolUse> {
        self.own_use(tool).or_else(|| {
            let (_, step) = self.earlier_look_up(tool)?;
            step.work()?.tools.iter().find(|used| used.tool.as_str() == tool)
        })
    }

    /// Why the tool is on offer, or else why it is not.
    pub fn source_of(&self, tool: &Tool) -> Try<Result<Source, String>> {
        let name = tool.name.as_str();
        if !tool.enabled {
            return Ok(Err(switched_off(tool)));
        }
        if tool.writes && self.state.task().meanwhile {
            return Ok(Err("Nothing can be changed while the customer waits for staff.".into()));
        }
        if let Some(work) = self.open_step().and_then(|step| step.work()).filter(|_| self.own_use(name).is_some()) {
            return Ok(self.why_write_must_wait(work).filter(|_| tool.writes).map_or(Ok(Source::Step), Err));
        }
        Ok(if self.earlier_look_up(name).is_some() {
            Ok(Source::Earlier)
        } else if self.state.run().is_none() && self.offered_pills()?.tools.contains(&tool.name) {
            Ok(Source::Agent)
        } else if tool.anytime && !tool.writes {
            Ok(Source::Anytime)
        } else {
            let open = self.open_step().and_then(|step| step.work()).map(|work| work.text.as_str());
            let open = open.filter(|text| !text.is_empty()).map(|text| format!(" The open step is: {text}"));
            Err(format!("{name} is not offered now.{}", open.unwrap_or_default()))
        })
    }

    pub(super) fn why_not_offered(&self, tool: &Tool, by: Caller) -> Try<Option<String>> {
        if by == Caller::Code {
            return Ok(tool.writes.then(|| "Code can call only tools that read.".to_owned()));
        }
        Ok(self.source_of(tool)?.err())
    }

    fn why_write_must_wait(&self, work: &Work) -> Option<String> {
        let (task, missing) = (self.state.task(), self.missing_values(work));
        let is_write = |id| self.state.calls.get(&id).is_some_and(|call| call.writes);
        let agreed = task.drafts.len() > self.replaced_by_a_new_write().count();
        if !missing.is_empty() {
            Some(format!("This step first needs: {}.", missing.join(", ")))
        } else if task.progress.several.is_some() {
            Some("Pick one of the records first.".into())
        } else if work.awaits_reply && !self.was_answered() {
            Some("Put this to the customer and wait for their answer first.".into())
        } else if task.progress.accepted.is_some() || (agreed && !work.many) {
            Some("A call of this step is pending already.".into())
        } else if !work.many && task.progress.succeeded.is_some_and(is_write) {
            Some("This step's call has been made.".into())
        } else {
            None
        }
    }
}

pub(super) fn switched_off(tool: &Tool) -> String {
    format!("{} is switched off.", tool.name)
}
