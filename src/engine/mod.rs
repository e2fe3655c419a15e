//! The search behind the miners. It sees item ids only, so it is compiled once for all label types.
//! `docs/architecture.md` explains how the parts fit together.

mod all_sets;
pub(crate) mod branch_counter;
pub(crate) mod emit;
mod layout;
pub(crate) mod parallel;
mod ranking;
mod search;

pub(crate) use all_sets::all_sets;
pub(crate) use search::{Order, Strategy, is_sparse, search};
