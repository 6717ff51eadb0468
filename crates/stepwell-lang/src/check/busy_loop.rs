//! A loop in which no step waits for anyone, within a procedure or through several. It spins within one turn, until
//! the engine gives up and hands off.

use crate::{
    Next, Report, StepKind,
    proof::{Analysis, facts::PAUSED},
};

pub(super) fn check<'r, 's: 'r>(analysis: &Analysis, report_on: impl Fn(&str) -> Option<&'r Report<'s>>) {
    let nodes = &analysis.graph.nodes;
    // Whether each node seen is on the path now being walked.
    let mut on_path: Vec<Option<bool>> = vec![None; nodes.len()];
    for start in 0..nodes.len() {
        let mut path = Vec::new();
        if on_path[start].is_none() {
            on_path[start] = Some(true);
            path.push((start, busy_exits(analysis, start)));
        }
        while let Some((at, exits)) = path.last_mut() {
            let at = *at;
            match exits.pop().map(|next| (next, on_path[next])) {
                Some((_, Some(true))) => {
                    let Some((step, report)) = nodes[at].step.zip(report_on(&nodes[at].procedure.file)) else {
                        continue;
                    };
                    report
                        .warning(
                            step.span.clone(),
                            "This closes a loop that never waits for the customer or for an event.",
                        )
                        .fix("Put an instruction or a `wait` in the loop.");
                }
                Some((_, Some(false))) => {}
                Some((next, None)) => {
                    on_path[next] = Some(true);
                    path.push((next, busy_exits(analysis, next)));
                }
                None => {
                    on_path[at] = Some(false);
                    path.pop();
                }
            }
        }
    }
}

/// The nodes that can follow without a wait. A `for_each` ends with its list, so its way back does not count.
fn busy_exits(analysis: &Analysis, at: usize) -> Vec<usize> {
    let (graph, node) = (analysis.graph, &analysis.graph.nodes[at]);
    let exits = node.step.map(|step| step.exits()).unwrap_or_default();
    let next_item =
        exits.into_iter().find(|exit| matches!(exit, Next::NextItem(_))).and_then(|exit| graph.target(at, exit));
    let edges = node.out.iter().map(|edge| &graph.edges[*edge]).filter(|edge| Some(edge.to) != next_item);
    let busy = edges.filter(|edge| analysis.along(edge).list.iter().any(|way| !way.gains.contains(PAUSED)));
    let hands_off = node.step.is_some_and(|step| matches!(step.kind, StepKind::Escalate(_)));
    busy.map(|edge| edge.to).chain(node.enters.filter(|_| !hands_off)).collect()
}
