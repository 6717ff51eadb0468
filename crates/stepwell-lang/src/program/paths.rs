//! Questions about what can follow a step.

use std::collections::HashSet;

use super::{Next, Procedure, Project, Step, StepKind};

impl Project {
    /// Whether some path from `from`, through `run` and `switch` too, comes to a step that is `wanted` before one
    /// that `blocks`.
    pub fn reaches(
        &self,
        procedure: &Procedure,
        from: &Next,
        wanted: impl Fn(&Step) -> bool,
        blocks: impl Fn(&Step) -> bool,
    ) -> bool {
        let mut seen = HashSet::new();
        let mut open = vec![(procedure, from)];
        while let Some((procedure, next)) = open.pop() {
            let Some(step) = procedure.step_at(next) else { continue };
            if wanted(step) {
                return true;
            }
            if blocks(step) || !seen.insert((&procedure.id, &step.id)) {
                continue;
            }
            open.extend(step.exits().into_iter().map(|exit| (procedure, exit)));
            if let StepKind::Run(id) | StepKind::Switch(id) = &step.kind {
                open.extend(self.procedures.get(id).map(|called| (called, &called.entry)));
            }
        }
        false
    }

    /// Whether the step offers a write.
    pub fn writes_at(&self, step: &Step) -> bool {
        step.work().is_some_and(|work| work.tools.iter().any(|used| self.is_write(&used.tool)))
    }

    pub fn is_write(&self, tool: &str) -> bool {
        self.tools.get(tool).is_some_and(|tool| tool.writes)
    }
}
