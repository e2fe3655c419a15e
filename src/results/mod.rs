//! Keeping results, or handing them to the caller, for itemsets and rules alike.

mod collect;
mod ranking;
mod store;
mod stream;
mod table;

pub(crate) use collect::Collector;
pub(crate) use ranking::{Packer, Pile, Ranked};
pub(crate) use store::{Chunk, Slot, Slots, Store, check_collected};
#[cfg(feature = "io")]
pub(crate) use stream::Gate;
pub(crate) use stream::Streamer;
pub use stream::{StopReason, StreamSummary};
pub(crate) use table::{format_share, write_table};
