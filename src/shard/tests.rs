//! Sharded mining against plain mining and brute force.

use proptest::prelude::*;

use super::*;
use crate::oracle::{any_case, config, controls, counts};
use crate::{Query, RuleQuery, Support, Target};

proptest! {
    #![proptest_config(config(96))]

    #[test]
    fn any_number_of_shards_gives_the_plain_result(
        case in any_case(),
        shard_count in prop_oneof![1_usize..6, 1_usize..500],
        partitions in 1_usize..4,
        max_len in 1_usize..12,
        raise in 0_u64..2,
        control in 0..controls().len(),
    ) {
        let db = case.db();
        let partitions: Vec<_> = case.baskets.chunks(case.baskets.len() / partitions + 1).collect();
        let mut totals = ItemCounts::new();
        for partition in &partitions {
            let mut counts = ItemCounts::new();
            partition.iter().for_each(|(items, times)| counts.add_weighted(items.iter().copied(), *times).unwrap());
            totals.merge(counts).unwrap();
        }
        prop_assert!(totals.iter().eq(db.item_counts()) && totals.basket_count() == db.len());

        let plan = ShardPlan::new(totals, Support::Count(case.min_count), shard_count).unwrap();
        let mut shards: Vec<_> = (0..shard_count).map(|shard| plan.shard(shard).unwrap()).collect();
        let mut router = plan.router();
        for (index, partition) in partitions.iter().enumerate() {
            if index % 2 == 0 {
                let db = crate::oracle::Case { baskets: partition.to_vec(), min_count: 1 }.db();
                router.route_db(&db, |shard, prefix, times| shards[shard].add(prefix, times)).unwrap();
            } else {
                for (items, times) in *partition {
                    router.route(items).for_each(|(shard, prefix)| shards[shard].add(prefix, *times).unwrap());
                }
            }
        }

        let case = crate::oracle::Case { min_count: case.min_count + raise, ..case };
        let query = Query::new(Support::Count(case.min_count)).max_len(max_len).control(controls().swap_remove(control));
        let shards: Vec<_> = shards.into_iter().map(|shard| shard.build().unwrap()).collect();
        let merged = plan.merge(shards.iter().rev().map(|shard| shard.mine(&query).unwrap())).unwrap();
        let mut expected = case.frequent(Target::All);
        expected.retain(|set, _| set.len() <= max_len);
        prop_assert_eq!(&counts(&merged), &expected);

        let long = shards.iter().map(|shard| shard.count(query.clone().min_len(max_len)).unwrap()).sum::<u64>();
        prop_assert_eq!(long, expected.keys().filter(|set| set.len() == max_len).count() as u64);
        let [sharded, plain] = [merged, db.mine(&query).unwrap()].map(|sets| sets.rules(RuleQuery::new().min_confidence(0.9)).unwrap());
        prop_assert!(sharded.iter().eq(&plain));
    }
}
