//! What guards each write on every path. `check`, `explain` and `diff` all read this one analysis.

mod analysis;
mod around;
mod bits;
mod edges;
pub(crate) mod facts;
mod graph;
mod guard;
mod locks;
mod places;
mod report;
mod sites;
mod ways;

pub(crate) use analysis::Analysis;
pub(crate) use bits::Bits;
use facts::Facts;
pub(crate) use graph::{Edge, Graph, Via};
pub(crate) use guard::{Condition, Guard, Party, Prerequisite};
pub(crate) use places::Places;
pub use places::{Path, Place};
pub use report::{Gap, GuardedPlace, Guards, Proof, Proofs, Stated, prove};
pub(crate) use sites::{Offered, Site, own_guards};
use ways::{Detail, Way, Ways};
