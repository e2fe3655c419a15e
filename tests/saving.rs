//! Saved models: round trips, damaged files, and files from released versions.
#![cfg(feature = "serde")]

mod common;

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::hash::Hash;

use arules::recommend::{Reason, Recommendation, Scoring};
use arules::{
    Control, Error, FrequentItemsetMiner, Itemsets, Metric, MiningJob, Recommender, RuleQuery, Rules, Side, Support,
    Target, TransactionDb,
};
use common::{config, db, rule_words, set_words};
use proptest::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Saved by version 0.1.0 from the baskets `abc*3 ab*2 bd e` at count 2. They must never change.
const FORMAT_1: [&[u8]; 4] = [
    include_bytes!("models/format-1.itemsets"),
    include_bytes!("models/format-1.rules"),
    include_bytes!("models/format-1.recommender"),
    include_bytes!("models/format-1.plan"),
];

/// A recommender with weights and boosts, from the baskets `abx*5 ay*9 by*8 cd*60 e`. It must never change.
const FORMAT_2: &[u8] = include_bytes!("models/format-2.recommender");

fn saved(save: impl FnOnce(&mut Vec<u8>) -> arules::Result<()>) -> Vec<u8> {
    let mut bytes = Vec::new();
    save(&mut bytes).unwrap();
    bytes
}

#[test]
fn format_1_opens_whole() {
    let itemsets = Itemsets::<char>::load_from(FORMAT_1[0]).unwrap();
    assert_eq!(set_words(&itemsets), ["a:5", "ab:5", "abc:3", "ac:3", "b:6", "bc:3", "c:3"]);
    assert_eq!(
        (itemsets.basket_count(), itemsets.min_count(), itemsets.target(), itemsets.algorithm()),
        (7, 2, Target::All, "eclat")
    );

    let rules = Rules::<char>::load_from(FORMAT_1[1]).unwrap();
    assert_eq!(rule_words(&rules), ["a>b", "ac>b", "b>a", "bc>a", "c>a", "c>ab", "c>b"]);
    assert!(rules.iter().eq(&itemsets.rules(RuleQuery::new().min_confidence(0.8)).unwrap()));

    let recommender = Recommender::<char>::load_from(FORMAT_1[2]).unwrap();
    let list: Vec<String> = recommender.recommend(['a'], 3).iter().map(ToString::to_string).collect();
    assert_eq!(
        list,
        ["b (0.566): in 5 of the 5 baskets with {a}", "c (0.231): in 3 of the 5 baskets with {a}", "d: popular"]
    );

    let plan = arules::shard::ShardPlan::<char>::load_from(FORMAT_1[3]).unwrap();
    assert_eq!((plan.shard_count(), plan.min_count()), (2, 2));
    assert!(plan.router().route(&['a', 'b', 'c', 'd']).eq([(1, &[0, 1, 2][..]), (0, &[0, 1][..])]));
}

#[test]
fn a_selection_fits_the_saved_results_of_its_database_and_no_others() {
    let itemsets = Itemsets::<char>::load_from(FORMAT_1[0]).unwrap();
    let rules = |baskets| itemsets.rules(RuleQuery::new().allow(Side::Consequent, db(baskets).select(['c']).unwrap()));
    assert_eq!(rule_words(&rules("abc*3 ab*2 bd e").unwrap()), ["a>c", "ab>c", "b>c"]);
    assert!(["abcd", "acbde", "abcdz"].into_iter().all(|other| matches!(rules(other), Err(Error::ForeignSelection))));
}

#[test]
fn any_cut_or_flipped_bit_is_an_error() {
    let file = FORMAT_1[2];
    let message = |bytes: &[u8]| Recommender::<char>::load_from(bytes).unwrap_err().to_string();
    assert!((7..file.len()).all(|len| message(&file[..len]).contains("cut short")));
    for bit in 0..8 * file.len() {
        let mut altered = file.to_vec();
        altered[bit / 8] ^= 1 << (bit % 8);
        assert!(message(&altered).contains(if (65..96).contains(&bit) { "newer" } else { "not a valid saved model" }));
    }
    assert!(message(&[file, &[0]].concat()).contains("altered") && message(b"tea,jam").contains("does not start"));
    assert!(message(FORMAT_1[1]).contains("another kind"));
    assert!(Recommender::<u32>::load_from(file).unwrap_err().to_string().contains("expected u32"));
}

