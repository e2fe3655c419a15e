#![doc = include_str!("../../docs/files.md")]

#[cfg(feature = "serde")]
mod model;
mod read;
mod spill;
mod write;

pub use crate::error::file::{FileError, FileErrorKind};
pub use crate::rules::RuleSource;
pub use read::{Binning, Bins, Column, Loaded, ReadReport, Reader};
pub use spill::{Feed, Spiller};
pub use write::{Destination, Writer};
