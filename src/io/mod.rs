//! Reading databases from files, and writing results.

mod error;
mod read;
mod write;

pub use crate::rules::RuleSource;
pub use error::{FileError, FileErrorKind};
pub use read::{Loaded, ReadReport, Reader};
pub use write::{Destination, Writer};
