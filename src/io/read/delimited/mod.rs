//! The layouts of CSV and its kin.

pub(super) mod baskets;
mod guards;
mod lists;
pub(super) mod long;
pub(super) mod one_hot;
mod records;
mod separator;
mod sheet;
pub(super) mod table;
