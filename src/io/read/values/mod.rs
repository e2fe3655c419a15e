//! Cells as values: numbers, their bins, and the columns of records.

pub(super) mod attributes;
pub(super) mod bins;
pub(super) mod number;
mod ranges;
