//! What the inbox, the search and the dashboards read.