#[test]
fn labels_keep_their_values_in_another_type() {
    let file = saved(|to| TransactionDb::from_iter([[1_u32, 300]]).mine(Support::Count(1))?.save(to));
    assert_eq!(Itemsets::<i64>::load_from(&file[..]).unwrap().count([1, 300]), Some(1));
    assert!(Itemsets::<u8>::load_from(&file[..]).is_err());
}

#[test]
fn format_2_opens_whole() {
    let recommender = Recommender::<char>::load_from(FORMAT_2).unwrap();
    let list = recommender.recommend(['a', 'b'], 4);
    let reasons = list[0].reasons(['a', 'b']);
    let lines = list.iter().map(ToString::to_string).chain(reasons.iter().map(ToString::to_string));
    assert_eq!(
        lines.collect::<Vec<_>>(),
        [
            "x (1.337): in 5 of the 13 baskets with {b}",
            "y (0.819): in 9 of the 14 baskets with {a}",
            "e: popular",
            "d: popular",
            "(0.532): in 5 of the 13 baskets with {b}",
            "(0.517): in 5 of the 14 baskets with {a}",
            "(0.288): in 5 of the 5 baskets with {a, b}"
        ]
    );
    assert_eq!((recommender.scoring(), saved(|to| recommender.save(to))), (Scoring::Weighted, FORMAT_2.to_vec()));
}

#[test]
fn weights_move_with_rules_that_were_reordered() {
    let recommender = Recommender::fit(&db("abc*3 ab*2 bc")).unwrap();
    let mut record = serde_json::to_value(&recommender).unwrap();
    for (list, len) in [("weights", 1), ("recommender/rules/rules", 1), ("recommender/rules/items", 2)] {
        record.pointer_mut(&format!("/v2/body/{list}")).unwrap().as_array_mut().unwrap().rotate_left(len);
    }
    let loaded: Recommender<char> = serde_json::from_value(record).unwrap();
    assert!("abc".chars().all(|item| {
        format!("{:?}", loaded.recommend([item], 9)) == format!("{:?}", recommender.recommend([item], 9))
    }));
}

#[test]
fn format_1_is_still_written_byte_for_byte() {
    assert_eq!(saved(|to| Itemsets::<char>::load_from(FORMAT_1[0])?.save(to)), FORMAT_1[0]);
    assert_eq!(saved(|to| Rules::<char>::load_from(FORMAT_1[1])?.save(to)), FORMAT_1[1]);
    assert_eq!(saved(|to| Recommender::<char>::load_from(FORMAT_1[2])?.save(to)), FORMAT_1[2]);
    assert_eq!(saved(|to| arules::shard::ShardPlan::<char>::load_from(FORMAT_1[3])?.save(to)), FORMAT_1[3]);
}

/// Saves a result with these labels. It must load equal, or else be refused with nothing written.
fn round_trip<T: Serialize + DeserializeOwned + Hash + Eq + Debug>(labels: Vec<T>) -> Result<(), String> {
    let itemsets = labels.into_iter().map(|label| [label]).collect::<TransactionDb<T>>().mine(Support::Count(1));
    let (itemsets, mut file) = (itemsets.unwrap(), Vec::new());
    let outcome = itemsets.save(&mut file).map_err(|error| error.to_string());
    match outcome {
        Ok(()) => assert_eq!(Itemsets::<T>::load_from(&file[..]).unwrap(), itemsets),
        Err(_) => assert!(file.is_empty()),
    }
    outcome
}

/// A float that is compared by its bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "f64", into = "f64")]
struct Price(u64);

impl From<f64> for Price {
    fn from(value: f64) -> Self {
        Self(value.to_bits())
    }
}

