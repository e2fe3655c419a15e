//! The search behind the miners. It sees item ids only, so it is compiled once for all label types.
//! `docs/architecture.md` explains how the parts fit together.

pub(crate) mod branch_counter;
pub(crate) mod emit;
mod keyed_sets;
mod layout;
pub(crate) mod parallel;
mod ranking;
mod recount;
mod rule_race;
mod search;
mod threshold_guess;

pub(crate) use keyed_sets::{KeyedSets, all_sets};
pub(crate) use ranking::Share;
pub(crate) use recount::{Scope, recount};
pub(crate) use rule_race::{Enough, LeadingSets, leading_sets};
pub(crate) use search::{Order, Strategy, is_sparse, search, search_share};
pub(crate) use threshold_guess::{guess_threshold, kth_item_count, lower_threshold};
