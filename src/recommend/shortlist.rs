//! Keeping the best few of many values.

use smallvec::SmallVec;

/// The `k` smallest of the values offered. Most are turned away by one comparison with the bar.
pub(super) struct Shortlist<V> {
    k: usize,
    values: SmallVec<[V; 32]>,
    /// The kth best when the list was last cut.
    bar: Option<V>,
}

impl<V: Ord + Copy> Shortlist<V> {
    /// For a `k` of at least 1.
    pub(super) fn new(k: usize) -> Self {
        Self { k, values: SmallVec::with_capacity((2 * k + 8).min(256)), bar: None }
    }

    /// A value that `k` others are as good as, once there is one.
    #[inline(always)]
    pub(super) fn bar(&self) -> Option<V> {
        self.bar
    }

    #[inline(always)]
    pub(super) fn offer(&mut self, value: V) {
        self.offer_with(value, |_| {});
    }

    /// `thin` may drop values before the list is cut, such as all but the best for each item.
    #[inline(always)]
    pub(super) fn offer_with(&mut self, value: V, thin: impl FnOnce(&mut SmallVec<[V; 32]>)) {
        if self.bar.is_none_or(|bar| value < bar) {
            self.values.push(value);
            if self.values.len() == 2 * self.k + 8 || self.values.len() == self.k && self.bar.is_none() {
                thin(&mut self.values);
                self.cut();
            }
        }
    }

    fn cut(&mut self) {
        if self.values.len() >= self.k {
            self.bar = Some(*self.values.select_nth_unstable(self.k - 1).1);
            self.values.truncate(self.k);
        }
    }

    /// The values that are left, in no particular order.
    pub(super) fn finish(mut self, thin: impl FnOnce(&mut SmallVec<[V; 32]>)) -> SmallVec<[V; 32]> {
        thin(&mut self.values);
        self.cut();
        self.values
    }
}
