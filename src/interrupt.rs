//! Stopping a long pass over data within milliseconds.

use std::convert::Infallible;

/// Steps between two checks. A step takes from a nanosecond to a microsecond.
pub(crate) const STEPS_PER_CHECK: usize = 1 << 14;
/// Touching this many fresh elements takes a few milliseconds.
const ELEMENTS_PER_CHECK: usize = 1 << 20;

/// What can stop a pass: a call's run, or [`Never`].
pub(crate) trait Interrupt {
    type Error;

    /// Fails if the work should stop.
    fn check(&self) -> Result<(), Self::Error>;

    /// Also fails if the allocator is nearly out of memory, for a pass that allocates as it frees.
    fn check_memory(&self) -> Result<(), Self::Error> {
        self.check()
    }

    /// Checks now and then in a loop over steps 0, 1, …, and never in a short one.
    #[inline(always)]
    fn check_at(&self, step: usize) -> Result<(), Self::Error> {
        if step % STEPS_PER_CHECK == STEPS_PER_CHECK - 1 { self.check() } else { Ok(()) }
    }

    /// Like [`Vec::resize`] with default values. The first touch of much memory is itself a long pass.
    #[inline(always)]
    fn resize<V: Clone + Default>(&self, buffer: &mut Vec<V>, len: usize) -> Result<(), Self::Error> {
        buffer.reserve(len.saturating_sub(buffer.len()));
        while buffer.len() + ELEMENTS_PER_CHECK < len {
            buffer.resize(buffer.len() + ELEMENTS_PER_CHECK, V::default());
            self.check()?;
        }
        buffer.resize(len, V::default());
        Ok(())
    }
}

/// For calls that take no limits, and so cannot fail.
pub(crate) struct Never;

impl Interrupt for Never {
    type Error = Infallible;

    #[inline(always)]
    fn check(&self) -> Result<(), Infallible> {
        Ok(())
    }
}
