//! A write that the model alone decides on: on some path no checkpoint, gate, limit, lock or rule stands before it.

use crate::{
    Report,
    proof::{Analysis, Offered},
};

pub(super) fn check<'r, 's: 'r>(analysis: &Analysis, report_on: impl Fn(&str) -> Option<&'r Report<'s>>) {
    let graph = analysis.graph;
    for site in graph.sites.iter().filter(|site| site.tool.writes && analysis.is_guarded_only_by_prose(site)) {
        let name = &site.tool.name;
        let found = match site.place {
            Offered::AtStep(node) => {
                let at = graph.nodes[node].step.zip(report_on(&graph.nodes[node].procedure.file));
                at.map(|(step, report)| (report, report.find(&step.span, name), "Put a checkpoint before this step"))
            }
            Offered::ByAgent(agent) => report_on(&agent.file).and_then(|report| {
                let pill = report.source().rfind(&format!("{name}}}}}"))?;
                Some((report, pill..pill + name.len(), "Put it in a step that follows others"))
            }),
        };
        if let Some((report, span, fix)) = found {
            report
                .warning(span, format!("`{name}` is a write, and nothing in code guards it here."))
                .fix(format!("{fix}, or give the tool a `confirm`, a gate or a limit."));
        }
    }
}
