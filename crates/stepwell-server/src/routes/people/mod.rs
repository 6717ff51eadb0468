//! Signing in, users, keys and the audit log.

mod deeds;
mod keys;
mod session;
mod users;

use utoipa_axum::routes;

use super::Table;
use crate::access::{ADMINISTER, Access};

pub(super) fn table() -> Table {
    vec![
        (Access::Anyone, || routes!(session::read, session::sign_in, session::sign_out)),
        (Access::Known, || routes!(session::change_password)),
        (ADMINISTER, || routes!(users::list, users::add)),
        (ADMINISTER, || routes!(users::change, users::remove)),
        (ADMINISTER, || routes!(keys::list, keys::make)),
        (ADMINISTER, || routes!(keys::revoke)),
        (ADMINISTER, || routes!(deeds::list)),
    ]
}
