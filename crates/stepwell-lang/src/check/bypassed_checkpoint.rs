//! A jump past a checkpoint, to the write that the checkpoint covers. On that path nobody is asked.

use super::{Flow, paths::reached};
use crate::{Step, StepKind};

pub(super) fn check(flow: Flow) {
    let is_checkpoint = |step: &Step| matches!(step.kind, StepKind::Checkpoint(_));
    let uses_it_up = |step: &Step| is_checkpoint(step) || flow.project.writes_at(step);
    let after_checkpoints = flow.steps().filter(|step| is_checkpoint(step)).map(|step| &step.next);
    let covered = reached(flow.procedure, after_checkpoints, uses_it_up);
    if covered.is_empty() {
        return;
    }
    // A write uses its checkpoint up, so what follows one is as bare as the start.
    let after_writes = flow.steps().filter(|step| flow.project.writes_at(step)).map(|step| &step.next);
    let bare = reached(flow.procedure, after_writes.chain([&flow.procedure.entry]), is_checkpoint);
    for jump in flow.steps().filter(|step| matches!(step.kind, StepKind::Jump) && bare.contains(&step.id)) {
        let ahead = reached(flow.procedure, [&jump.next], uses_it_up);
        let ahead: Vec<&Step> = flow.steps().filter(|step| ahead.contains(&step.id)).collect();
        let mut writes = ahead.iter().filter(|step| covered.contains(&step.id)).flat_map(|step| flow.writes(step));
        // A jump to a place from which a checkpoint is still to come has not passed it.
        let is_past = !ahead.iter().any(|step| is_checkpoint(step));
        if let Some((_, tool)) = writes.find(|(_, tool)| is_past && tool.confirm.is_none()) {
            flow.report
                .warning(
                    jump.span.clone(),
                    format!(
                        "This jumps past the checkpoint that covers `{}`, so nobody is asked on this path.",
                        tool.name
                    ),
                )
                .fix("Jump to the checkpoint instead.");
        }
    }
}
