//! Saved models: round trips, damaged files, and files from released versions.
#![cfg(feature = "serde")]

mod common;

use arules::recommend::Scoring;
use arules::{Control, Error, Itemsets, Metric, Recommender, RuleQuery, Rules, Side, Support, Target, TransactionDb};
use common::{config, db, rule_words, set_words};
use proptest::prelude::*;

/// Saved by version 0.1.0 from the baskets `abc*3 ab*2 bd e` at count 2. They must never change.
const FORMAT_1: [&[u8]; 4] = [
    include_bytes!("models/format-1.itemsets"),
    include_bytes!("models/format-1.rules"),
    include_bytes!("models/format-1.recommender"),
    include_bytes!("models/format-1.plan"),
];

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

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn models_round_trip(baskets in prop::collection::vec(prop::collection::vec(0_u8..9, 0..6), 0..20), summed: bool) {
        let mut itemsets = TransactionDb::from_iter(baskets).mine(Support::Count(2)).unwrap();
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
        let loaded = Recommender::<u8>::load_from(&saved(|to| recommender.save(to))[..]).unwrap();
        prop_assert_eq!(format!("{:?}", loaded.recommend([1, 2], 9)), format!("{:?}", recommender.recommend([1, 2], 9)));
    }
}

proptest! {
    #![proptest_config(config(20_000))]

    /// A checksum catches accidents; this is for a record that is wrong and has the right checksum.
    #[test]
    fn a_forged_record_is_refused_or_safe_to_use(kind in 0_usize..4, edits in prop::collection::vec((any::<prop::sample::Index>(), prop_oneof![0_u8..9, any::<u8>()]), 1..3)) {
        let mut file = FORMAT_1[kind][..FORMAT_1[kind].len() - 4].to_vec();
        edits.into_iter().for_each(|(position, byte)| *position.get_mut(&mut file[20..]) = byte);
        file.extend(crc32fast::hash(&file).to_le_bytes());
        if let Ok(plan) = arules::shard::ShardPlan::<char>::load_from(&file[..]) {
            let mut router = plan.router();
            prop_assert!(router.route("abcde".chars()).all(|(shard, prefix)| plan.shard(shard).unwrap().add(prefix, 1).is_ok()));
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
