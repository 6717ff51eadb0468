//! Which steps of a checklist must be done before which.

use indexmap::IndexMap;

use super::matter::StepSettings;
use crate::{ChecklistStep, Report, StepId, text::slug};

/// Fills in each step's `requires`. `settings` has an entry for each step.
pub(super) fn settle(steps: &mut IndexMap<StepId, ChecklistStep>, settings: &[&StepSettings], report: &Report) {
    let after: Vec<Vec<usize>> = settings.iter().map(|settings| named_after(steps, settings, report)).collect();
    let count = steps.len();
    let mut requires = vec![vec![false; count]; count];
    for (step, settings) in settings.iter().enumerate() {
        let is_irreversible = matches!(settings.irreversible, Some((true, _)));
        if settings.in_order.unwrap_or(true) || (is_irreversible && settings.after.is_empty()) {
            // A hidden step stands first only for want of a place, so it is not before the steps that it names.
            let is_before = |earlier: usize| !steps[earlier].hidden || after[earlier].iter().all(|named| *named < step);
            (0..step).for_each(|earlier| requires[step][earlier] = is_before(earlier));
        }
        after[step].iter().for_each(|named| requires[step][*named] = true);
    }
    close(&mut requires);
    report_circles(steps, settings, &requires, report);
    let ids: Vec<StepId> = steps.keys().cloned().collect();
    for (step, row) in steps.values_mut().zip(requires) {
        step.requires = ids
            .iter()
            .zip(row)
            .filter(|(id, required)| *required && **id != step.id)
            .map(|(id, _)| id.clone())
            .collect();
    }
}

fn named_after(steps: &IndexMap<StepId, ChecklistStep>, settings: &StepSettings, report: &Report) -> Vec<usize> {
    let position = |(id, span): &(String, crate::Span)| {
        let found = steps.get_index_of(slug(id, "-").as_str());
        if found.is_none() {
            report.error(span.clone(), format!("This checklist has no step with the id `{id}`.")).suggest(
                id,
                steps.keys().map(StepId::as_str),
                "A step's id is its title in lower case, with `-` between the words.",
            );
        }
        found
    };
    settings.after.iter().filter_map(position).collect()
}

/// Whatever a required step requires is required too.
fn close(requires: &mut [Vec<bool>]) {
    for through in 0..requires.len() {
        let inherited = requires[through].clone();
        for row in requires.iter_mut().filter(|row| row[through]) {
            row.iter_mut().zip(&inherited).for_each(|(required, inherited)| *required |= inherited);
        }
    }
}

/// One error for each circle, at an `after` that closes it.
fn report_circles(
    steps: &IndexMap<StepId, ChecklistStep>,
    settings: &[&StepSettings],
    requires: &[Vec<bool>],
    report: &Report,
) {
    let mut reported: Vec<usize> = Vec::new();
    for (step, settings) in settings.iter().enumerate() {
        let leads_back = |id: &str| {
            steps.get_index_of(slug(id, "-").as_str()).is_some_and(|named| named >= step && requires[named][step])
        };
        let is_reported = reported.iter().any(|other| requires[step][*other] && requires[*other][step]);
        if let Some((id, span)) = settings.after.iter().find(|(id, _)| leads_back(id)).filter(|_| !is_reported) {
            reported.push(step);
            let own = &steps[step].id;
            report
                .error(
                    span.clone(),
                    format!("The order is circular: `{own}` waits for `{id}`, which cannot be done before `{own}`."),
                )
                .fix("Remove this `after`, move the blocks, or give the later step `in_order: false`.");
        }
    }
}
