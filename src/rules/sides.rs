//! Constraints on the items of each side of a rule.

use crate::db::{Origin, Selection, marked_ids};
use crate::{Query, Result};

/// A side of a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// The left side, the condition.
    Antecedent,
    /// The right side, the prediction.
    Consequent,
}

/// What a query says of one side's items.
#[derive(Clone, Debug, Default)]
pub(super) struct SideQuery {
    pub(super) allowed: Vec<Selection>,
    pub(super) required: Vec<Selection>,
    pub(super) excluded: Vec<Selection>,
}

/// Where an item may stand.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Place {
    /// By [`Side`].
    pub(super) is_barred: [bool; 2],
    pub(super) is_required: bool,
}

/// Both sides' constraints, by item id.
pub(super) struct Places {
    /// Empty if there are no constraints.
    by_id: Vec<Place>,
    /// The items that every rule holds.
    pub(super) required: Vec<u32>,
}

impl Places {
    pub(super) fn new<T>(sides: &[SideQuery; 2], origin: &Origin<T>) -> Result<Self> {
        if sides.iter().all(|side| side.allowed.is_empty() && side.required.is_empty() && side.excluded.is_empty()) {
            return Ok(Self { by_id: Vec::new(), required: Vec::new() });
        }
        let mut by_id = vec![Place::default(); origin.labels().len()];
        for (index, side) in sides.iter().enumerate() {
            let union = |selections| Selection::union(selections, origin);
            let (allowed, required, excluded) = (union(&side.allowed)?, union(&side.required)?, union(&side.excluded)?);
            for (id, place) in by_id.iter_mut().enumerate() {
                place.is_barred[index] |= excluded[id] || !(side.allowed.is_empty() || allowed[id] || required[id]);
                place.is_barred[1 - index] |= required[id];
                place.is_required |= required[id];
            }
        }
        let required = marked_ids(&by_id.iter().map(|place| place.is_required).collect::<Vec<_>>());
        Ok(Self { by_id, required })
    }

    pub(super) fn is_unconstrained(&self) -> bool {
        self.by_id.is_empty()
    }

    pub(super) fn of(&self, id: u32) -> Place {
        self.by_id.get(id as usize).copied().unwrap_or_default()
    }

    /// Narrows a query to the itemsets that can be split into rules with these places.
    pub(super) fn constrain<T>(&self, query: Query, origin: &Origin<T>) -> Query {
        if self.is_unconstrained() {
            return query;
        }
        let unusable = Selection::new(self.ids(|place| place.is_barred == [true; 2]), origin);
        query.exclude(&unusable).require(Selection::new(self.required.clone(), origin))
    }

    /// The ids whose place passes `test`; none if there are no constraints.
    pub(super) fn ids(&self, test: impl Fn(Place) -> bool) -> Vec<u32> {
        marked_ids(&self.by_id.iter().map(|&place| test(place)).collect::<Vec<_>>())
    }
}