impl From<Price> for f64 {
    fn from(price: Price) -> Self {
        Self::from_bits(price.0)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum Nested {
    Leaf,
    Newtype(Box<Nested>),
    Tuple(Box<Nested>, u8),
    Struct { inner: Box<Nested> },
    List(Vec<Nested>),
}

#[test]
fn float_labels_keep_every_bit_or_are_refused() {
    let mut random = fastrand::Rng::with_seed(1);
    let any = std::iter::repeat_with(|| f64::from_bits(random.u64(..))).filter(|value| value.is_finite()).take(2000);
    let prices = [1.4000000000000001, 1.4, 0.0, -0.0, f64::MAX, 5e-324].into_iter().chain(any);
    round_trip(prices.map(Price::from).collect()).unwrap();
    for value in [f64::INFINITY, f64::NEG_INFINITY, f64::NAN] {
        assert!(round_trip(vec![Price::from(1.0), value.into()]).unwrap_err().contains("position 1"));
        assert!(round_trip(vec![("tea".to_owned(), vec![Some(Price::from(value))])]).unwrap_err().contains("JSON"));
    }
}

#[test]
fn labels_that_json_would_change_are_refused() {
    round_trip(vec![None, Some(Some(1))]).unwrap();
    round_trip(vec![(u128::MAX, i128::MIN, (), '"')]).unwrap();
    assert!(round_trip(vec![None, Some(None), Some(Some(1))]).unwrap_err().contains("`Some` of `None`"));
    assert!(round_trip(vec![Some(())]).is_err() && round_trip(vec![[Some(None::<u8>)]]).is_err());
    round_trip(vec![BTreeMap::from([(1, 2)])]).unwrap();
    assert!(round_trip(vec![BTreeMap::from([((1, 2), 3)])]).unwrap_err().contains("key"));

    #[derive(Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Code {
        Shop(u8),
        Supplier(u16),
    }
    round_trip(vec![Code::Shop(1), Code::Supplier(300)]).unwrap();
    assert!(round_trip(vec![Code::Shop(1), Code::Supplier(1)]).unwrap_err().contains("as an earlier one"));
}

#[test]
fn labels_are_refused_from_the_depth_that_would_not_load() {
    let wrappers: [fn(Nested) -> Nested; 4] = [
        |inner| Nested::Newtype(inner.into()),
        |inner| Nested::Tuple(inner.into(), 0),
        |inner| Nested::Struct { inner: inner.into() },
        |inner| Nested::List(vec![inner]),
    ];
    for (wrap, depth) in wrappers.into_iter().flat_map(|wrap| [63, 64, 126, 127].map(|depth| (wrap, depth))) {
        let labels = vec![(0..depth).fold(Nested::Leaf, |inner, _| wrap(inner))];
        let would_load = serde_json::from_str::<Vec<Nested>>(&serde_json::to_string(&labels).unwrap()).is_ok();
        assert_eq!(round_trip(labels).is_ok(), would_load, "{depth}");
    }
}

/// Reports `a`, `b` and `ab` with these counts, whatever the database holds.
struct Claims([u64; 3]);

impl FrequentItemsetMiner for Claims {
    fn name(&self) -> &'static str {
        "claims"
    }

    fn search(&self, job: &mut MiningJob<'_>) -> arules::Result<()> {
        [&[0][..], &[1], &[0, 1]].into_iter().zip(self.0).try_for_each(|(set, count)| job.report(set, count))
    }
}

#[test]
fn the_results_of_a_faulty_miner_load_equal_or_are_refused() {
    let (db, mut refused) = (db("ab*2 a c"), 0);
    for claims in (0..64).map(|digits| [1 + digits % 4, 1 + digits / 4 % 4, 1 + digits / 16]) {
        let (itemsets, mut file) = (Claims(claims).mine(&db, Support::Count(1)).unwrap(), Vec::new());
        assert_eq!(itemsets.save(&mut file).is_ok(), serde_json::to_string(&itemsets).is_ok());
        refused += usize::from(file.is_empty());
        assert!(file.is_empty() || Itemsets::load_from(&file[..]).unwrap() == itemsets);
        file.clear();
        if let Some(rules) = itemsets.rules(RuleQuery::new()).ok().filter(|rules| rules.save(&mut file).is_ok()) {
            assert_eq!(Rules::load_from(&file[..]).unwrap(), rules);
        }
    }
    // `a` is in three baskets and `b` in two, which leaves 3 × 2 × 2 claims that their items allow.
    assert_eq!(refused, 64 - 12);
}

