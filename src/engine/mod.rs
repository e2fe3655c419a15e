//! The search behind the miners. It sees item ids only, so it is compiled once for all label types.
//! `docs/architecture.md` explains how the parts fit together.

pub(crate) mod branch_counter;
pub(crate) mod companions;
pub(crate) mod emit;
mod keyed_sets;
mod layout;
mod ranking;
mod recount;
mod search;

pub(crate) use keyed_sets::{KeyedSets, all_sets, keys_of, node_steps};
pub(crate) use layout::Candidate;
pub(crate) use ranking::Share;
pub(crate) use recount::{ListedSets, Scope};
pub(crate) use search::{Order, Strategy, is_sparse, search, search_share};
