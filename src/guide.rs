//! Longer explanations. Files are covered in the `io` module, and recommending in [`recommend`](crate::recommend).

#[doc = include_str!("../docs/thresholds.md")]
pub mod thresholds {}

#[cfg(feature = "serde")]
#[doc = include_str!("../docs/saving.md")]
pub mod saving {}