#[test]
fn saving_streams_and_tells_why_a_write_failed() {
    let rules =
        TransactionDb::from_iter(std::iter::once(0..11)).mine_rules(Support::Count(1), RuleQuery::new()).unwrap();
    let file = saved(|to| rules.save(to));
    assert!(file.len() > 2_000_000 && Rules::load_from(&file[..]).unwrap() == rules);
    let peak = allocation_counter::measure(|| rules.save(&mut std::io::sink()).unwrap()).bytes_max;
    assert!(peak < 200_000, "{peak}");
    for room in [0, 100_000, file.len() - 1] {
        let Err(Error::File(error)) = rules.save(&mut &mut vec![0; room][..]) else { panic!() };
        assert!(error.to_string().contains("failed to write whole buffer"));
    }
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn models_round_trip(baskets in prop::collection::vec(prop::collection::vec(0_u8..9, 0..6), 0..40), summed: bool, boosted: bool) {
        let db = TransactionDb::from_iter(baskets);
        let mut itemsets = db.mine(Support::Count(2)).unwrap();
        itemsets.sort_by_count();
        let loaded = Itemsets::<u8>::load_from(&saved(|to| itemsets.save(to))[..]).unwrap();
        prop_assert!(loaded.iter().eq(&itemsets) && loaded.is_complete());

        let mut rules = loaded.rules(RuleQuery::new()).unwrap();
        rules.sort_by_metric(Metric::Lift);
        let mut loaded: Rules<u8> = serde_json::from_str(&serde_json::to_string(&rules).unwrap()).unwrap();
        prop_assert_eq!(&loaded, &rules);
        [&mut loaded, &mut rules].into_iter().for_each(|rules| rules.sort_by_metric(Metric::Support));
        prop_assert_eq!(&loaded, &rules);
        prop_assert_eq!(loaded.improvements(&itemsets, Control::new()).unwrap(), rules.improvements(&itemsets, Control::new()).unwrap());

        let recommender = Recommender::from_rules(rules, if summed { Scoring::SummedConfidence } else { Scoring::default() }).fill_with_popular(summed);
        for mut recommender in [recommender, Recommender::fit(&db).unwrap()] {
            if boosted {
                recommender = recommender.boosted(|&item| f64::from(item % 4) / 3.0).unwrap();
            }
            let from_file = Recommender::<u8>::load_from(&saved(|to| recommender.save(to))[..]).unwrap();
            for loaded in [from_file, serde_json::from_str(&serde_json::to_string(&recommender).unwrap()).unwrap()] {
                prop_assert_eq!(loaded.rules(), recommender.rules());
                prop_assert_eq!(format!("{:?}", loaded.recommend([1, 2], 9)), format!("{:?}", recommender.recommend([1, 2], 9)));
            }
        }
    }
}

proptest! {
    #![proptest_config(config(20_000))]

    /// A checksum catches accidents; this is for a record that is wrong and has the right checksum.
    #[test]
    fn a_forged_record_is_refused_or_safe_to_use(kind in 0_usize..5, edits in prop::collection::vec((any::<prop::sample::Index>(), prop_oneof![0_u8..9, any::<u8>()]), 1..3)) {
        let original = FORMAT_1.get(kind).unwrap_or(&FORMAT_2);
        let mut file = original[..original.len() - 4].to_vec();
        edits.into_iter().for_each(|(position, byte)| *position.get_mut(&mut file[20..]) = byte);
        file.extend(crc32fast::hash(&file).to_le_bytes());
        if let Ok(plan) = arules::shard::ShardPlan::<char>::load_from(&file[..]) {
            let mut router = plan.router();
            prop_assert!(router.route("abcde".chars()).all(|(shard, prefix)| plan.shard(shard).unwrap().add(prefix, 1).is_ok()));
        }
        if let Ok(recommender) = Recommender::<char>::load_from(&file[..]) {
            let is_explained = |pick: &Recommendation<'_, char>| pick.reasons(['a', 'b']).first().map(Reason::rule) == pick.rule();
            prop_assert!(recommender.recommend(['a', 'b'], 9).iter().all(is_explained));
        }
        let rules = match kind {
            0 => Itemsets::<char>::load_from(&file[..]).and_then(|itemsets| itemsets.rules(RuleQuery::new())),
            1 => Rules::load_from(&file[..]),
            _ => Recommender::load_from(&file[..]).map(|recommender| recommender.rules().clone()),
        };
        if let Ok(rules) = rules {
            prop_assert!(rules.iter().all(|rule| (0.0..=1.0).contains(&rule.confidence())));
            prop_assert!(Metric::ALL.iter().all(|&metric| rules.top(1, metric).len() == rules.len().min(1)));
            prop_assert_eq!(rules.rescore(&db("abc"), Control::new()).unwrap().len(), rules.len());
            prop_assert!(Recommender::from_rules(rules, Scoring::SummedConfidence).recommend(['a', 'c'], 9).iter().all(|pick| pick.item() != &'a'));
        }
    }
}
