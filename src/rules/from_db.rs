//! Mining just the itemsets that a rule query needs.

use super::RuleQuery;
use super::sides::Places;
use crate::db::{Baskets, Selection};
use crate::engine::{KeyedSets, Scope, all_sets, recount};
use crate::itemsets::LONGEST_SET;
use crate::query::Monitor;
use crate::{Query, Result, Support, Target, TransactionDb};

/// Searching some baskets and then recounting beats searching all if they are at most one in this many.
const BASKETS_PER_ANCHORED: u64 = 4;
/// Each anchor costs a pass over the database.
const MAX_ANCHORS: usize = 16;

/// The sets, and their subsets, from which rules of at least `min_count` can come.
pub(super) fn needed_sets<T>(
    db: &TransactionDb<T>,
    min_count: u64,
    query: &RuleQuery,
    places: &Places,
) -> Result<KeyedSets> {
    let (baskets, max_len) = (db.whole_baskets()?, query.longest());
    let Some(anchors) = anchors(baskets, min_count, places) else {
        if places.is_unconstrained() {
            return all_sets(baskets, min_count, max_len, &query.control);
        }
        let is_usable = |id| places.of(id).is_barred != [true; 2];
        let usable = baskets.derive(
            |_, _, weight| weight,
            is_usable,
            &Monitor::start(&query.control.for_intermediate_step())?,
        )?;
        return all_sets(&usable, min_count, max_len, &query.control);
    };
    let mut listed = Baskets::with_items(db.labels().len());
    for anchor in anchors {
        // The maximal sets are far fewer and have the same subsets, unless the length is bounded.
        let wanted =
            itemset_query(db, Support::Count(min_count), query, places).require(Selection::new(anchor, db.origin()));
        let wanted = if max_len > LONGEST_SET { wanted.target(Target::Maximal).max_len(usize::MAX) } else { wanted };
        db.mine(wanted)?.iter().try_for_each(|set| listed.push(set.ids, 1).map(drop))?;
    }
    recount(baskets, listed, Scope::Subsets(max_len), &query.control)
}

/// A count that at least `sets` of the needed sets reach, or 1 if there are fewer.
pub(super) fn count_for_sets<T>(db: &TransactionDb<T>, sets: u64, query: &RuleQuery, places: &Places) -> Result<u64> {
    let wanted = itemset_query(db, Support::TopK(sets), query, places);
    let Some(anchors) = anchors(db.whole_baskets()?, 1, places) else { return db.min_count_for(wanted) };
    anchors.into_iter().try_fold(1, |highest, anchor| {
        Ok(db.min_count_for(wanted.clone().require(Selection::new(anchor, db.origin())))?.max(highest))
    })
}

/// A query for the itemsets that can be split into such rules.
fn itemset_query<T>(db: &TransactionDb<T>, support: Support, query: &RuleQuery, places: &Places) -> Query {
    let wanted = Query::new(support)
        .min_len(query.min_len.max(2))
        .max_len(query.longest().max(2))
        .control(query.control.for_intermediate_step());
    places.constrain(wanted, db.origin())
}

/// Sets of items of which every rule holds one, if they are in few enough baskets to be worth it:
/// the required items, or each of the items allowed on one side.
fn anchors(baskets: &Baskets, min_count: u64, places: &Places) -> Option<Vec<Vec<u32>>> {
    let count = |id: &u32| u64::from(baskets.item_count(*id));
    let allowed = |side: usize| {
        let ids = places.ids(|place| !place.is_barred[side]).into_iter();
        ids.filter(|id| count(id) >= min_count).map(|id| vec![id]).take(MAX_ANCHORS + 1).collect::<Vec<_>>()
    };
    let choices = [vec![places.required.clone()], allowed(0), allowed(1)];
    let rows = |anchors: &Vec<Vec<u32>>| anchors.iter().map(|ids| ids.iter().map(count).min()).sum::<Option<u64>>();
    let is_worthwhile = |anchors: &Vec<Vec<u32>>| {
        anchors.len() <= MAX_ANCHORS
            && rows(anchors).is_some_and(|rows| rows * BASKETS_PER_ANCHORED <= baskets.total_weight().into())
    };
    choices.into_iter().filter(|anchors| !places.is_unconstrained() && is_worthwhile(anchors)).min_by_key(rows)
}
