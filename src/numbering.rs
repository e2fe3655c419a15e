//! The numbers that stand for items inside the crate.
//!
//! An item's *id* is its place in the catalog, and is a bare `u32`, as outside miners see it. Every other
//! number has a type of its own, and is bare only inside the flat buffers that vector code reads.

/// Defines a number that indexes the tables "by" it.
macro_rules! item_number {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) struct $name(pub(crate) u32);

        impl $name {
            #[inline(always)]
            pub(crate) fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

item_number! {
    /// An item's place in one conditional database.
    ColumnId
}
item_number! {
    /// An item's place in the order of one trie.
    Key
}
item_number! {
    /// An item's place among the frequent ones of a shard plan.
    Rank
}

impl Key {
    /// For an item that the trie does not have. It sorts last.
    pub(crate) const NONE: Self = Self(crate::db::NO_ID);
}
