//! The shape of the public API: label types, trait objects, views, and miners from other crates.

mod common;

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;

use arules::{
    Control, Eclat, Error, FrequentItemsetMiner, Itemsets, MiningJob, Query, RuleQuery, Rules, Support, TransactionDb,
};
use common::{db, set_words};

#[test]
fn labels_need_only_hash_and_eq() {
    #[derive(Hash, PartialEq, Eq)]
    enum Food {
        Tea,
        Jam,
    }
    let db = TransactionDb::from_iter([vec![Food::Tea, Food::Jam], vec![Food::Tea]]);
    let itemsets = db.clone().mine(Support::Count(1)).unwrap();
    assert_eq!(itemsets.clone().count([Food::Jam, Food::Tea]), Some(1));
    assert_eq!(itemsets.rules(RuleQuery::new()).unwrap().clone().len(), 2);
}

#[test]
fn any_form_of_a_string_names_its_item() {
    macro_rules! check {
        ($($label:expr),*) => {$(
            let (db, owned) = (TransactionDb::from_iter([[$label]]), vec![String::from("tea")]);
            let borrowed: Vec<&str> = owned.iter().map(String::as_str).collect();
            assert_eq!([db.count(["tea"]), db.count(&borrowed), db.count(&owned), db.count(owned.clone())], [1; 4]);
            assert_eq!([db.count(["jam"]), db.count([&&$label])], [0, 1]);
        )*};
    }
    let tea = String::from("tea");
    check!("tea", tea.clone(), &tea, Box::<str>::from("tea"), Arc::<str>::from("tea"), Cow::from("tea"));
    let db = TransactionDb::from_iter([[tea]]);
    assert_eq!(
        [db.count([Box::<str>::from("tea")]), db.count([&Arc::<str>::from("tea")]), db.count([Cow::from("tea")])],
        [1; 3]
    );
}

#[test]
fn a_side_runs_both_ways() {
    let rules = db("abcd").mine_rules(Support::Count(1), RuleQuery::new()).unwrap();
    for side in rules.iter().map(|rule| rule.antecedent()) {
        assert!(side.clone().rev().eq(Vec::from_iter(side).into_iter().rev()));
    }
}

#[test]
fn results_outlive_the_database_and_cross_threads() {
    let mined = || -> (Itemsets<char>, Rules<char>) {
        let itemsets = db("ab ab").mine(Support::Count(1)).unwrap();
        let rules = itemsets.rules(RuleQuery::new()).unwrap();
        (itemsets, rules)
    };
    let shared = Arc::new(mined());
    assert_eq!(std::thread::spawn(move || (shared.0.len(), shared.1.len())).join().unwrap(), (3, 2));
}

#[test]
fn pairs_in_any_order_give_the_same_baskets() {
    let grouped =
        TransactionDb::from_pairs([("x", 'a'), ("y", 'b'), ("x", 'b'), ("z", 'c'), ("x", 'a'), ("y", 'a')]).unwrap();
    let baskets: Vec<String> = grouped.baskets().map(|(items, _)| items.collect()).collect();
    assert_eq!(baskets, ["ab", "ba", "c"]);
}

#[test]
fn any_set_can_be_counted_in_the_database() {
    let db = db("ab*3 bc -");
    let count = |items: &str| db.count(Vec::from_iter(items.chars()));
    assert_eq!(["", "b", "ba", "aab", "ac", "az"].map(count), [5, 4, 3, 3, 0, 0]);
    assert_eq!(TransactionDb::<char>::default().support(['a']), 0.0);
}

#[test]
fn views_compare_by_label_across_databases() {
    let [left, right, other] = ["ab ab", "ba ba", "ac ac"].map(|baskets| db(baskets).mine(Support::Count(2)).unwrap());
    assert!(left.iter().all(|set| right.iter().any(|twin| twin == set)));
    assert_eq!(left.iter().filter(|set| other.iter().any(|twin| twin == *set)).count(), 1);
    assert_eq!(left.iter().chain(&right).chain(&other).collect::<HashSet<_>>().len(), 5);
    let [left, right] = [left, right].map(|itemsets| itemsets.rules(RuleQuery::new()).unwrap());
    assert_eq!(left.iter().chain(&right).collect::<HashSet<_>>().len(), 2);
    assert!(left.iter().eq(right.iter().rev()) && left.get(0) != right.get(0));
}

