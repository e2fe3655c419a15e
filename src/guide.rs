//! Longer explanations. Files are covered in the `io` module.

#[doc = include_str!("../docs/thresholds.md")]
pub mod thresholds {}