#[test]
fn positions_and_iterators_agree_across_chunks() {
    let itemsets = TransactionDb::from_iter(std::iter::once(0..15)).mine(Support::Count(1)).unwrap();
    assert!(itemsets.iter().enumerate().all(|(index, set)| itemsets.get(index) == Some(set)));
    assert!(itemsets.iter().step_by(999).eq((0..itemsets.len()).step_by(999).filter_map(|index| itemsets.get(index))));
    assert!(itemsets.iter().rev().eq((0..itemsets.len()).rev().filter_map(|index| itemsets.get(index))));
    assert_eq!((itemsets.get(itemsets.len()), itemsets.iter().nth(usize::MAX)), (None, None));
}

#[test]
fn a_table_tells_what_it_leaves_out_and_shows_small_supports() {
    let mut itemsets = db("ab*12 c*99988").mine(Support::Count(1)).unwrap();
    itemsets.sort_by_count();
    assert_eq!(
        format!("{itemsets:.2}"),
        "items  count  support\n{c}    99988    1.000\n{a}       12  0.00012\n... and 2 more"
    );
}

#[test]
fn miners_work_behind_any_pointer() {
    let (db, eclat) = (db("ab"), Eclat::new());
    let borrowed: &dyn FrequentItemsetMiner = &eclat;
    let shared: Arc<dyn FrequentItemsetMiner> = Arc::new(eclat);
    assert_eq!(
        [(&borrowed).count(&db, Support::Count(1)).unwrap(), shared.count(&db, Support::Count(1)).unwrap()],
        [3, 3]
    );
}

/// Reports the given sets, whatever the database holds.
struct Scripted(&'static [(&'static [u32], u64)]);

impl FrequentItemsetMiner for Scripted {
    fn name(&self) -> &'static str {
        "scripted"
    }

    fn search(&self, job: &mut MiningJob<'_>) -> Result<(), Error> {
        self.0.iter().try_for_each(|(items, count)| job.report(items, *count))
    }
}

#[test]
fn an_outside_miner_gets_labels_bounds_limits_and_rules() {
    let (db, miner) = (db("ab ab a"), Scripted(&[(&[1, 0], 2), (&[], 3), (&[0], 3), (&[1], 2)]));
    let query = Query::new(Support::Count(2));
    let itemsets = miner.mine(&db, &query).unwrap();
    assert_eq!(set_words(&itemsets), ["a:3", "ab:2", "b:2"]);
    assert_eq!((itemsets.algorithm(), itemsets.rules(RuleQuery::new()).unwrap().len()), ("scripted", 2));
    assert_eq!(miner.count(&db, query.clone().max_len(1)).unwrap(), 2);
    assert!(matches!(miner.mine(&db, query.control(Control::new().max_results(2))), Err(Error::ResultLimit { .. })));
}

#[test]
fn an_outside_miners_mistakes_are_errors() {
    let db = db("ab ab a");
    for miner in [Scripted(&[(&[2], 2)]), Scripted(&[(&[0, 0], 2)]), Scripted(&[(&[0], 1)]), Scripted(&[(&[0], 4)])] {
        assert!(matches!(miner.mine(&db, Support::Count(2)), Err(Error::InvalidParameter { .. })));
    }
    for miner in [Scripted(&[(&[0, 1], 2), (&[0], 3)]), Scripted(&[(&[0, 1], 2), (&[1], 2)])] {
        let itemsets = miner.mine(&db, Support::Count(2)).unwrap();
        assert!(matches!(itemsets.rules(RuleQuery::new()), Err(Error::IncompleteItemsets)));
    }
}

#[test]
fn the_automatic_miner_picks_the_fp_tree_for_repeated_sparse_baskets() {
    let chosen = |distinct: u64, items: u32| {
        let basket = |number: u64| {
            let mut random = fastrand::Rng::with_seed(number % distinct);
            [(); 6].map(|()| random.u32(..items))
        };
        (0..20_000).map(basket).collect::<TransactionDb<u32>>().mine(Support::Count(30)).unwrap().algorithm()
    };
    assert_eq!([chosen(500, 2000), chosen(20_000, 2000), chosen(500, 20)], ["fp-growth", "eclat", "eclat"]);
}
